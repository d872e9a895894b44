#pragma once

// A date-time is a string at run time, so its static type selects the functions that compare it by instant.

#include <string_view>

#include "ir/type.hpp"
#include "memory/arena.hpp"

namespace gatelang::lang {

/// The type of an expression that evaluates to a date-time.
const Type& get_datetime_type();
/// Whether the type, or an alternative of it, is a date-time.
bool is_datetime_type(const Type& type);
/// Whether a date-time can occur at any depth of a value of the type.
bool contains_datetime(const Type& type);
/// The type of a list's elements, or `type` itself if it is not a list.
const Type& get_element_type(const Type& type);

/// A function of one value that replaces each date-time in it with its instant key, so that `runtime::equal` compares
/// by instant. A string is a date-time if `lhs` or `rhs` declares one at its path.
const runtime::Builtin& make_equality_key_function(const Type& lhs, const Type& rhs, runtime::Arena& arena);
bool is_equality_key_function(const runtime::Builtin& builtin);
/// A function of one value that returns the instant key of a date-time, and fails on any other string but a date.
const runtime::Builtin& get_order_key_function();
/// The replacement for the standard function `name` when it gets date-times, or null. That of `distinct` takes the
/// list and then its equality keys.
const runtime::Builtin* find_instant_function(std::string_view name);

}  // namespace gatelang::lang
