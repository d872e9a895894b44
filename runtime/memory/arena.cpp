#include "memory/arena.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "memory/budget.hpp"

namespace gatelang::runtime {

void Arena::grow(std::size_t bytes) {
  const std::size_t allowed = std::min(limit_ > get_used_bytes() ? limit_ - get_used_bytes() : 0, unlimited / 4);
  if (bytes > (allowed & ~(alignment - 1))) {
    throw LimitExceeded(LimitKind::memory, fmt::format("memory limit exceeded: more than {} bytes",
                                                       limit_ - std::min(limit_, used_at_set_limit_)));
  }
  const std::size_t used_so_far = get_used_bytes();
  add_block(std::max({align_size(bytes), min_block_size, std::min(capacity_ * 2, max_retained_size)}));
  used_before_ = used_so_far;
  update_end();
}

void Arena::add_block(std::size_t capacity) {
  blocks_.push_back({std::make_unique_for_overwrite<char[]>(capacity + padding), capacity});
  start_ = cursor_ = end_ = blocks_.back().bytes.get();
  capacity_ = capacity;
}

void Arena::prefetch() const {
  constexpr std::size_t max_prefetch_size = std::size_t{32} << 10;
  constexpr std::size_t cache_line = 64;
  if (get_used_bytes() > max_prefetch_size) return;
  const auto prefetch_range = [](const char* line, const char* end) {
    for (; line < end; line += cache_line) __builtin_prefetch(line);
  };
  // The last block comes first, because reading `blocks_` is itself a cache miss.
  prefetch_range(start_, cursor_);
  for (std::size_t index = 0; index + 1 < blocks_.size(); ++index)
    prefetch_range(blocks_[index].bytes.get(), blocks_[index].bytes.get() + blocks_[index].capacity);
}

// Replaces the blocks with one that fits the last answer, so that a similar answer needs no allocation.
void Arena::consolidate() {
  const std::size_t capacity = std::min(align_size(get_used_bytes() + get_used_bytes() / 2), max_retained_size);
  blocks_.clear();
  start_ = cursor_ = end_ = no_block;
  capacity_ = 0;
  add_block(capacity);
}

}  // namespace gatelang::runtime
