#pragma once

// Lenient accessors for untrusted JSON: a value of the wrong kind reads as empty.

#include <span>
#include <string_view>

#include "values/value.hpp"

namespace gatelang::runtime::fields {

inline std::string_view get_string(Value value) { return value.is(Kind::string) ? value.text() : ""; }
inline std::string_view get_string(Value object, std::string_view key) { return get_string(object.find(key)); }

inline std::span<const Value> get_items(Value value) {
  return value.is(Kind::list) ? value.items() : std::span<const Value>();
}
inline std::span<const Value> get_items(Value object, std::string_view key) { return get_items(object.find(key)); }
inline Value get_first_item(Value object, std::string_view key) {
  return get_items(object, key).empty() ? Value() : get_items(object, key).front();
}

inline std::span<const Member> get_members(Value value) {
  return value.is(Kind::object) ? value.members() : std::span<const Member>();
}

inline bool is_true(Value object, std::string_view key) { return object.find(key).is_identical(Value::boolean(true)); }
/// Null counts as missing, because provider SDKs serialize an omitted field as null.
inline bool has_member(Value object, std::string_view key) { return !object.find(key).is_null_or_absent(); }
/// Returns the value of `key` if it is present and not null, and otherwise that of `alternative_key`.
inline Value find_first_member(Value object, std::string_view key, std::string_view alternative_key) {
  return object.find(has_member(object, key) ? key : alternative_key);
}

}  // namespace gatelang::runtime::fields
