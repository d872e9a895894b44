#pragma once

// Converts names, values and comments of a rule file to source text in which they cannot act as code.

#include <string>
#include <string_view>
#include <vector>

#include "values/value.hpp"

namespace gatelang::tooling::host_types {

/// Both keep only ASCII letters and digits, and return an identifier that starts with a letter.
std::string to_pascal_case(std::string_view name);
std::string to_snake_case(std::string_view name);
/// Whether `name` is an ASCII identifier.
bool is_ascii_identifier(std::string_view name);
/// `keywords` starts and ends with a space, and has one between its entries.
bool is_keyword(std::string_view name, std::string_view keywords);

/// Returns JSON, whose strings are also Python and TypeScript literals.
std::string format_json(runtime::Value value);
std::string quote_string(std::string_view text);
/// Joins the distinct `alternatives` with ` | `.
std::string join_alternatives(const std::vector<std::string>& alternatives);

/// Each returns complete lines, or an empty string for an empty `doc`.
std::string format_block_comment(std::string_view doc, std::string_view indentation = {});
std::string format_hash_comment(std::string_view doc, std::string_view indentation = {});
std::string describe_generated_file(std::string_view file_name, std::string_view language);

}  // namespace gatelang::tooling::host_types
