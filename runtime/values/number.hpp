#pragma once

// Decimal arithmetic. Sums, differences, products and comparisons of exact numbers are exact. An approximate number has
// a double's precision between operations, but is compared, hashed and written rounded to 15 digits, so `1 / 3 * 3` is
// 1. Rounding uses its error bound: see error_bound.hpp.
// Every `Value` argument must be a number. Functions without an `ArithmeticContext` are linear in the size of a big
// number.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "memory/arena.hpp"
#include "memory/budget.hpp"
#include "values/value.hpp"

namespace gatelang::runtime {

/// `text` must be a valid JSON number. A big number is a view of `text`.
Value parse_number(std::string_view text);
/// Returns absent unless `text` is exactly one JSON number.
Value try_parse_number(std::string_view text);
/// Appends the number as JSON.
void write_number(std::string& out, Value number);
/// Formats the number for a message. A big number is truncated to 40 characters.
std::string format_operand(Value number);

/// Returns a negative, zero or positive result. Linear in the number of digits, whatever the exponents.
int compare_numbers(Value left, Value right);
/// Equal numbers have equal hashes in every representation. An integer hashes as `mix_hash(get_hash_seed(), value)`.
std::uint64_t hash_number(Value number);
bool is_integral(Value number);
/// Returns `std::nullopt` unless `number` is integral and fits in 64 bits.
std::optional<std::int64_t> to_integer(Value number);
/// Correctly rounded; infinite if out of range.
double to_double(Value number);

/// The arena for big results and the budget to charge. A failed operation returns absent and sets `error`.
struct ArithmeticContext {
  Arena& arena;
  Budget& budget;
  std::string_view error = {};

  Value fail(std::string_view reason) {
    error = reason;
    return {};
  }
  /// Like `fail`, for a computed message. `error` is valid until the next call of this function on the same thread.
  [[gnu::cold]] Value fail_with_message(std::string message);
};

Value add(Value left, Value right, ArithmeticContext& context);
Value subtract(Value left, Value right, ArithmeticContext& context);
Value multiply(Value left, Value right, ArithmeticContext& context);
Value divide(Value left, Value right, ArithmeticContext& context);
/// The result has the sign of the dividend.
Value remainder(Value left, Value right, ArithmeticContext& context);
/// With an integer exponent, the result is exact if it is an integer or has at most 30 digits.
Value power(Value base, Value exponent, ArithmeticContext& context);
Value negate(Value number, ArithmeticContext& context);

enum class Rounding : std::uint8_t { half_away_from_zero, down, up, toward_zero };
/// Rounds to `decimal_places`; -2 rounds to hundreds. Fails if `number` is too inaccurate to determine the result.
Value round_number(Value number, std::int32_t decimal_places, Rounding rounding, ArithmeticContext& context);
/// Returns -1, 0 or 1.
int get_sign(Value number);
/// Charges for one pass over the digits of a big number. Other values cost nothing.
inline void charge_digits(Value value, Budget& budget) {
  if (value.is(Kind::big)) budget.charge_bytes(value.size());
}

/// Converts the operand of an approximate operation. Returns `std::nullopt` and sets `context.error` if it is out of
/// range.
std::optional<double> to_checked_double(Value number, ArithmeticContext& context);
/// Converts the result of an approximate operation. Zero fails as an underflow, so the caller must handle an exact
/// zero.
Value from_double(double real, ArithmeticContext& context);

}  // namespace gatelang::runtime
