#pragma once

// Formats names, literals and comments for generated rule files. For any input text, the output parses and contains no
// terminal control character.

#include <span>
#include <string>
#include <string_view>

#include "regex/pattern.hpp"
#include "values/value.hpp"

namespace gatelang::lang {

/// Whether `text` consists of ASCII letters, digits and `_`, and does not start with a digit.
bool is_identifier(std::string_view text);
/// Whether `text` is an identifier other than `true`, `false` and `null`.
bool is_variable_name(std::string_view text);

/// Returns a double-quoted literal, in which `${` is escaped.
std::string format_string_literal(std::string_view text);
/// Returns a backtick literal if `text` needs no escape in one, and otherwise a double-quoted literal.
std::string format_raw_string_literal(std::string_view text);
/// Formats a key or a set member, which is quoted unless it is a variable name.
std::string format_name_or_string(std::string_view text);
/// `value` must be a string, a number, a bool or null.
std::string format_literal(runtime::Value value);
std::string format_pattern_literal(const runtime::Pattern& pattern);

/// Converts `text` to a name such as `LineItem`. The result is empty if `text` has no ASCII letter.
std::string make_type_name(std::string_view text);
/// Converts `text` to a name such as `line_item`. The result is empty if `text` has no ASCII letter.
std::string make_guard_name(std::string_view text);
/// Removes a regular English plural suffix. Returns `name` unchanged if it has none.
std::string to_singular(std::string_view name);

/// Wraps `text` at spaces into lines that each start with `marker`.
std::string format_comment_lines(std::string_view marker, std::string_view text);
/// Returns `{ a, b }`, wrapped over several lines if it is long.
std::string format_set_body(std::span<const runtime::Value> members);

}  // namespace gatelang::lang
