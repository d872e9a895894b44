#include "values/numbers/big_decimal.hpp"

#include <algorithm>
#include <boost/multiprecision/cpp_int.hpp>
#include <functional>
#include <string>

#include "values/numbers/decimal128.hpp"
#include "values/numbers/digits.hpp"

namespace gatelang::runtime::numbers {
namespace {

using BigInteger =
    boost::multiprecision::number<boost::multiprecision::cpp_int_backend<>, boost::multiprecision::et_off>;

/// The limit on the significant digits of operands and results, and on the decimal order of an operand.
constexpr std::int64_t max_big_digits = 1000;

struct BigDecimal {
  BigInteger mantissa;
  std::int64_t exponent = 0;
};

/// Multiplication, division and base conversion are all quadratic.
void charge_big_operation(std::int64_t digits, ArithmeticContext& context) {
  context.budget.charge(static_cast<std::uint64_t>(8 + digits / 2 + digits * digits / 256));
}

BigInteger compute_big_power_of_ten(std::int64_t exponent) {
  return pow(BigInteger(10), static_cast<unsigned>(exponent));
}

bool load_big(Value number, BigDecimal& loaded, ArithmeticContext& context) {
  charge_digits(number, context.budget);
  const Digits digits(number);
  const auto count = static_cast<std::int64_t>(digits.size());
  if (count > max_big_digits || std::abs(digits.order()) > max_big_digits) {
    context.fail(count > max_big_digits ? too_long_message
                 : digits.order() > 0   ? too_large_message
                                        : too_small_message);
    return false;
  }
  charge_big_operation(count, context);
  if (count > 0) loaded = {BigInteger(digits.text()) * digits.sign(), digits.exponent()};
  return true;
}

Value store_big(const BigInteger& mantissa, std::int64_t exponent, ArithmeticContext& context) {
  if (mantissa == 0) return Value::integer(0);
  const BigInteger magnitude = abs(mantissa);
  charge_big_operation(static_cast<std::int64_t>(msb(magnitude)) / 3, context);
  const std::string digits = magnitude.str();
  if (digits.find_last_not_of('0') >= max_big_digits) return context.fail(too_long_message);
  return from_digits(mantissa < 0, digits, exponent, context);
}

void lower_exponent(BigDecimal& number, std::int64_t exponent, ArithmeticContext& context) {
  if (number.exponent <= exponent) return;
  charge_big_operation(number.exponent - exponent, context);
  number = {number.mantissa * compute_big_power_of_ten(number.exponent - exponent), exponent};
}

template <class Operation>
Value combine_aligned(Value left, Value right, ArithmeticContext& context, Operation operation) {
  BigDecimal lhs, rhs;
  if (!load_big(left, lhs, context) || !load_big(right, rhs, context)) return {};
  lower_exponent(lhs, rhs.exponent, context);
  lower_exponent(rhs, lhs.exponent, context);
  return store_big(operation(lhs.mantissa, rhs.mantissa), lhs.exponent, context);
}

}  // namespace

Value add_big(Value left, Value right, ArithmeticContext& context) {
  return combine_aligned(left, right, context, std::plus{});
}
Value subtract_big(Value left, Value right, ArithmeticContext& context) {
  return combine_aligned(left, right, context, std::minus{});
}
Value compute_big_remainder(Value left, Value right, ArithmeticContext& context) {
  return combine_aligned(left, right, context, std::modulus{});
}

Value multiply_big(Value left, Value right, ArithmeticContext& context) {
  BigDecimal lhs, rhs;
  if (!load_big(left, lhs, context) || !load_big(right, rhs, context)) return {};
  return store_big(lhs.mantissa * rhs.mantissa, lhs.exponent + rhs.exponent, context);
}

Value divide_big(Value left, Value right, ArithmeticContext& context) {
  BigDecimal dividend, divisor;
  if (!load_big(left, dividend, context) || !load_big(right, divisor, context)) return {};
  // A terminating quotient needs one decimal place per factor 2 or 5 of the divisor. The mantissa has no trailing
  // zeros, so it cannot have both.
  const BigInteger magnitude = abs(divisor.mantissa);
  const auto decimal_places = static_cast<std::int64_t>(magnitude % 5 == 0 ? msb(magnitude) / 2 : lsb(magnitude));
  lower_exponent(dividend, dividend.exponent - decimal_places, context);
  BigInteger quotient, rest;
  divide_qr(dividend.mantissa, divisor.mantissa, quotient, rest);
  return rest == 0 ? store_big(quotient, dividend.exponent - divisor.exponent, context) : Value::null();
}

Value round_big(Value number, std::int32_t decimal_places, Rounding rounding, ArithmeticContext& context) {
  BigDecimal loaded;
  if (!load_big(number, loaded, context)) return {};
  // Dropping more digits than the mantissa has always leaves zero, so the count can be clamped.
  const std::int64_t dropped_digits = std::min(-std::int64_t{decimal_places} - loaded.exponent, max_big_digits + 1);
  if (dropped_digits <= 0) return store_big(loaded.mantissa, loaded.exponent, context);
  charge_big_operation(dropped_digits, context);
  const BigInteger unit = compute_big_power_of_ten(dropped_digits);
  BigInteger rounded_mantissa, discarded;
  divide_qr(loaded.mantissa, unit, rounded_mantissa, discarded);
  if (discarded != 0 && should_round_away(rounding, loaded.mantissa < 0, abs(discarded) * 2 >= unit))
    rounded_mantissa += loaded.mantissa.sign();
  return store_big(rounded_mantissa, -std::int64_t{decimal_places}, context);
}

}  // namespace gatelang::runtime::numbers
