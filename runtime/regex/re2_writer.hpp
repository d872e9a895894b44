#pragma once

#include <string>

#include "regex/ast.hpp"

namespace gatelang::runtime::patterns {

/// Whether RE2 supports every construct in `ast`, and would compile it quickly and in little memory.
bool is_re2_compatible(const RegexAst& ast);

/// Returns RE2 source for a compatible `ast`. Only `\n` ends a line. If the pattern has a `\B`, group 1 is the match.
std::string to_re2(const RegexAst& ast);

/// A character or a class that matches `members`, in syntax that RE2 and PCRE2 share.
std::string format_engine_class(const CharSet& members);

}  // namespace gatelang::runtime::patterns
