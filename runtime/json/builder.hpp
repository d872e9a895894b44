#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "memory/arena.hpp"
#include "text/padded_string.hpp"
#include "values/value.hpp"

namespace gatelang::runtime {

/// Builds values from parser events. Children stay on a stack until their container closes, and are then copied
/// contiguously into the arena.
class ValueBuilder {
 public:
  /// Discards the state of the previous parse, even if it failed.
  void reset(Arena& arena) {
    if (stack_.size() > max_retained_capacity) [[unlikely]] {
      shrink_stack();
    }
    arena_ = &arena;
    top_ = stack_.data();
  }

  void push(Value value) {
    *top_++ = value;
    if (top_ == end_) [[unlikely]] {
      grow_stack();
    }
  }

  /// A string with escapes arrives in parts. `total_size` is its size so far, including `part`.
  void append_string_part(std::string_view part, std::size_t total_size);
  void finish_string(std::string_view part, std::size_t total_size);

  void close_list(std::size_t count) {
    Value* items = arena_->allocate_array<Value>(count);
    top_ -= count;
    if (count > 0) copy_blocks(top_, count * sizeof(Value), items);
    push(Value::list(items, count));
  }

  /// Returns false if a key is duplicated. `top()` is then that key.
  bool close_object(std::size_t count) {
    Member* members = arena_->allocate_array<Member>(count);
    top_ -= 2 * count;
    const Value* pending = top_;
    // Keys that differ in length or first byte are distinct. A 64-bit filter proves that for most objects.
    std::uint64_t seen_bits = 0;
    std::uint64_t colliding_bits = 0;
    for (Member* member = members; member != members + count; ++member, pending += 2) {
      std::memcpy(static_cast<void*>(member), pending, sizeof(Member));
      const std::uint64_t bit = get_key_bit(*pending);
      colliding_bits |= seen_bits & bit;
      seen_bits |= bit;
    }
    const Value* duplicate_key = colliding_bits == 0 ? nullptr : find_duplicate_key({members, count}, colliding_bits);
    push(duplicate_key == nullptr ? Value::object(members, count) : *duplicate_key);
    return duplicate_key == nullptr;
  }

  Value top() const { return top_[-1]; }

 private:
  static constexpr std::size_t initial_capacity = 128;
  /// Slots after `end_`, which `copy_blocks` may read.
  static constexpr std::size_t padding_slots = Arena::padding / sizeof(Value);
  static constexpr std::size_t max_retained_capacity = std::size_t{1} << 18;

  /// An empty key has no escapes, so it is a view of the input and the byte read is its closing quote.
  static std::uint64_t get_key_bit(Value key) {
    return std::uint64_t{1} << ((key.size() * 5 + static_cast<unsigned char>(*key.text().data())) & 63);
  }
  const Value* find_duplicate_key(std::span<const Member> members, std::uint64_t colliding_bits);
  void grow_stack();
  void shrink_stack();

  std::vector<Value> stack_ = std::vector<Value>(initial_capacity);
  /// Always less than `end_`.
  Value* top_ = stack_.data();
  Value* end_ = top_ + initial_capacity - padding_slots;
  Arena* arena_ = nullptr;
  std::string string_parts_;
};

}  // namespace gatelang::runtime
