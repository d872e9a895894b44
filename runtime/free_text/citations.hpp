#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "free_text/text_range.hpp"
#include "memory/budget.hpp"
#include "values/value.hpp"

namespace gatelang::runtime {

/// The compile-time part of `cites ROWS by KEY`.
struct CitationSpec {
  /// Absent if the rows are the ids.
  Value key;
  /// The ids may be strings, so `[doc-7]` is a marker.
  bool has_string_ids = false;
  /// The source text of ROWS.
  std::string source;
};

struct UnknownCitation {
  TextRange id;
  /// What to remove: the id with its separator, or the marker if no item remains in it.
  TextRange removal;
};

/// The ids that a text may cite.
class CitationIndex {
 public:
  /// A `rows` that is not a list has no ids. `spec` must outlive the index.
  CitationIndex(const CitationSpec& spec, Value rows, Budget& budget);

  /// `brackets` is the range of a `[…]` in `text`. Returns no ids if it is not a marker.
  std::vector<UnknownCitation> find_unknown_ids(std::string_view text, TextRange brackets, Budget& budget) const;

 private:
  bool contains(std::string_view id) const;
  bool contains_range(std::string_view item, Budget& budget) const;
  bool has_id_syntax(std::string_view item) const;

  const CitationSpec& spec_;
  /// Sorted.
  std::vector<std::string> ids_;
  /// An id has only letters, so any word may be one.
  bool has_word_ids_ = false;
};

}  // namespace gatelang::runtime
