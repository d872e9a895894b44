// Numeric functions whose result is exact for exact arguments.

#include <numeric>

#include "builtins/builtin_support.hpp"

namespace gatelang::stdlib {
namespace number_builtins {
namespace {

using runtime::Rounding;

Value abs(CallContext& call) {
  const Value number = call.arguments[0];
  charge_digits(number, call.budget);
  return get_sign(number) < 0 ? negate(number, call) : number;
}

Value sign(CallContext& call) {
  charge_digits(call.arguments[0], call.budget);
  return Value::integer(get_sign(call.arguments[0]));
}

template <Rounding rounding>
Value apply_rounding(CallContext& call) {
  const auto decimal_places = call.arguments.size() > 1 ? require_int64(call.arguments[1], call) : 0;
  if (!decimal_places) return {};
  if (*decimal_places < -1000 || *decimal_places > 1000)
    return fail_with_values(call, "digits must be between -1000 and 1000, got {}", call.arguments[1]);
  return round_number(call.arguments[0], static_cast<std::int32_t>(*decimal_places), rounding, call);
}

Value clamp(CallContext& call) {
  const auto less = [&](Value left, Value right) { return is_less(left, right, call); };
  if (less(call.arguments[2], call.arguments[1]))
    return fail_with_values(call, "low, {}, is greater than high, {}", call.arguments[1], call.arguments[2]);
  return std::clamp(call.arguments[0], call.arguments[1], call.arguments[2], less);
}

Value pow(CallContext& call) { return power(call.arguments[0], call.arguments[1], call); }

Value factorial(CallContext& call) {
  const auto count = require_int64(call.arguments[0], call);
  if (!count) return {};
  if (*count < 0) return fail_with_values(call, "n must not be negative, got {}", call.arguments[0]);
  // Accumulate factors in 64 bits, which avoids most big multiplications. Overflow ends the loop at 171.
  Value total = Value::integer(1);
  for (std::int64_t factor = 2; factor <= *count && total.is_number();) {
    std::int64_t partial_product = 1;
    while (factor <= *count && partial_product <= INT64_MAX / factor) partial_product *= factor++;
    total = multiply(total, Value::integer(partial_product), call);
  }
  return total;
}

/// Folds the magnitudes of the integer arguments. The result of `combine` may exceed 64 bits.
template <class Combine>
Value fold_integers(CallContext& call, std::int64_t start, Combine combine) {
  Value total = Value::integer(start);
  for (const Value value : get_spread_arguments(call)) {
    call.budget.charge(8);
    const auto accumulated = require_int64(total, call);
    const auto next = require_int64(value, call);
    if (!accumulated || !next) return {};
    if (*next == INT64_MIN)
      return fail_with_values(call, "the magnitude of {} does not fit in a 64-bit integer", value);
    total = combine(*accumulated, *next < 0 ? -*next : *next);
  }
  return total;
}

Value gcd(CallContext& call) {
  return fold_integers(call, 0,
                       [](std::int64_t left, std::int64_t right) { return Value::integer(std::gcd(left, right)); });
}

Value lcm(CallContext& call) {
  return fold_integers(call, 1, [&](std::int64_t left, std::int64_t right) {
    return multiply(Value::integer(left == 0 ? 0 : left / std::gcd(left, right)), Value::integer(right), call);
  });
}

// clang-format off
constexpr Builtin table[] = {
    {"abs", {accepts::number}, 1, 1, ReturnType::same_as_first, abs,
     "abs(x)", "The number without its sign."},
    {"sign", {accepts::number}, 1, 1, ReturnType::integer, sign,
     "sign(x)", "-1, 0 or 1."},
    {"round", {accepts::number}, 1, 2, ReturnType::number, apply_rounding<Rounding::half_away_from_zero>,
     "round(x, digits?)", "The number rounded to that many decimals (default 0), with halves away from zero."},
    {"floor", {accepts::number}, 1, 1, ReturnType::integer, apply_rounding<Rounding::down>,
     "floor(x)", "The largest integer that is at most x."},
    {"ceil", {accepts::number}, 1, 1, ReturnType::integer, apply_rounding<Rounding::up>,
     "ceil(x)", "The smallest integer that is at least x."},
    {"trunc", {accepts::number}, 1, 1, ReturnType::integer, apply_rounding<Rounding::toward_zero>,
     "trunc(x)", "The number without its fraction."},
    {"clamp", {accepts::number}, 3, 3, ReturnType::number, clamp,
     "clamp(x, low, high)", "The nearest number within the bounds."},
    {"pow", {accepts::number}, 2, 2, ReturnType::number, pow,
     "pow(x, exponent)", "The number raised to a power."},
    {"factorial", {accepts::number}, 1, 1, ReturnType::integer, factorial,
     "factorial(n)", "The product of the integers from 1 to n."},
    {"gcd", {accepts::number | accepts::numbers}, 1, Builtin::variadic, ReturnType::integer, gcd,
     "gcd(values...)", "The greatest common divisor of integers."},
    {"lcm", {accepts::number | accepts::numbers}, 1, Builtin::variadic, ReturnType::integer, lcm,
     "lcm(values...)", "The least common multiple of integers."},
};
// clang-format on

}  // namespace
}  // namespace number_builtins

std::span<const Builtin> get_number_builtins() { return number_builtins::table; }

}  // namespace gatelang::stdlib
