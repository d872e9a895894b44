#pragma once

// Describes expressions in words for a model, which must not see the rule file's source.

#include <string>

#include "ir/expr.hpp"

namespace gatelang::lang {

/// Returns a noun phrase, such as `order.total` or `the value computed from quantity and price`.
std::string describe_operand(const Expr& expr);
/// Returns a sentence, such as `it is required that status is not "overdue" or due is less than today's date`.
std::string describe_requirement(const Expr& condition);

}  // namespace gatelang::lang
