#pragma once

#include <memory>

#include "formula/formula.hpp"
#include "vm/formula_validator.hpp"

namespace gatelang::lang {

/// Returns the validator for a field of type `formula`. `contract` and `functions` must outlive it.
std::shared_ptr<const runtime::FormulaValidator> make_formula_validator(const FormulaType& contract,
                                                                        const FunctionRegistry& functions);
/// `validator` must come from `make_formula_validator`. These return its arguments.
const FormulaType& get_formula_type(const runtime::FormulaValidator& validator);
const FunctionRegistry& get_function_registry(const runtime::FormulaValidator& validator);

}  // namespace gatelang::lang
