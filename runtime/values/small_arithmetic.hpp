#pragma once

// Inline arithmetic on numbers with a 64-bit mantissa. Each function returns absent for any other operand, or if the
// result needs more bits or a range check; the functions of number.hpp then compute it.

#include <algorithm>
#include <array>
#include <cstdint>

#include "values/value.hpp"

namespace gatelang::runtime {

inline constexpr KindMask int64_kinds = make_kind_mask(Kind::integer, Kind::decimal);

inline constexpr auto int64_powers_of_ten = [] {
  std::array<std::int64_t, 19> powers{1};
  for (std::size_t index = 1; index < powers.size(); ++index) powers[index] = powers[index - 1] * 10;
  return powers;
}();

inline bool are_both_int64(Value left, Value right) { return left.is_any(int64_kinds) && right.is_any(int64_kinds); }

/// Returns `mantissa * 10^exponent` in its shortest form.
[[gnu::always_inline]] inline Value try_make_small(std::int64_t mantissa, std::int64_t exponent) {
  constexpr std::int64_t min_safe_exponent = -300;
  if (exponent > 0 || exponent < min_safe_exponent) return {};
  for (; exponent < 0; mantissa /= 10, ++exponent) {
    if (mantissa % 10 != 0) return Value::decimal(mantissa, static_cast<std::int32_t>(exponent));
  }
  return Value::integer(mantissa);
}

/// Computes `left + sign * right`.
template <int sign>
[[gnu::always_inline]] inline Value try_add_small(Value left, Value right) {
  if (!are_both_int64(left, right)) return {};
  std::int64_t lhs = left.as_integer();
  std::int64_t rhs = right.as_integer();
  const auto overflows_scaled = [](std::int64_t& mantissa, std::int64_t decimal_places) {
    return decimal_places >= std::ssize(int64_powers_of_ten) ||
           __builtin_mul_overflow(mantissa, int64_powers_of_ten[static_cast<std::size_t>(decimal_places)], &mantissa);
  };
  const std::int64_t shift = std::int64_t{left.exponent()} - right.exponent();
  if (shift >= 0 ? overflows_scaled(lhs, shift) : overflows_scaled(rhs, -shift)) return {};
  if (sign > 0 ? __builtin_add_overflow(lhs, rhs, &lhs) : __builtin_sub_overflow(lhs, rhs, &lhs)) return {};
  return try_make_small(lhs, std::min(left.exponent(), right.exponent()));
}

[[gnu::always_inline]] inline Value try_multiply_small(Value left, Value right) {
  std::int64_t product = 0;
  if (!are_both_int64(left, right) || __builtin_mul_overflow(left.as_integer(), right.as_integer(), &product))
    return {};
  return try_make_small(product, std::int64_t{left.exponent()} + right.exponent());
}

}  // namespace gatelang::runtime
