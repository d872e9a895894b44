#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>
#include <string_view>

#include "text/padded_string.hpp"
#include "values/value.hpp"

namespace gatelang::runtime {

/// A constant string with precomputed words and masks, so that a comparison needs no branch on its length.
class KeyMatcher {
 public:
  /// `key` must be a string.
  explicit KeyMatcher(Value key) : key_(key) {
    const std::size_t size = std::min<std::size_t>(key.size(), inline_size);
    std::copy_n(key.text().data(), size, reinterpret_cast<char*>(words_.data()));
    std::memset(masks_.data(), 0xFF, size);
  }

  const Value& key() const { return key_; }

  /// `text` must be in an arena.
  [[gnu::always_inline]] bool matches(std::string_view text) const {
    if (text.size() != key_.size()) return false;
    const char* const bytes = text.data();
    const std::uint64_t difference = ((load_word(bytes) ^ words_[0]) & masks_[0]) |
                                     ((load_word(bytes + 8) ^ words_[1]) & masks_[1]) |
                                     ((load_word(bytes + 16) ^ words_[2]) & masks_[2]);
    if (difference != 0) return false;
    if (text.size() <= inline_size) [[likely]]
      return true;
    return matches_long_key(bytes);
  }

 private:
  static constexpr std::size_t inline_size = 24;

  /// It is inlined and calls nothing, so the caller's loop keeps its variables in registers.
  [[gnu::always_inline]] bool matches_long_key(const char* bytes) const {
    const std::string_view key = key_.text();
    for (std::size_t offset = inline_size; offset + 8 < key.size(); offset += 8) {
      if (load_word(bytes + offset) != load_word(key.data() + offset)) return false;
    }
    return load_word(bytes + key.size() - 8) == load_word(key.data() + key.size() - 8);
  }

  Value key_;
  std::array<std::uint64_t, inline_size / 8> words_{};
  std::array<std::uint64_t, inline_size / 8> masks_{};
};

}  // namespace gatelang::runtime
