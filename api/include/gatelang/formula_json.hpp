#pragma once

// Sends a released formula to another process, such as a page, which then needs neither the rules nor the answer.

#include <string>
#include <string_view>
#include <vector>

#include "gatelang/formula.hpp"

namespace gatelang {

/// Returns a JSON object with the formula's text, inputs, allowed functions and limits, and the formulas that it reads.
std::string serialize_formula(const Formula& formula);

/// Compiles the result of `serialize_formula`. `functions` must implement each host function or `fn` that the formula
/// calls, and `today` is as in FormulaOptions. Throws FormulaError.
Formula deserialize_formula(std::string_view json, const std::vector<Function>& functions = {},
                            const std::string& today = {});

}  // namespace gatelang
