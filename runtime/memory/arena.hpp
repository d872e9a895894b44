#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <new>
#include <span>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

namespace gatelang::runtime {

/// A bump allocator with a byte limit. It runs no destructors, and `reset` retains the memory for the next answer.
class Arena {
 public:
  /// Bytes that may be read past the end of any allocation, so text can be scanned a word or a vector at a time.
  static constexpr std::size_t padding = 64;
  static constexpr std::size_t unlimited = SIZE_MAX;

  Arena() = default;
  Arena(const Arena&) = delete;
  Arena& operator=(const Arena&) = delete;

  /// Throws `LimitExceeded`, before allocating, if the allocation would exceed the limit.
  void* allocate(std::size_t bytes) {
    // The remaining capacity is a multiple of `alignment`, so rounding up cannot exceed it.
    if (bytes > static_cast<std::size_t>(end_ - cursor_)) [[unlikely]] {
      grow(bytes);
    }
    return std::exchange(cursor_, cursor_ + align_size(bytes));
  }

  /// Returns uninitialized storage.
  template <class T>
  T* allocate_array(std::size_t count) {
    static_assert(std::is_trivially_destructible_v<T> && alignof(T) <= alignment);
    return static_cast<T*>(allocate(count > unlimited / sizeof(T) ? unlimited : count * sizeof(T)));
  }

  template <class T, class... Arguments>
  T* create(Arguments&&... arguments) {
    return new (allocate_array<T>(1)) T{std::forward<Arguments>(arguments)...};
  }

  template <class T>
  std::span<T> copy_array(std::span<const T> items) {
    T* copied = allocate_array<T>(items.size());
    std::uninitialized_copy(items.begin(), items.end(), copied);
    return {copied, items.size()};
  }

  std::string_view copy_text(std::string_view text) {
    char* copied = allocate_array<char>(text.size());
    if (!text.empty()) std::memcpy(copied, text.data(), text.size());
    return {copied, text.size()};
  }

  /// Invalidates every allocation, and sets the limit to `limit` bytes.
  void reset(std::size_t limit = unlimited) {
    if (blocks_.size() > 1 || capacity_ > max_retained_size) [[unlikely]] {
      consolidate();
    }
    cursor_ = start_;
    used_before_ = 0;
    set_limit(limit);
  }

  /// Sets the maximum of `get_used_bytes()`.
  void set_limit(std::size_t limit) {
    limit_ = limit;
    used_at_set_limit_ = get_used_bytes();
    update_end();
  }

  /// Prefetches an arena of up to 32 KiB into the cache before it is traversed.
  void prefetch() const;

  std::size_t get_used_bytes() const { return used_before_ + static_cast<std::size_t>(cursor_ - start_); }

 private:
  static constexpr std::size_t alignment = 8;
  static constexpr std::size_t min_block_size = 1024;
  static constexpr std::size_t max_retained_size = std::size_t{4} << 20;
  /// A readable address for the empty allocations of an arena that has no block.
  alignas(alignment) static inline char no_block[padding] = {};

  static constexpr std::size_t align_size(std::size_t bytes) { return (bytes + alignment - 1) & ~(alignment - 1); }
  /// Moves `end_` to the end of the block or to the limit, whichever is first.
  void update_end() {
    const std::size_t allowed = limit_ > get_used_bytes() ? (limit_ - get_used_bytes()) & ~(alignment - 1) : 0;
    const std::size_t available = capacity_ - static_cast<std::size_t>(cursor_ - start_);
    end_ = cursor_ + (allowed < available ? allowed : available);
  }
  void grow(std::size_t bytes);
  void add_block(std::size_t capacity);
  void consolidate();

  char* cursor_ = no_block;
  char* end_ = no_block;
  char* start_ = no_block;
  std::size_t capacity_ = 0;
  std::size_t used_before_ = 0;
  std::size_t limit_ = unlimited;
  /// The error message reports the limit relative to this.
  std::size_t used_at_set_limit_ = 0;
  struct Block {
    std::unique_ptr<char[]> bytes;
    std::size_t capacity;
  };
  std::vector<Block> blocks_;
};

}  // namespace gatelang::runtime
