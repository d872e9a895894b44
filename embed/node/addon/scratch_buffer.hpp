#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <span>

namespace gatelang::node {

/// A growable buffer of uninitialized elements. `clear` keeps up to `max_retained_bytes` of capacity for reuse.
template <class T>
class ScratchBuffer {
 public:
  /// Ensures capacity for `count` more elements, and returns a pointer to the first of them.
  T* reserve(std::size_t count) {
    if (count > capacity_ - size_) [[unlikely]] {
      grow(size_ + count);
    }
    return items_.get() + size_;
  }
  /// Extends the size to `end`, which is within the reserved range.
  void commit(const T* end) { size_ = static_cast<std::size_t>(end - items_.get()); }
  void push(T item) {
    *reserve(1) = item;
    ++size_;
  }
  void clear() {
    size_ = 0;
    if (capacity_ * sizeof(T) > max_retained_bytes) *this = {};
  }

  std::span<const T> items() const { return {items_.get(), size_}; }

 private:
  static constexpr std::size_t max_retained_bytes = std::size_t{2} << 20;

  [[gnu::noinline]] void grow(std::size_t needed) {
    const std::size_t capacity = std::max(needed, 2 * capacity_);
    auto larger = std::make_unique_for_overwrite<T[]>(capacity);
    std::copy_n(items_.get(), size_, larger.get());
    items_ = std::move(larger);
    capacity_ = capacity;
  }

  std::unique_ptr<T[]> items_;
  std::size_t size_ = 0;
  std::size_t capacity_ = 0;
};

}  // namespace gatelang::node
