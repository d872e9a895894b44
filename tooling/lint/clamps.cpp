// The check `clamped_percentage`: a model that writes 85 for 85% gets the highest value of the range 0..1.

#include <algorithm>

#include "ir/type_queries.hpp"
#include "lint/lint_context.hpp"

namespace gatelang::tooling {
namespace {

bool is_fraction_type(const lang::Type* type) {
  return type->is(lang::TypeKind::number) && type->range &&
         are_equal_constants(type->range->low, runtime::Value::integer(0)) &&
         are_equal_constants(type->range->high, runtime::Value::integer(1));
}

}  // namespace

void lint_clamps(LintContext& context) {
  for (const lang::Slot* slot : context.reachable.slots) {
    // The checker requires `else clamp` to be the first `else`.
    if (slot->fallbacks.empty() || slot->fallbacks.front().kind != lang::Fallback::Kind::clamp ||
        std::ranges::none_of(lang::flatten_union(*slot->type), is_fraction_type))
      continue;
    context.report(lints::clamped_percentage, slot->fallbacks.front().span,
                   "`else clamp` turns a percentage such as 5 or 85 into 1, the highest value of 0..1",
                   "remove `else clamp`, or replace it with `else it / 100` to read a larger number as a percentage");
  }
}

}  // namespace gatelang::tooling
