#pragma once

#include <span>
#include <vector>

#include "ir/compilation_unit.hpp"

namespace gatelang::lang {

/// The IR nodes that are reachable from the output types of guards, each once. The types of given data and of computed
/// fields are not traversed, because no answer is checked against them.
struct ReachableNodes {
  std::vector<const Slot*> slots;
  std::vector<const Record*> records;
  std::vector<const OnePer*> one_pers;
};

ReachableNodes collect_reachable_nodes(std::span<const GuardDeclaration* const> guards);

/// Whether the span is in the file that was compiled, rather than in one that it imports.
inline bool is_in_main_file(const CompilationUnit& unit, Span span) { return span.source == unit.files.front().source; }

/// Returns the junk patterns that `file` defines, excluding those that it only includes from other lists.
JunkPatterns collect_junk_patterns(const CompilationUnit& unit, const ParsedFile& file);

}  // namespace gatelang::lang
