#pragma once

// The hover and completion documentation of keywords, primitive types and special forms.

#include <span>
#include <string_view>

namespace gatelang::tooling::lsp {

struct KeywordInfo {
  std::string_view name;
  std::string_view usage;
  std::string_view summary;
};

/// `PartialDeclaration::accepts_keyword` decides where each keyword is valid.
std::span<const KeywordInfo> get_keywords();
/// The parser reads `redact` as a name. It is a keyword only in the `else` of a type with a free-text modifier.
const KeywordInfo& get_redact_keyword();
std::span<const KeywordInfo> get_primitive_types();
/// Returns the functions that the compiler implements itself, which are not in the standard library.
std::span<const KeywordInfo> get_special_forms();

}  // namespace gatelang::tooling::lsp
