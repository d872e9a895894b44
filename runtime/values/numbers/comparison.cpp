// Comparison, hashing and integer conversion, independent of a number's representation.

#include "text/padded_string.hpp"
#include "values/number.hpp"
#include "values/numbers/decimal128.hpp"
#include "values/numbers/digits.hpp"

namespace gatelang::runtime {

int compare_numbers(Value left, Value right) {
  if (left.is(Kind::approximate)) left = numbers::round_to_15_digits(left);
  if (right.is(Kind::approximate)) right = numbers::round_to_15_digits(right);
  if (!left.is(Kind::big) && !right.is(Kind::big)) {
    numbers::WideDecimal lhs{left.as_integer(), left.exponent()};
    numbers::WideDecimal rhs{right.as_integer(), right.exponent()};
    if (numbers::try_align(lhs, rhs)) return (lhs.mantissa > rhs.mantissa) - (lhs.mantissa < rhs.mantissa);
  }
  return numbers::Digits(left).compare(numbers::Digits(right));
}

int get_sign(Value number) {
  if (number.is(Kind::big)) return numbers::Digits(number).sign();
  if (number.is(Kind::approximate)) return (number.as_approximate() > 0) - (number.as_approximate() < 0);
  return (number.as_integer() > 0) - (number.as_integer() < 0);
}

std::uint64_t hash_number(Value number) {
  if (const auto integer = to_integer(number)) return mix_hash(get_hash_seed(), static_cast<std::uint64_t>(*integer));
  return numbers::Digits(number).hash();
}

bool is_integral(Value number) {
  if (number.is(Kind::big)) return numbers::Digits(number).exponent() >= 0;
  const Value exact = numbers::round_to_15_digits(number);
  return exact.exponent() >= 0 || to_integer(exact).has_value();
}

std::optional<std::int64_t> to_integer(Value number) {
  if (number.is(Kind::integer)) return number.as_integer();
  numbers::WideDecimal wide{};
  if (number.is(Kind::big)) {
    const numbers::Digits digits(number);
    if (digits.size() > numbers::max_wide_digits) return std::nullopt;
    for (std::size_t index = 0; index < digits.size(); ++index)
      wide.mantissa = wide.mantissa * 10 + (digits[index] - '0');
    wide = {wide.mantissa * digits.sign(), digits.exponent()};
  } else {
    const Value exact = numbers::round_to_15_digits(number);
    std::int64_t mantissa = exact.as_integer();
    if (mantissa == 0) return 0;
    wide.exponent = exact.exponent();
    numbers::strip_zeros(mantissa, wide.exponent);
    wide.mantissa = mantissa;
  }
  if (wide.exponent < 0 || !numbers::try_scale(wide.mantissa, wide.exponent)) return std::nullopt;
  return numbers::fits_int64(wide.mantissa) ? std::optional(static_cast<std::int64_t>(wide.mantissa)) : std::nullopt;
}

}  // namespace gatelang::runtime
