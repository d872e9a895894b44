#pragma once

// The same response has snake_case keys in one SDK and camelCase keys in another.

#include <cstddef>
#include <span>
#include <string_view>

#include "json/accessors.hpp"
#include "text/ascii.hpp"
#include "values/value.hpp"

namespace gatelang::runtime::providers {

/// Returns true if `key` is `snake_case_name` or its camelCase form.
constexpr bool matches_key(std::string_view key, std::string_view snake_case_name) {
  if (key.size() >= snake_case_name.size()) return key == snake_case_name;
  std::size_t index = 0;
  bool starts_word = false;
  for (const char expected : snake_case_name) {
    if (expected != '_') {
      const char actual = ascii::get_byte(key, index++);
      if (starts_word ? ascii::to_lower(actual) != expected : actual != expected) return false;
    }
    starts_word = expected == '_';
  }
  return index == key.size();
}

/// Returns the non-null member with this name in snake_case or camelCase, or absent.
inline Value get_member(Value object, std::string_view snake_case_name) {
  if (!object.is(Kind::object)) return {};
  for (const Member& member : object.members()) {
    if (matches_key(member.key.text(), snake_case_name) && !member.value.is_null_or_absent()) return member.value;
  }
  return {};
}

/// `path` is snake_case names joined by dots.
inline Value get_nested_member(Value object, std::string_view path) {
  for (std::size_t dot = path.find('.'); dot != path.npos; dot = path.find('.')) {
    object = get_member(object, path.substr(0, dot));
    path.remove_prefix(dot + 1);
  }
  return get_member(object, path);
}

/// Returns the first string at any of `paths`, or an empty string.
inline std::string_view find_first_string(Value object, std::span<const std::string_view> paths) {
  for (const std::string_view path : paths) {
    if (const Value value = get_nested_member(object, path); value.is(Kind::string)) return value.text();
  }
  return {};
}

inline std::string_view get_string(Value object, std::string_view snake_case_name) {
  return fields::get_string(get_member(object, snake_case_name));
}

inline std::span<const Value> get_items(Value object, std::string_view snake_case_name) {
  return fields::get_items(get_member(object, snake_case_name));
}

inline bool has_member(Value object, std::string_view snake_case_name) {
  return !get_member(object, snake_case_name).is_null_or_absent();
}

/// Unlike `has_member`, it needs the exact key and counts a null value.
inline bool has_key(Value object, std::string_view key) { return !object.find(key).is(Kind::absent); }

}  // namespace gatelang::runtime::providers
