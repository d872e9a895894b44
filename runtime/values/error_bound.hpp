#pragma once

// The accuracy of an approximate number, which lets rounding either return the exact result or fail.
// The error bound shows whether the number's interval contains a rounding boundary. If it does, the denominator
// decides: a fraction whose denominator has k bits is either an integer or at least 2^-k away from one. For a sum of
// fractions, and for roots, logarithms and angles, k is estimated from the digits of the operands.

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <string_view>

#include "values/number.hpp"

namespace gatelang::runtime {

inline constexpr std::string_view inaccurate_argument_message =
    "the argument is approximate, and is not accurate enough to be rounded exactly";

struct Accuracy {
  /// An upper bound on the absolute error of the number's double.
  double error = 0;
  int denominator_bits = 0;
};

// An approximate Value's 32-bit accuracy field is a float error bound whose low 8 bits hold the denominator's bits.
inline constexpr std::uint32_t denominator_mask = 0xFF;
inline constexpr int max_denominator_bits = denominator_mask;

inline Accuracy get_inherited_accuracy(Value approximate) {
  const std::uint32_t field = approximate.accuracy_field();
  return {std::bit_cast<float>(field & ~denominator_mask), static_cast<int>(field & denominator_mask)};
}

/// The exponent of the least power of two above the magnitude of `real`; 0 for zero.
inline int get_binary_order(double real) {
  return real == 0 ? 0 : static_cast<int>(std::bit_cast<std::uint64_t>(real) >> 52 & 0x7FF) - 1022;
}

/// `get_accuracy` for an exact number that a double may not represent exactly.
Accuracy get_exact_accuracy(Value number, double real);

/// `real` is `number` as a double.
inline Accuracy get_accuracy(Value number, double real) {
  if (number.is(Kind::approximate)) {
    const Accuracy inherited = get_inherited_accuracy(number);
    return {inherited.error + std::abs(real) * std::numeric_limits<double>::epsilon(), inherited.denominator_bits};
  }
  return number.is(Kind::integer) && std::abs(real) < 0x1p53 ? Accuracy{} : get_exact_accuracy(number, real);
}

/// The number of bits in the numerator of the fraction that `real` approximates.
inline int count_numerator_bits(Accuracy accuracy, double real) {
  return std::max(accuracy.denominator_bits + get_binary_order(real), 0);
}

/// Attaches the accuracy inherited from the operands. A `result` that is not approximate is returned unchanged.
inline Value attach_accuracy(Value result, Accuracy inherited) {
  if (!result.is(Kind::approximate)) return result;
  constexpr double max_stored_error = 1e38;
  // The comparison is false for NaN. The addition rounds the float up to the bits that are stored.
  const auto error = static_cast<float>(inherited.error < max_stored_error ? inherited.error : max_stored_error);
  const std::uint32_t error_bits = (std::bit_cast<std::uint32_t>(error) + denominator_mask) & ~denominator_mask;
  const auto bits = static_cast<std::uint32_t>(std::clamp(inherited.denominator_bits, 0, max_denominator_bits));
  return Value::approximate(result.as_approximate(), error_bits | bits);
}

/// Whether a number whose error interval contains an integer must be that integer.
bool is_conclusive(Accuracy accuracy);

/// How a real function's result depends on one operand.
struct Sensitivity {
  /// The derivative at the operand.
  double slope = 1;
  /// The factor by which the function multiplies the operand's digits: 2 for one that squares it.
  int degree = 1;
};
/// Adds the inaccuracy that `operand` contributes to the `result` of a real function.
Value propagate_accuracy(Value result, Value operand, double operand_real, Sensitivity sensitivity);

/// `round_number` for an approximate number. Returns null if its accuracy does not determine the result.
Value round_approximate(Value number, std::int32_t decimal_places, Rounding rounding, ArithmeticContext& context);

}  // namespace gatelang::runtime
