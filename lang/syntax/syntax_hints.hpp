#pragma once

// Hints for syntax that comes from other languages or from word processors. Each function returns an empty string if
// it has no hint.

#include <string_view>

namespace gatelang::lang {

/// The hint for JavaScript's `Date` and its millisecond arithmetic.
inline constexpr std::string_view date_object_hint =
    "write `today()` for the current date, and `days_between(from, to)` or `years_between(from, to)` for a difference";

/// The hint for an unexpected token.
std::string_view find_token_hint(std::string_view token, bool is_formula);
/// The hint for a line of a rule file, given its text before and after the syntax error.
std::string_view find_line_hint(std::string_view before, std::string_view after);

/// The hint for an undeclared name in an expression.
std::string_view find_value_name_hint(std::string_view name);
/// The Gatelang equivalent of another language's type or function. `name` is case-insensitive.
std::string_view suggest_type_name(std::string_view name);
std::string_view suggest_function_name(std::string_view name);

}  // namespace gatelang::lang
