#pragma once

#include <expected>
#include <string>
#include <string_view>
#include <vector>

#include "gatelang/diagnostic.hpp"
#include "gatelang/limits.hpp"

namespace gatelang::tooling {

/// The formatted text, or at least one diagnostic.
using FormattedText = std::expected<std::string, std::vector<Diagnostic>>;

/// Returns `text` in the canonical layout, keeping its byte-order mark and the line ending of its first line. Fails if
/// `text` has a syntax error, if it or the result exceeds `limits`, or if the result is not equivalent to it.
FormattedText format_rule_file(std::string_view name, std::string_view text, const Limits& limits = {});

/// Returns true if both texts have valid syntax, and the same syntax tree, comments and doc comments.
bool are_equivalent(std::string_view lhs, std::string_view rhs);

}  // namespace gatelang::tooling
