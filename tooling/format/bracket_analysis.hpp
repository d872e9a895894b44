#pragma once

#include <cstddef>
#include <vector>

#include "format/scan.hpp"
#include "format/spacing.hpp"

namespace gatelang::tooling::format {

/// A token's role in its brackets, and its position if no block were expanded.
struct TokenLayout {
  /// For an opening bracket, the token index of the matching closing bracket.
  std::size_t closing_index = 0;
  /// For the first token of an item, the index of the item's last token.
  std::size_t item_end_index = 0;
  bool starts_item = false;
  /// For an opening bracket, whether one of its items or its closing bracket starts a line in the source.
  bool has_line_breaks = false;
  /// The previous item in the same brackets, or null.
  const lang::Node* previous_item = nullptr;

  /// The separator before the token in single-line layout.
  bool has_comma = false;
  int space_count = 0;
  /// The number of source line breaks before the token that are preserved.
  int line_break_count = 0;

  /// Cumulative from the start of the file: columns are not reset at a line break, so only differences are meaningful.
  std::size_t start_column = 0;
  std::size_t end_column = 0;
  std::size_t start_line = 0;
  std::size_t end_line = 0;
};

/// Returns one `TokenLayout` for each element of `tokens`.
std::vector<TokenLayout> analyze_brackets(const std::vector<Token>& tokens);

}  // namespace gatelang::tooling::format
