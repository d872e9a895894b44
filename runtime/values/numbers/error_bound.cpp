#include "values/error_bound.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdlib>
#include <limits>

#include "values/double_double.hpp"
#include "values/numbers/decimal128.hpp"
#include "values/numbers/digits.hpp"

namespace gatelang::runtime {
namespace {

std::int64_t count_decimal_places(Value exact) {
  if (exact.is(Kind::big)) return -numbers::Digits(exact).exponent();
  std::int64_t mantissa = exact.as_integer();
  std::int64_t exponent = exact.exponent();
  if (mantissa == 0 || exponent >= 0) return 0;
  numbers::strip_zeros(mantissa, exponent);
  return -exponent;
}

}  // namespace

Accuracy get_exact_accuracy(Value number, double real) {
  const auto decimal_places =
      static_cast<int>(std::clamp<std::int64_t>(count_decimal_places(number), 0, max_denominator_bits));
  // 10 / 3 is just above log2(10).
  return {std::abs(real) * std::numeric_limits<double>::epsilon() / 2, (decimal_places * 10 + 2) / 3};
}

bool is_conclusive(Accuracy accuracy) { return std::ldexp(accuracy.error, accuracy.denominator_bits + 1) < 1; }

Value propagate_accuracy(Value result, Value operand, double operand_real, Sensitivity sensitivity) {
  if (!result.is(Kind::approximate)) return result;
  const Accuracy input = get_accuracy(operand, operand_real);
  Accuracy output = get_inherited_accuracy(result);
  if (input.error > 0) output.error += std::abs(sensitivity.slope) * input.error;
  const int operand_bits = std::max(input.denominator_bits, count_numerator_bits(input, operand_real));
  const int result_order = std::max(get_binary_order(result.as_approximate()) - 1, 0);
  output.denominator_bits = std::max(output.denominator_bits, operand_bits * sensitivity.degree - result_order);
  return attach_accuracy(result, output);
}

Value round_approximate(Value number, std::int32_t decimal_places, Rounding rounding, ArithmeticContext& context) {
  const double real = number.as_approximate();
  Accuracy accuracy = get_accuracy(number, real);
  DoubleDouble magnitude = std::abs(real);
  // The powers of ten are exact. Dividing stops before an underflow, when the magnitude is already far below 1.
  constexpr int max_step = numbers::double_powers_of_ten.size() - 1;
  for (int remaining = std::abs(decimal_places); remaining > 0; remaining -= max_step) {
    if (decimal_places < 0 && magnitude.high < 1e-200) break;
    const double scale = numbers::double_powers_of_ten[static_cast<std::size_t>(std::min(remaining, max_step))];
    magnitude = decimal_places > 0 ? magnitude * scale : magnitude / scale;
    accuracy.error = decimal_places > 0 ? accuracy.error * scale : accuracy.error / scale;
  }
  if (!(accuracy.error < 0.5)) return Value::null();

  // The result changes at each integer, or for `half_away_from_zero` midway between two.
  const bool to_nearest = rounding == Rounding::half_away_from_zero;
  const DoubleDouble shifted = to_nearest ? magnitude + 0.5 : magnitude;
  // NOLINTNEXTLINE(bugprone-incorrect-roundings): it is not negative, and `boundary_distance` corrects it.
  auto rounded = static_cast<std::int64_t>(shifted.high + 0.5);
  const double boundary_distance = shifted.high - static_cast<double>(rounded) + shifted.low;
  if (std::abs(boundary_distance) > accuracy.error) {
    rounded += (numbers::should_round_away(rounding, real < 0, false) ? 1 : 0) - (boundary_distance < 0 ? 1 : 0);
  } else {
    if (to_nearest) ++accuracy.denominator_bits;
    if (!is_conclusive(accuracy)) return Value::null();
  }
  return numbers::from_wide_decimal({real < 0 ? -rounded : rounded, -std::int64_t{decimal_places}}, context);
}

}  // namespace gatelang::runtime
