#pragma once

// Exact operations on numbers that do not fit in 128 bits. Private to this directory.

#include <cstdint>

#include "values/number.hpp"

namespace gatelang::runtime::numbers {

Value add_big(Value left, Value right, ArithmeticContext& context);
Value subtract_big(Value left, Value right, ArithmeticContext& context);
Value multiply_big(Value left, Value right, ArithmeticContext& context);
/// Returns null if the quotient does not terminate. `right` must not be zero.
Value divide_big(Value left, Value right, ArithmeticContext& context);
Value compute_big_remainder(Value left, Value right, ArithmeticContext& context);
Value round_big(Value number, std::int32_t decimal_places, Rounding rounding, ArithmeticContext& context);

}  // namespace gatelang::runtime::numbers
