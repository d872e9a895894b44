// Powers and logarithms. Both magnify the error of a rounded operand, so they work in double-double.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>

#include "values/elementary.hpp"
#include "values/error_bound.hpp"
#include "values/number.hpp"
#include "values/numbers/decimal128.hpp"

namespace gatelang::runtime {
namespace numbers {
namespace {

/// Above this exponent, any integer base above 1 overflows.
constexpr std::int64_t max_integer_exponent = 2048;

/// `exponent` must be positive. `multiplier` multiplies its first argument in place, and returns false to abort.
template <class Number, class Multiplier>
bool raise_by_squaring(Number& base, std::int64_t exponent, Multiplier multiplier) {
  const Number factor = base;
  for (int bit = 62 - std::countl_zero(static_cast<std::uint64_t>(exponent)); bit >= 0; --bit) {
    if (!multiplier(base, base) || ((exponent >> bit & 1) != 0 && !multiplier(base, factor))) return false;
  }
  return true;
}

/// Returns `std::nullopt` above 30 digits, so that a subsequent multiplication usually still fits in 128 bits.
std::optional<WideDecimal> try_exact_power(Value base, std::int64_t exponent) {
  constexpr Int128 too_many_digits = powers_of_ten[30];
  auto wide = to_wide_decimal(base);
  if (!wide) return std::nullopt;
  if (fits_int64(wide->mantissa)) {
    auto mantissa = static_cast<std::int64_t>(wide->mantissa);
    strip_zeros(mantissa, wide->exponent);
    wide->mantissa = mantissa;
  }
  if ((count_bits(wide->mantissa) - 1) * exponent >= count_bits(too_many_digits)) return std::nullopt;
  if (!raise_by_squaring(wide->mantissa, exponent,
                         [](Int128& product, Int128 factor) { return try_multiply(product, factor); }))
    return std::nullopt;
  if (get_magnitude(wide->mantissa) >= get_magnitude(too_many_digits)) return std::nullopt;
  return WideDecimal{wide->mantissa, wide->exponent * exponent};
}

Value compute_big_power(Value base, std::int64_t exponent, ArithmeticContext& context) {
  const auto multiplier = [&](Value& product, Value factor) {
    product = multiply(product, factor, context);
    return product.is_number();
  };
  return raise_by_squaring(base, exponent, multiplier) ? base : Value{};
}

/// e to the power `logarithm * exponent`.
double exponentiate_product(DoubleDouble logarithm, DoubleDouble exponent) {
  const double estimate = logarithm.high * exponent.high;
  return compute_exp(std::abs(estimate) > 1e3 ? estimate : logarithm * exponent);
}

double raise_to_integer(DoubleDouble base, std::int64_t exponent) {
  DoubleDouble product = base;
  raise_by_squaring(product, std::abs(exponent), [](DoubleDouble& left, DoubleDouble right) {
    left = multiply_unnormalized(left, right);
    return true;
  });
  // Outside this range, the product may have overflowed, or its low part may have underflowed.
  if (std::abs(product.high) > 0x1p-900 && std::abs(product.high) < 0x1p900)
    return (exponent > 0 ? normalize_sum(product) : 1 / normalize_sum(product)).high;
  const double magnitude = exponentiate_product(compute_log(get_absolute_value(base)), widen_integer(exponent));
  return std::copysign(magnitude, product.high);
}

/// `base` and `exponent` must be nonzero, and the magnitude of `exponent` at most `max_integer_exponent`.
Value compute_integer_power(Value base, std::int64_t exponent, ArithmeticContext& context) {
  const std::int64_t count = std::abs(exponent);
  if (const auto exact = try_exact_power(base, count)) {
    if (exponent > 0) return from_wide_decimal(*exact, context);
    const Value divisor = from_wide_decimal({exact->mantissa, 0}, context);
    const Value dividend = from_wide_decimal({1, -exact->exponent}, context);
    return dividend.is_number() ? divide(dividend, divisor, context) : dividend;
  }
  if (exponent > 0 && !base.is(Kind::approximate) && is_integral(base)) return compute_big_power(base, count, context);
  const auto real = to_checked_double_double(base, context);
  return real ? from_double(raise_to_integer(*real, exponent), context) : Value{};
}

Value raise_positive_base(Value base, Value exponent, ArithmeticContext& context) {
  const auto real = to_checked_double_double(base, context);
  const auto real_exponent = to_checked_double_double(exponent, context);
  if (!real || !real_exponent) return {};
  if (std::abs(real_exponent->high) <= max_integer_exponent)
    return from_double(exponentiate_product(compute_log(*real), *real_exponent), context);
  const auto logarithm = compute_number_log(base, context);
  if (!logarithm) return {};
  return *logarithm == 0 ? Value::integer(1) : from_double(exponentiate_product(*logarithm, *real_exponent), context);
}

Value raise_negative_base(Value base, Value exponent, ArithmeticContext& context) {
  if (!is_integral(exponent)) {
    return context.fail_with_message(fmt::format("cannot raise the negative number {} to the fractional power {}",
                                                 format_operand(base), format_operand(exponent)));
  }
  const Value parity = remainder(exponent, Value::integer(2), context);
  const Value positive = negate(base, context);
  if (!parity.is_number() || !positive.is_number()) return {};
  const Value result = raise_positive_base(positive, exponent, context);
  return result.is_number() && get_sign(parity) != 0 ? negate(result, context) : result;
}

/// Adds the inaccuracy of both operands to an approximate power.
[[gnu::flatten]] Value propagate_to_power(Value result, Value base, Value exponent) {
  if (!result.is(Kind::approximate)) return result;
  const double real = result.as_approximate();
  const double base_real = to_double(base);
  const double exponent_real = to_double(exponent);
  const double degree = std::min<double>(std::ceil(std::abs(exponent_real)), max_integer_exponent);
  // Exact operands are converted to double-double, and the power's error is then 2^11 times less than a double's.
  const auto get_weight = [](Value operand) { return operand.is(Kind::approximate) ? 1 : 0x1p-10; };
  result = propagate_accuracy(result, base, base_real,
                              {real / base_real * exponent_real * get_weight(base), static_cast<int>(degree)});
  // The slope has no effect for an exponent that has no error.
  const bool has_error = get_accuracy(exponent, exponent_real).error > 0;
  const double logarithm = has_error ? compute_log(std::abs(base_real)).high : 0;
  result = propagate_accuracy(result, exponent, exponent_real, {real * logarithm * get_weight(exponent)});
  // A margin for the error of the power itself.
  return propagate_accuracy(result, Value::approximate(real), real, {.degree = 0});
}

}  // namespace
}  // namespace numbers

Value power(Value base, Value exponent, ArithmeticContext& context) {
  charge_digits(base, context.budget);
  charge_digits(exponent, context.budget);
  const auto integer = to_integer(exponent);
  if (integer == 0) return Value::integer(1);
  const int sign = get_sign(base);
  if (sign == 0) return get_sign(exponent) > 0 ? Value::integer(0) : context.fail(numbers::zero_divisor_message);
  if (integer && -numbers::max_integer_exponent <= *integer && *integer <= numbers::max_integer_exponent) {
    return numbers::propagate_to_power(numbers::compute_integer_power(base, *integer, context), base, exponent);
  }
  const Value result =
      (sign > 0 ? numbers::raise_positive_base : numbers::raise_negative_base)(base, exponent, context);
  return numbers::propagate_to_power(result, base, exponent);
}

std::optional<DoubleDouble> compute_number_log(Value number, ArithmeticContext& context) {
  const auto real = to_checked_double_double(number, context);
  if (!real) return std::nullopt;
  if (std::abs(real->high - 1) > 0.25) return compute_log(*real);
  const Value excess = subtract(number, Value::integer(1), context);
  const auto real_excess = excess.is_number() ? to_checked_double_double(excess, context) : std::nullopt;
  return real_excess.transform(compute_log1p);
}

}  // namespace gatelang::runtime
