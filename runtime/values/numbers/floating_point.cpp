// Numbers to and from binary floating point.

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstdlib>
#include <limits>
#include <string>

#include "values/elementary.hpp"
#include "values/number.hpp"
#include "values/numbers/decimal128.hpp"
#include "values/numbers/digits.hpp"

namespace gatelang::runtime {
namespace numbers {
namespace {

constexpr int approximate_digits = 15;

[[gnu::noinline]] Value round_through_text(double real) {
  char text[32];
  char* const end =
      std::to_chars(text, text + sizeof text, real, std::chars_format::scientific, approximate_digits - 1).ptr;
  return parse_number({text, end});
}

/// The magnitude of `integer` must be below 2^126.
DoubleDouble widen_int128(Int128 integer) {
  if (fits_int64(integer)) return widen_integer(static_cast<std::int64_t>(integer));
  return widen_integer(static_cast<std::int64_t>(integer >> 63)) * 0x1p63 +
         widen_integer(static_cast<std::int64_t>(integer & INT64_MAX));
}

[[gnu::noinline]] double parse_double(Value number) {
  const Digits digits(number);
  if (digits.sign() == 0) return 0;
  // The text has no decimal point, so the locale does not affect `strtod`.
  const std::string text = digits.text() + 'e' + std::to_string(digits.exponent());
  return std::copysign(std::strtod(text.c_str(), nullptr), digits.sign());
}

}  // namespace

Value round_to_15_digits(Value number) {
  if (!number.is(Kind::approximate)) return number;
  const double real = number.as_approximate();
  if (!(std::abs(real) >= 1e-7 && std::abs(real) < 1e14)) return round_through_text(real);

  // The double is significand / 2^shift. In this range its product with the power of ten is exact in 128 bits.
  const auto bits = std::bit_cast<std::uint64_t>(std::abs(real));
  const int binary_order = static_cast<int>(bits >> 52) - 1023;
  const Uint128 significand = (bits & ((std::uint64_t{1} << 52) - 1)) | std::uint64_t{1} << 52;
  const int shift = 52 - binary_order;
  const auto scale = [&](int decimal_places) {
    return significand * static_cast<Uint128>(powers_of_ten[decimal_places]);
  };
  // 1233 / 4096 approximates log10(2). The estimate of the decimal order is exact or one too low.
  int decimal_places = approximate_digits - 1 - ((binary_order * 1233) >> 12);
  if (scale(decimal_places) >> shift >= static_cast<Uint128>(powers_of_ten[approximate_digits])) --decimal_places;
  // Round half to even, as `round_through_text` does.
  const Uint128 scaled = scale(decimal_places);
  const Uint128 nearly_half = (Uint128{1} << (shift - 1)) - 1;
  const auto mantissa = static_cast<std::int64_t>((scaled + nearly_half + (scaled >> shift & 1)) >> shift);
  return Value::decimal(real < 0 ? -mantissa : mantissa, -decimal_places);
}

}  // namespace numbers

[[gnu::flatten]] double to_double(Value number) {
  if (number.is(Kind::integer)) return static_cast<double>(number.as_integer());
  const Value exact = numbers::round_to_15_digits(number);
  if (double real = 0; numbers::try_exact_double(exact, real)) [[likely]]
    return real;
  const double real = numbers::parse_double(exact);
  // Rounding the largest doubles to 15 digits overflows.
  constexpr double max_double = std::numeric_limits<double>::max();
  return number.is(Kind::approximate) ? std::clamp(real, -max_double, max_double) : real;
}

std::optional<double> to_checked_double(Value number, ArithmeticContext& context) {
  if (double real = 0; numbers::try_exact_double(number, real)) return real;
  charge_digits(number, context.budget);
  const double real = to_double(number);
  if (std::isnormal(real) || get_sign(number) == 0) return real;
  from_double(real, context);
  return std::nullopt;
}

std::optional<DoubleDouble> to_checked_double_double(Value number, ArithmeticContext& context) {
  if (number.is(Kind::integer)) return widen_integer(number.as_integer());
  const auto wide = numbers::to_wide_decimal(number);
  if (!wide || std::abs(wide->exponent) > numbers::max_wide_digits) return to_checked_double(number, context);
  const DoubleDouble mantissa = numbers::widen_int128(wide->mantissa);
  const auto digit_count = static_cast<std::size_t>(std::abs(wide->exponent));
  const DoubleDouble scale = digit_count < numbers::double_powers_of_ten.size()
                                 ? numbers::double_powers_of_ten[digit_count]
                                 : numbers::widen_int128(numbers::powers_of_ten[digit_count]);
  return wide->exponent < 0 ? mantissa / scale : mantissa * scale;
}

Value from_double(double real, ArithmeticContext& context) {
  if (std::isnormal(real)) return Value::approximate(real);
  if (std::isnan(real)) return context.fail("the result is not a real number");
  return context.fail(std::isinf(real) ? numbers::too_large_message : numbers::too_small_message);
}

}  // namespace gatelang::runtime
