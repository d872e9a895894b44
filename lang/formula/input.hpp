#pragma once

// A formula's inputs, and the values that they accept.

#include <expected>
#include <string>
#include <string_view>

#include "ir/type.hpp"
#include "memory/arena.hpp"

namespace gatelang::lang {

struct FormulaInput {
  std::string_view name;
  /// A select has a set type.
  const Type* type = nullptr;
  /// It is an element of `over LIST`, so its value may be the text of a form's control.
  bool is_form_field = false;
  bool optional = false;
  /// Each of these may be absent. A bound is a number, or a string for a date or a time.
  Value default_value = {};
  Value min = {};
  Value max = {};

  bool may_be_omitted() const { return optional || !default_value.is(Kind::absent); }
};

/// A string in the format `HH:MM`.
const Type& get_time_type();
/// Returns the type for an input's type name, such as `number` or `text`, or null if the name is unknown.
const Type* find_input_type(std::string_view type_name);
/// The inverse of `find_input_type`. Returns `select` for a set, and `any` for a type that has no name.
std::string_view get_input_type_name(const Type& type);
/// Whether `value` is a valid input or result of `type`. Modifiers such as ranges are ignored.
bool is_instance(Value value, const Type& type);

/// Compares two numbers, or two strings. Returns a negative, zero or positive result.
int compare_with_bound(Value value, Value bound);
/// Converts a form's text to a number, a bool or an option of `type`. Returns any other value unchanged.
Value convert_form_text(Value value, const Type& type, runtime::Arena& arena);
/// Returns the argument for `input`, with its default applied; it is absent for an omitted optional input. A null
/// `value` is an omitted one, and an absent `value` is invalid. An error continues a sentence that names the input.
std::expected<Value, std::string> bind_input(const FormulaInput& input, Value value, runtime::Arena& arena);
/// Returns the member of `object` to pass to `bind_input`.
inline Value find_input_value(const FormulaInput& input, Value object) {
  const Value value = object.find(input.name);
  return value.is(Kind::absent) && input.may_be_omitted() ? Value::null() : value;
}

}  // namespace gatelang::lang
