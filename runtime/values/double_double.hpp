#pragma once

// Extended precision that is identical on every platform, because it uses only IEEE 754's correctly rounded operations.
// The compiler must not contract them into fused multiply-adds.

#include <bit>
#include <compare>
#include <cstdint>

namespace gatelang::runtime {

/// The unevaluated sum `high + low`, where `high` is that sum rounded to a double. Operations have a relative error of
/// about 2^-100. The result of an overflow is NaN.
struct DoubleDouble {
  double high = 0;
  double low = 0;

  constexpr DoubleDouble(double high_part = 0, double low_part = 0)  // NOLINT(*-explicit-*)
      : high(high_part), low(low_part) {}

  friend constexpr auto operator<=>(DoubleDouble, DoubleDouble) = default;
};

/// The exact sum. `larger` must be zero, or have an exponent of at least that of `smaller`.
constexpr DoubleDouble add_ordered(double larger, double smaller) {
  const double sum = larger + smaller;
  return {sum, smaller - (sum - larger)};
}

constexpr DoubleDouble add_exactly(double left, double right) {
  const double sum = left + right;
  const double right_part = sum - left;
  return {sum, (left - (sum - right_part)) + (right - right_part)};
}

/// Dekker's product. Splitting by a mask cannot overflow, and rounds only the product of the two low halves.
constexpr DoubleDouble multiply_doubles(double left, double right) {
  constexpr std::uint64_t high_half = ~std::uint64_t{0} << 27;
  const auto left_high = std::bit_cast<double>(std::bit_cast<std::uint64_t>(left) & high_half);
  const auto right_high = std::bit_cast<double>(std::bit_cast<std::uint64_t>(right) & high_half);
  const double left_low = left - left_high;
  const double right_low = right - right_high;
  const double product = left * right;
  return {product,
          left_high * right_high - product + left_high * right_low + left_low * right_high + left_low * right_low};
}

/// The product, with a `high` that may be a few units in the last place from the rounded sum.
constexpr DoubleDouble multiply_unnormalized(DoubleDouble left, DoubleDouble right) {
  const DoubleDouble product = multiply_doubles(left.high, right.high);
  return {product.high, product.low + (left.high * right.low + left.low * right.high)};
}

constexpr DoubleDouble normalize_sum(DoubleDouble sum) { return add_ordered(sum.high, sum.low); }

constexpr DoubleDouble operator-(DoubleDouble real) { return {-real.high, -real.low}; }

/// The error is relative to the larger operand.
constexpr DoubleDouble operator+(DoubleDouble left, DoubleDouble right) {
  const DoubleDouble sum = add_exactly(left.high, right.high);
  return add_ordered(sum.high, sum.low + (left.low + right.low));
}

constexpr DoubleDouble operator-(DoubleDouble left, DoubleDouble right) { return left + -right; }

constexpr DoubleDouble operator*(DoubleDouble left, DoubleDouble right) {
  return normalize_sum(multiply_unnormalized(left, right));
}

constexpr DoubleDouble operator/(DoubleDouble dividend, DoubleDouble divisor) {
  const double quotient = dividend.high / divisor.high;
  const DoubleDouble product = multiply_doubles(quotient, divisor.high);
  const double remainder = dividend.high - product.high - product.low + dividend.low - quotient * divisor.low;
  return add_ordered(quotient, remainder / divisor.high);
}

constexpr DoubleDouble get_absolute_value(DoubleDouble real) { return real.high < 0 ? -real : real; }

constexpr DoubleDouble widen_integer(std::int64_t integer) {
  const std::int64_t low_bits = integer & 0xFFFFFFFF;
  return add_ordered(static_cast<double>(integer - low_bits), static_cast<double>(low_bits));
}

}  // namespace gatelang::runtime
