#pragma once

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <string_view>

#include "memory/arena.hpp"

namespace gatelang::runtime {

/// A growing text in an arena. Its earlier views stay valid, also after `start_next_text`.
class TextBuffer {
 public:
  explicit TextBuffer(Arena& arena) : arena_(arena) {}

  /// Call after the arena is reset.
  void reset() { begin_ = end_ = limit_ = arena_.allocate_array<char>(0); }
  void start_next_text() { begin_ = end_; }

  std::string_view get_text() const { return {begin_, end_}; }
  std::size_t size() const { return static_cast<std::size_t>(end_ - begin_); }

  void append(std::string_view part) {
    if (part.size() > static_cast<std::size_t>(limit_ - end_)) [[unlikely]] {
      grow(part.size());
    }
    if (!part.empty()) std::memcpy(end_, part.data(), part.size());
    end_ += part.size();
  }

 private:
  [[gnu::noinline]] void grow(std::size_t extra_size) {
    constexpr std::size_t min_capacity = 4096;
    const std::string_view text = get_text();
    const std::size_t capacity = std::max(min_capacity, 2 * text.size() + extra_size);
    begin_ = arena_.allocate_array<char>(capacity);
    end_ = std::ranges::copy(text, begin_).out;
    limit_ = begin_ + capacity;
  }

  Arena& arena_;
  char* begin_ = nullptr;
  char* end_ = nullptr;
  char* limit_ = nullptr;
};

}  // namespace gatelang::runtime
