#pragma once

#include "syntax/combinators.hpp"

namespace gatelang::lang::grammar {

struct expression : CustomRule<expression> {
  static bool parse(Input& in, SyntaxTreeBuilder& builder);
};

using required_expression = expect<expression, "a value">;

}  // namespace gatelang::lang::grammar
