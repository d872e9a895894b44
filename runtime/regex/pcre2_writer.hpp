#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "regex/ast.hpp"

namespace gatelang::runtime::patterns {

/// PCRE2 source, with a callout at every backtracking point so that `Backtracker` can count work.
struct Pcre2Source {
  std::string text;
  /// The lookbehinds that PCRE2 cannot run, because their length varies. Each is a callout whose string is its index.
  std::vector<const Node*> variable_lookbehinds;
  /// The size of the largest class. PCRE2 compares a character with one range after another.
  std::size_t max_range_count = 0;
};

/// `root` is a node whose classes are those of `ast`.
Pcre2Source write_pcre2(const RegexAst& ast, const Node& root);

/// A node that matches the reversed text wherever `node` matches the text.
Node reverse_node(const Node& node);

}  // namespace gatelang::runtime::patterns
