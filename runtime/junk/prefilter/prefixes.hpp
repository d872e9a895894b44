#pragma once

#include "regex/ast.hpp"

namespace gatelang::runtime::patterns {

/// Estimates the fraction of texts whose first bytes `branch`, an anchored branch of `ast`, accepts.
float estimate_prefix_probability(const RegexAst& ast, const Node& branch);

}  // namespace gatelang::runtime::patterns
