#pragma once

#include <string>

#include "ir/type.hpp"

namespace gatelang::lang {

/// Tells a model how to write a formula of this type: the syntax, the names and the functions that it may use.
std::string describe_formula(const FormulaType& formula);

}  // namespace gatelang::lang
