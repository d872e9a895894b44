#pragma once

// The variables of a record that the types of its fields read.

#include <vector>

#include "ir/expr.hpp"

namespace gatelang::lang {

/// Whether validating a value of `type` reads one of `variables`. A later assignment to one would not be revalidated.
bool type_reads_any(const Type& type, const VariableSet& variables);

/// Returns those of `candidates` that a member of `record` reads, in the order of `candidates`.
std::vector<const Variable*> collect_captures(const Record& record, const std::vector<const Variable*>& candidates);

}  // namespace gatelang::lang
