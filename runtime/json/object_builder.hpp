#pragma once

// Builds JSON values in an arena.

#include <cstddef>
#include <span>
#include <string_view>
#include <vector>

#include "memory/arena.hpp"
#include "values/value.hpp"

namespace gatelang::runtime {

inline Value make_string_value(std::string_view text, Arena& arena) { return Value::string(arena.copy_text(text)); }

inline Value make_list_value(std::span<const Value> items, Arena& arena) {
  return Value::list(arena.copy_array(items).data(), items.size());
}

/// Returns a new list of `items` followed by `item`.
Value append_item(std::span<const Value> items, Value item, Arena& arena);

/// A mutable JSON object that preserves key order. Looking up a key takes linear time.
class ObjectBuilder {
 public:
  /// Starts with the members of `initial` if that is an object, and otherwise empty.
  explicit ObjectBuilder(Arena& arena, Value initial = {});

  Value get(std::string_view key) const { return Value::object(members_.data(), members_.size()).find(key); }
  bool has(std::string_view key) const { return !get(key).is(Kind::absent); }
  std::size_t size() const { return members_.size(); }

  /// Replaces or appends a member. Does nothing if `value` is absent.
  ObjectBuilder& set(std::string_view key, Value value);
  ObjectBuilder& set(std::string_view key, std::string_view text) { return set(key, make_string_value(text, arena_)); }
  ObjectBuilder& set(std::string_view key, const std::vector<Value>& items) {
    return set(key, make_list_value(items, arena_));
  }
  /// Sets a member and moves it to the front.
  void set_first(std::string_view key, std::string_view text);
  /// Appends a member in constant time. The object must not have `key` yet.
  void add(Value key, Value value) { members_.push_back({key, value}); }
  /// Removes `key` and returns its value, which is absent if there was no such member.
  Value take(std::string_view key);

  /// Copies the members to the arena. The builder remains usable.
  Value build() const { return Value::object(arena_.copy_array(std::span(members_)).data(), members_.size()); }

 private:
  Arena& arena_;
  std::vector<Member> members_;
};

}  // namespace gatelang::runtime
