#pragma once

#include <memory>
#include <string>
#include <vector>

#include "free_text/citations.hpp"
#include "vm/string_validator.hpp"

namespace gatelang::runtime {

class PatternSet;

/// The `without`, `links in` and `cites` modifiers of one type.
struct FreeTextSpec {
  /// Null if there is no `without`.
  std::shared_ptr<const PatternSet> patterns;
  /// The source text of each argument of `links in`.
  std::vector<std::string> link_sources;
  std::vector<CitationSpec> citations;
  bool uses_fast_paths = true;
};

/// The validator's arguments are a list of URLs for each link source, and then the rows for each citation spec.
std::shared_ptr<const StringValidator> make_free_text_validator(FreeTextSpec spec);

}  // namespace gatelang::runtime
