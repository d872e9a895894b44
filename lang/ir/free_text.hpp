#pragma once

#include <cstdint>
#include <vector>

#include "ir/type.hpp"

namespace gatelang::lang {

/// The `without`, `links in` and `cites` modifiers of one type. A text must satisfy all of them. The arguments of the
/// StringConstraint are the `urls` of each link list, and then the `rows` of each citation list.
struct FreeTextRules {
  /// `links in URLS`
  struct LinkList {
    const Expr* urls = nullptr;
    Span span = {};
  };
  /// `cites ROWS by KEY`
  struct CitationList {
    const Expr* rows = nullptr;
    /// Absent if the rows are the ids.
    Value key = {};
    const Type* key_type = nullptr;
    Span span = {};
  };

  /// The patterns of all `without` modifiers, each once.
  JunkPatterns patterns = {};
  std::vector<LinkList> link_lists = {};
  std::vector<CitationList> citation_lists = {};
};

/// Returns null if `type` itself has none of the modifiers.
inline const FreeTextRules* find_free_text_rules(const Type& type) {
  for (const StringConstraint& constraint : type.constraints) {
    if (constraint.free_text != nullptr) return constraint.free_text;
  }
  return nullptr;
}

}  // namespace gatelang::lang
