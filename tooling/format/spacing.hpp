#pragma once

// The rules for spaces, line breaks and commas between adjacent tokens.

#include "format/scan.hpp"

namespace gatelang::tooling::format {

/// How the contents of a pair of brackets are laid out.
enum class BracketLayout : std::uint8_t {
  /// Parentheses, indexing, and list and map types. Source line breaks are preserved.
  preserved,
  /// Declarations and clauses, with no commas.
  clauses,
  /// A record type, with commas only when it is on one line.
  fields,
  /// A record value, with commas.
  entries,
  /// A set or a list, with commas and several members per line.
  members,
};

/// Returns true for `fn`, `extern fn` and `stub`.
bool has_parameters(const lang::Node& node);
bool is_opening_bracket(const Token& token);
bool is_closing_bracket(const Token& token);
BracketLayout get_bracket_layout(const Token& opener);

/// Returns true if no space separates `left` and `right`.
bool omits_space(const Token& left, const Token& right);
/// Returns true if a source line break between `left` and `right` is preserved.
bool preserves_line_break(const Token& left, const Token& right);
/// Returns true if a comma separates `previous_item` from the item that starts at the token `first`.
bool needs_comma(BracketLayout layout, bool expanded, const lang::Node& previous_item, const Token& first);

}  // namespace gatelang::tooling::format
