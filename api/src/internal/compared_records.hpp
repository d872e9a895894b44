#pragma once

#include <set>

#include "ir/compilation_unit.hpp"

namespace gatelang {

/// Returns the record types whose values `guard` compares as a whole: with `==`, `in`, `unique` or a built-in function.
/// An undeclared key in such a value would change the comparison.
std::set<const lang::Record*> collect_compared_records(const lang::GuardDeclaration& guard);

}  // namespace gatelang
