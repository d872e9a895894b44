#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "lsp/analysis.hpp"

namespace gatelang::tooling::lsp {

/// The declaration being edited, truncated at the cursor. It finds the valid continuations by speculative parsing, so
/// it does not duplicate the grammar.
class PartialDeclaration {
 public:
  /// Replaces the token at the cursor.
  static constexpr std::string_view placeholder = "_being_typed";

  PartialDeclaration(const Analysis& analysis, std::size_t cursor);

  /// Returns the document offset of the token at the cursor.
  std::size_t token_start() const { return token_start_; }
  bool accepts_keyword(std::string_view keyword) const;
  /// Returns the document with `placeholder` at `token_start()`, followed by the tokens that close its declaration.
  /// Returns `std::nullopt` if no name is valid at the cursor.
  std::optional<std::string> complete_document() const;

 private:
  std::string_view text_;
  std::size_t token_start_;
  std::size_t declaration_start_;
  std::size_t next_declaration_start_;
  /// The source that `accepts_keyword` parses before the keyword.
  std::string keyword_prefix_;
};

}  // namespace gatelang::tooling::lsp
