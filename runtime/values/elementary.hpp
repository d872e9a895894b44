#pragma once

// Elementary functions with a relative error below 2^-64. They replace the C library's, whose last digits differ
// between platforms. Arguments must be finite, and zero or normal.

#include <optional>

#include "values/double_double.hpp"
#include "values/number.hpp"

namespace gatelang::runtime {

inline constexpr DoubleDouble extended_pi{0x1.921fb54442d18p+1, 0x1.1a62633145c07p-53};
inline constexpr DoubleDouble extended_ln2{0x1.62e42fefa39efp-1, 0x1.abc9e3b39803fp-56};
inline constexpr DoubleDouble extended_ln10{0x1.26bb1bbb55516p+1, -0x1.f48ad494ea3e9p-53};

/// Like `to_checked_double`, for a function that magnifies the error of its operand.
std::optional<DoubleDouble> to_checked_double_double(Value number, ArithmeticContext& context);
/// `number` must be positive. The result is accurate even close to 1. Fails like `to_checked_double`.
std::optional<DoubleDouble> compute_number_log(Value number, ArithmeticContext& context);

/// Rounded to a double, which is infinite on overflow, and subnormal or zero on underflow.
double compute_exp(DoubleDouble x);
/// `x` must be positive.
DoubleDouble compute_log(DoubleDouble x);
/// The logarithm of 1 + `x`, which must be positive.
DoubleDouble compute_log1p(DoubleDouble x);
/// `x` must not be negative.
DoubleDouble compute_sqrt(DoubleDouble x);
double compute_cbrt(DoubleDouble x);
double compute_hypot(DoubleDouble x, DoubleDouble y);

struct SineAndCosine {
  DoubleDouble sine;
  DoubleDouble cosine;
};
/// The magnitude of `angle` must be at most 2^31.
SineAndCosine compute_sine_and_cosine(DoubleDouble angle);
/// An angle that underflows is subnormal, and never zero.
double compute_atan2(DoubleDouble y, DoubleDouble x);

}  // namespace gatelang::runtime
