#pragma once

// Decimals with a 128-bit mantissa, the intermediate form of exact arithmetic. Private to this directory.

#include <array>
#include <bit>
#include <cstdint>
#include <optional>
#include <string_view>

#include "values/number.hpp"
#include "values/small_arithmetic.hpp"

namespace gatelang::runtime::numbers {

using Int128 = __int128_t;
using Uint128 = __uint128_t;

inline constexpr std::string_view too_large_message = "the number is too large: the maximum magnitude is about 1.8e308";
inline constexpr std::string_view too_small_message =
    "the number is too close to zero: the minimum magnitude is about 1e-308";
inline constexpr std::string_view too_long_message = "exact arithmetic is limited to 1,000 digits";
inline constexpr std::string_view zero_divisor_message = "division by zero";

/// mantissa * 10^exponent.
struct WideDecimal {
  Int128 mantissa;
  std::int64_t exponent;
};

inline constexpr int max_wide_digits = 37;
inline constexpr auto powers_of_ten = [] {
  std::array<Int128, max_wide_digits + 1> powers{1};
  for (std::size_t index = 1; index < powers.size(); ++index) powers[index] = powers[index - 1] * 10;
  return powers;
}();

constexpr bool fits_int64(Int128 value) { return value == static_cast<std::int64_t>(value); }
constexpr Uint128 get_magnitude(Int128 value) { return static_cast<Uint128>(value < 0 ? -value : value); }

constexpr int count_bits(Int128 value) {
  const Uint128 magnitude = get_magnitude(value);
  const auto high = static_cast<std::uint64_t>(magnitude >> 64);
  return high != 0 ? 128 - std::countl_zero(high) : 64 - std::countl_zero(static_cast<std::uint64_t>(magnitude));
}

/// Returns false, with `value` unchanged, if the product might overflow in one subsequent addition.
constexpr bool try_multiply(Int128& value, Int128 factor) {
  if (!(fits_int64(value) && fits_int64(factor)) && count_bits(value) + count_bits(factor) > 125) return false;
  value *= factor;
  return true;
}

constexpr bool try_scale(Int128& value, std::int64_t decimal_places) {
  return decimal_places <= max_wide_digits &&
         try_multiply(value, powers_of_ten[static_cast<std::size_t>(decimal_places)]);
}

/// Rescales both numbers to the lower exponent. Returns false if a mantissa would overflow.
constexpr bool try_align(WideDecimal& left, WideDecimal& right) {
  if (left.exponent == right.exponent) return true;
  WideDecimal& higher = left.exponent > right.exponent ? left : right;
  const std::int64_t lower = left.exponent > right.exponent ? right.exponent : left.exponent;
  if (!try_scale(higher.mantissa, higher.exponent - lower)) return false;
  higher.exponent = lower;
  return true;
}

/// Moves the trailing zeros of `mantissa`, which must be nonzero, into `exponent`.
template <class Integer>
constexpr void strip_zeros(Integer& mantissa, std::int64_t& exponent) {
  for (; mantissa % 10 == 0; mantissa /= 10) ++exponent;
}

/// Rounds an approximate number to a decimal of 15 digits. Returns any other number unchanged.
Value round_to_15_digits(Value number);

std::optional<WideDecimal> parse_wide_decimal(std::string_view text);

/// Returns `std::nullopt` if `number` is approximate or has more than `max_wide_digits` digits.
inline std::optional<WideDecimal> to_wide_decimal(Value number) {
  if (number.is_any(int64_kinds)) return WideDecimal{number.as_integer(), number.exponent()};
  return number.is(Kind::big) ? parse_wide_decimal(number.text()) : std::nullopt;
}

/// Returns `digits * 10^exponent` in its shortest form. Fails if it is out of range.
Value from_digits(bool negative, std::string_view digits, std::int64_t exponent, ArithmeticContext& context);
Value from_int128(WideDecimal number, ArithmeticContext& context);

/// Like `from_digits`, for a 64-bit mantissa.
inline Value from_int64(std::int64_t mantissa, std::int64_t exponent, ArithmeticContext& context) {
  const Value small = try_make_small(mantissa, exponent);
  return small.is(Kind::absent) ? from_int128({mantissa, exponent}, context) : small;
}

inline Value from_wide_decimal(WideDecimal number, ArithmeticContext& context) {
  return fits_int64(number.mantissa) ? from_int64(static_cast<std::int64_t>(number.mantissa), number.exponent, context)
                                     : from_int128(number, context);
}

/// The powers of ten that a double holds exactly.
inline constexpr auto double_powers_of_ten = [] {
  std::array<double, 23> powers{};
  for (std::size_t index = 0; index < powers.size(); ++index) powers[index] = static_cast<double>(powers_of_ten[index]);
  return powers;
}();

/// Fast path. Returns true if `number` converts with one division of exact doubles, which is correctly rounded.
inline bool try_exact_double(Value number, double& real) {
  if (number.is(Kind::approximate)) {
    real = number.as_approximate();
    return true;
  }
  constexpr std::int64_t exact_limit = std::int64_t{1} << 53;
  const auto decimal_places = static_cast<std::size_t>(-std::int64_t{number.exponent()});
  const std::int64_t mantissa = number.as_integer();
  if (number.is(Kind::big) || decimal_places >= double_powers_of_ten.size() || mantissa < -exact_limit ||
      mantissa > exact_limit)
    return false;
  real = static_cast<double>(mantissa);
  if (decimal_places > 0) real /= double_powers_of_ten[decimal_places];
  return true;
}

/// Whether `rounding` moves a number away from zero, given that its discarded digits are not all zero.
constexpr bool should_round_away(Rounding rounding, bool negative, bool half_or_more) {
  return rounding == Rounding::half_away_from_zero ? half_or_more
                                                   : rounding == (negative ? Rounding::down : Rounding::up);
}

}  // namespace gatelang::runtime::numbers
