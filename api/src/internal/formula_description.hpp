#pragma once

#include <string>

#include "gatelang/formula.hpp"

namespace gatelang {

/// Returns `{"name", "path", "text", "inputs": {NAME: TYPE, …}, "calls"}`, for the bindings.
std::string serialize_formula_description(const Formula& formula);

}  // namespace gatelang
