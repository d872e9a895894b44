// Each operation tries 64-bit and 128-bit integers first. It falls back to `BigDecimal` or, for an approximate operand,
// to doubles.

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include "values/error_bound.hpp"
#include "values/number.hpp"
#include "values/numbers/big_decimal.hpp"
#include "values/numbers/decimal128.hpp"

namespace gatelang::runtime {
namespace numbers {
namespace {

bool is_either_approximate(Value left, Value right) {
  return left.is(Kind::approximate) || right.is(Kind::approximate);
}

struct FloatOperand : Accuracy {
  FloatOperand(Value number, double converted) : Accuracy(get_accuracy(number, converted)), real(converted) {}
  double real;
};

template <class Operation>
Value combine_floats(Value left, Value right, ArithmeticContext& context, Operation operation) {
  if (double lhs = 0, rhs = 0; try_exact_double(left, lhs) && try_exact_double(right, rhs))
    return operation(FloatOperand(left, lhs), FloatOperand(right, rhs));
  const auto lhs = to_checked_double(left, context);
  const auto rhs = to_checked_double(right, context);
  return lhs && rhs ? operation(FloatOperand(left, *lhs), FloatOperand(right, *rhs)) : Value{};
}

/// Returns zero, which is exact only if `accuracy` excludes every other value.
Value make_zero(Accuracy accuracy) {
  return is_conclusive(accuracy) ? Value::integer(0) : attach_accuracy(Value::approximate(0), accuracy);
}

/// The difference of numbers that compare equal is zero, not the rounding noise after their 15 digits.
Value add_floats(FloatOperand lhs, FloatOperand rhs, int sign, ArithmeticContext& context) {
  const double left = lhs.real;
  const double right = sign * rhs.real;
  const double sum = left + right;
  const Accuracy accuracy{lhs.error + rhs.error, std::max(lhs.denominator_bits, rhs.denominator_bits)};
  const bool cancels = std::abs(sum) <= std::abs(left) * 1e-13 &&
                       compare_numbers(Value::approximate(left), Value::approximate(-right)) == 0;
  if (cancels) return make_zero({accuracy.error + std::abs(sum), accuracy.denominator_bits});
  return attach_accuracy(from_double(sum, context), accuracy);
}

Value multiply_floats(FloatOperand lhs, FloatOperand rhs, ArithmeticContext& context) {
  const Accuracy accuracy{std::abs(lhs.real) * rhs.error + (std::abs(rhs.real) + rhs.error) * lhs.error,
                          lhs.denominator_bits + rhs.denominator_bits};
  if (lhs.real == 0 || rhs.real == 0) return make_zero(accuracy);
  return attach_accuracy(from_double(lhs.real * rhs.real, context), accuracy);
}

template <int sign>
[[gnu::noinline, gnu::flatten]] Value add_wide(Value left, Value right, ArithmeticContext& context) {
  if (is_either_approximate(left, right)) {
    return combine_floats(left, right, context,
                          [&](FloatOperand lhs, FloatOperand rhs) { return add_floats(lhs, rhs, sign, context); });
  }
  auto left_wide = to_wide_decimal(left);
  auto right_wide = to_wide_decimal(right);
  if (left_wide && right_wide && try_align(*left_wide, *right_wide)) {
    return from_wide_decimal({left_wide->mantissa + sign * right_wide->mantissa, left_wide->exponent}, context);
  }
  return sign > 0 ? add_big(left, right, context) : subtract_big(left, right, context);
}

template <int sign>
Value add_signed(Value left, Value right, ArithmeticContext& context) {
  const Value sum = try_add_small<sign>(left, right);
  return sum.is(Kind::absent) ? add_wide<sign>(left, right, context) : sum;
}

[[gnu::noinline]] Value multiply_wide(Value left, Value right, ArithmeticContext& context) {
  auto lhs = to_wide_decimal(left);
  const auto rhs = to_wide_decimal(right);
  if (!lhs || !rhs || !try_multiply(lhs->mantissa, rhs->mantissa)) return multiply_big(left, right, context);
  return from_wide_decimal({lhs->mantissa, lhs->exponent + rhs->exponent}, context);
}

Value divide_floats(Value left, Value right, ArithmeticContext& context) {
  return combine_floats(left, right, context, [&](FloatOperand lhs, FloatOperand rhs) {
    const double quotient = lhs.real / rhs.real;
    const double min_divisor = std::abs(rhs.real) - rhs.error;
    const Accuracy accuracy{min_divisor > 0 ? (lhs.error + std::abs(quotient) * rhs.error) / min_divisor : HUGE_VAL,
                            lhs.denominator_bits + count_numerator_bits(rhs, rhs.real)};
    return lhs.real == 0 ? make_zero(accuracy) : attach_accuracy(from_double(quotient, context), accuracy);
  });
}

enum class DivisionStatus : std::uint8_t { exact, non_terminating, overflow };

/// Replaces `dividend` with the quotient, scaled by 10^`decimal_places`. The quotient terminates if the divisor,
/// without its factors 2 and 5, divides the dividend. Each unpaired 2 or 5 is then multiplied up to 10.
template <class Unsigned>
DivisionStatus divide_magnitudes(Unsigned& dividend, Unsigned divisor, std::int64_t& decimal_places) {
  constexpr Unsigned max_before_factor = (~Unsigned{0} >> 1) / 5;
  std::int64_t twos = 0;
  std::int64_t fives = 0;
  if constexpr (sizeof(Unsigned) == sizeof(std::uint64_t)) {
    twos = std::countr_zero(divisor);
    divisor >>= twos;
  }
  for (; divisor % 2 == 0; divisor /= 2) ++twos;
  for (; divisor % 5 == 0; divisor /= 5) ++fives;
  if (divisor != 1) {
    if (dividend % divisor != 0) return DivisionStatus::non_terminating;
    dividend /= divisor;
  }
  decimal_places = std::max(twos, fives);
  const unsigned factor = twos > fives ? 5 : 2;
  for (std::int64_t unpaired = std::abs(twos - fives); dividend <= max_before_factor; --unpaired) {
    if (unpaired == 0) return DivisionStatus::exact;
    dividend *= factor;
  }
  return DivisionStatus::overflow;
}

/// Returns null if the quotient terminates but overflows `Unsigned`.
template <class Unsigned>
Value divide_exact(Value left, Value right, WideDecimal dividend, WideDecimal divisor, ArithmeticContext& context) {
  auto magnitude = static_cast<Unsigned>(get_magnitude(dividend.mantissa));
  std::int64_t decimal_places = 0;
  const DivisionStatus quotient =
      divide_magnitudes(magnitude, static_cast<Unsigned>(get_magnitude(divisor.mantissa)), decimal_places);
  if (quotient != DivisionStatus::exact)
    return quotient == DivisionStatus::non_terminating ? divide_floats(left, right, context) : Value::null();
  const auto mantissa = static_cast<Int128>(magnitude);
  const bool negative = (dividend.mantissa < 0) != (divisor.mantissa < 0);
  return from_wide_decimal({negative ? -mantissa : mantissa, dividend.exponent - divisor.exponent - decimal_places},
                           context);
}

[[gnu::noinline]] Value divide_wide(Value left, Value right, ArithmeticContext& context) {
  const auto dividend = to_wide_decimal(left);
  const auto divisor = to_wide_decimal(right);
  Value quotient =
      dividend && divisor ? divide_exact<Uint128>(left, right, *dividend, *divisor, context) : Value::null();
  if (quotient.is(Kind::null)) quotient = divide_big(left, right, context);
  return quotient.is(Kind::null) ? divide_floats(left, right, context) : quotient;
}

/// Computes `left - trunc(left / right) * right`, and fails if the quotient cannot be truncated exactly.
Value compute_float_remainder(Value left, Value right, ArithmeticContext& context) {
  const Value quotient = divide_floats(left, right, context);
  if (!quotient.is_number()) return {};
  const Value truncated =
      quotient.is(Kind::approximate) ? round_approximate(quotient, 0, Rounding::toward_zero, context) : quotient;
  if (!truncated.is_number() || std::abs(to_double(truncated)) >= 1e14)
    return context.fail_with_message(fmt::format(
        "cannot compute {} % {}: an operand is approximate, and the quotient is at least 1e14 or is too inaccurate "
        "to truncate",
        format_operand(left), format_operand(right)));
  if (compare_numbers(quotient, truncated) == 0 && quotient.is(Kind::approximate) &&
      is_conclusive(get_accuracy(quotient, quotient.as_approximate())) && get_sign(truncated) != 0) {
    return Value::integer(0);
  }
  const Value multiple = multiply(truncated, right, context);
  return multiple.is_number() ? subtract(left, multiple, context) : multiple;
}

bool is_zero_divisor(Value divisor, ArithmeticContext& context) {
  if (divisor.is_any(int64_kinds)) return divisor.as_integer() == 0;
  charge_digits(divisor, context.budget);
  return get_sign(divisor) == 0;
}

/// Rounds away the last `dropped_digits` digits of `mantissa`.
template <class Integer>
Int128 round_mantissa(Integer mantissa, std::int64_t dropped_digits, Rounding rounding) {
  const auto unit = static_cast<Integer>(powers_of_ten[static_cast<std::size_t>(dropped_digits)]);
  const Integer discarded = mantissa % unit;
  const bool away =
      discarded != 0 && should_round_away(rounding, mantissa < 0, (discarded < 0 ? -discarded : discarded) >= unit / 2);
  return mantissa / unit + (!away ? 0 : mantissa < 0 ? -1 : 1);
}

}  // namespace
}  // namespace numbers

Value ArithmeticContext::fail_with_message(std::string message) {
  // Not in the arena, so that a handled failure does not count against the memory limit.
  thread_local std::string storage;
  storage = std::move(message);
  return fail(storage);
}

[[gnu::flatten]] Value add(Value left, Value right, ArithmeticContext& context) {
  return numbers::add_signed<1>(left, right, context);
}
[[gnu::flatten]] Value subtract(Value left, Value right, ArithmeticContext& context) {
  return numbers::add_signed<-1>(left, right, context);
}

Value multiply(Value left, Value right, ArithmeticContext& context) {
  using namespace numbers;
  if (const Value product = try_multiply_small(left, right); !product.is(Kind::absent)) return product;
  if (!is_either_approximate(left, right)) return multiply_wide(left, right, context);
  return combine_floats(left, right, context,
                        [&](FloatOperand lhs, FloatOperand rhs) { return multiply_floats(lhs, rhs, context); });
}

[[gnu::flatten]] Value divide(Value left, Value right, ArithmeticContext& context) {
  using namespace numbers;
  if (is_zero_divisor(right, context)) return context.fail(zero_divisor_message);
  if (are_both_int64(left, right)) {
    const Value quotient = divide_exact<std::uint64_t>(left, right, {left.as_integer(), left.exponent()},
                                                       {right.as_integer(), right.exponent()}, context);
    if (!quotient.is(Kind::null)) return quotient;
  }
  return is_either_approximate(left, right) ? divide_floats(left, right, context) : divide_wide(left, right, context);
}

Value remainder(Value left, Value right, ArithmeticContext& context) {
  using namespace numbers;
  if (is_zero_divisor(right, context)) return context.fail(zero_divisor_message);
  if (is_either_approximate(left, right)) return compute_float_remainder(left, right, context);
  auto lhs = to_wide_decimal(left);
  auto rhs = to_wide_decimal(right);
  if (!lhs || !rhs || !try_align(*lhs, *rhs)) return compute_big_remainder(left, right, context);
  return from_wide_decimal({lhs->mantissa % rhs->mantissa, lhs->exponent}, context);
}

Value negate(Value number, ArithmeticContext& context) {
  if (number.is(Kind::approximate)) return Value::approximate(0 - number.as_approximate(), number.accuracy_field());
  if (!number.is(Kind::big)) {
    if (number.as_integer() == INT64_MIN) return subtract(Value::integer(0), number, context);
    return number.is(Kind::integer) ? Value::integer(-number.as_integer())
                                    : Value::decimal(-number.as_integer(), number.exponent());
  }
  const std::string_view text = number.text();
  charge_digits(number, context.budget);
  if (text.starts_with('-')) return parse_number(text.substr(1));
  char* const negated = context.arena.allocate_array<char>(text.size() + 1);
  negated[0] = '-';
  text.copy(negated + 1, text.size());
  return parse_number({negated, text.size() + 1});
}

Value round_number(Value number, std::int32_t decimal_places, Rounding rounding, ArithmeticContext& context) {
  using namespace numbers;
  if (number.is(Kind::approximate)) {
    const Value rounded = round_approximate(number, decimal_places, rounding, context);
    if (!rounded.is(Kind::null)) return rounded;
    // Rounding to many places only trims the 15 digits that an approximate number is written with.
    constexpr std::int32_t max_exact_places = 6;
    if (decimal_places <= max_exact_places || get_accuracy(number, number.as_approximate()).error >= 1e-6)
      return context.fail(inaccurate_argument_message);
  }
  const auto wide = to_wide_decimal(round_to_15_digits(number));
  if (!wide) return round_big(number, decimal_places, rounding, context);
  const std::int64_t dropped_digits = -std::int64_t{decimal_places} - wide->exponent;
  if (dropped_digits <= 0) return number.is(Kind::approximate) ? number : from_wide_decimal(*wide, context);

  Int128 rounded_mantissa = 0;
  if (dropped_digits < 19 && fits_int64(wide->mantissa)) {
    rounded_mantissa = round_mantissa(static_cast<std::int64_t>(wide->mantissa), dropped_digits, rounding);
  } else if (dropped_digits <= max_wide_digits) {
    rounded_mantissa = round_mantissa(wide->mantissa, dropped_digits, rounding);
  } else if (wide->mantissa != 0 && should_round_away(rounding, wide->mantissa < 0, false)) {
    rounded_mantissa = wide->mantissa < 0 ? -1 : 1;
  }
  return from_wide_decimal({rounded_mantissa, -std::int64_t{decimal_places}}, context);
}

}  // namespace gatelang::runtime
