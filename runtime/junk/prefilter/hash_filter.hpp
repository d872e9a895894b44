#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <vector>

#include "junk/prefilter/literals.hpp"

namespace gatelang::runtime::patterns {

/// Hashes four bytes, ignoring letter case.
inline std::size_t hash_word_key(const void* bytes) {
  std::uint32_t key = 0;
  std::memcpy(&key, bytes, sizeof key);
  return (key | 0x20202020) * 0x9E3779B97F4A7C15U >> 40;
}

/// A Bloom filter of literals' windows. It is slower than a NibbleFilter, but stays selective with thousands of them.
class HashFilter {
 public:
  /// Both four-byte keys of a window are added, so only every second offset of a text is hashed.
  static constexpr std::size_t window_size = 5;

  bool is_empty() const { return bits_.empty(); }

  /// Must be called before `add`.
  void reserve(std::size_t window_count) {
    bits_.resize(std::bit_ceil(std::min<std::size_t>(8 * window_count, 1 << 18)));
  }

  void add(const Literal& literal, std::size_t offset) {
    for (const std::size_t start : {offset, offset + 1}) {
      const std::size_t hash = hash_word_key(&literal.bytes[start]);
      bits_[hash / 64 & (bits_.size() - 1)] |= std::uint64_t{1} << hash % 64;
    }
  }

  /// Returns a bit for each of the `size` offsets from `block` at which a window may start.
  template <std::size_t size>
  [[gnu::always_inline]] std::uint64_t filter_block(const char* block) const {
    std::uint64_t passed = 0;
#pragma GCC unroll 4
    for (std::size_t end = size; end > 0; end -= 2) {
      const std::size_t hash = hash_word_key(block + end - 1);
      passed = passed * 4 + (bits_[hash / 64 & (bits_.size() - 1)] >> hash % 64 & 1);
    }
    return passed * 3;
  }

 private:
  std::vector<std::uint64_t> bits_;
};

}  // namespace gatelang::runtime::patterns
