// Roots, logarithms and trigonometry, whose results are approximate.

#include <algorithm>
#include <cmath>

#include "builtins/builtin_support.hpp"
#include "values/elementary.hpp"
#include "values/error_bound.hpp"

namespace gatelang::stdlib {
namespace math_builtins {
namespace {

using Real = runtime::DoubleDouble;

/// The cost of an elementary function, in VM steps.
constexpr std::uint64_t function_steps = 8;

/// Treats zero as exact, so it must not be used where zero can be an underflow.
Value make_float_result(Real real, CallContext& call) {
  return real.high == 0 ? Value::integer(0) : from_double(real.high, call);
}

/// Adds the inaccuracy of the argument at `index`, whose value is `x`, to `result`. See `runtime::Sensitivity`.
Value propagate_argument(Value result, CallContext& call, std::size_t index, Real x, double slope, int degree = 1) {
  return propagate_accuracy(result, call.arguments[index], x.high, {slope, degree});
}

/// Applies a function to the first argument.
template <class Function>
Value with_float_argument(CallContext& call, Function function) {
  call.budget.charge(function_steps);
  const auto real = to_checked_double_double(call.arguments[0], call);
  return real ? function(*real) : Value{};
}

/// For a function whose relative error is at most that of its argument.
template <double (*function)(Real), int degree = 1>
Value apply_unary(CallContext& call) {
  return with_float_argument(call, [&](Real x) {
    const double result = function(x);
    return propagate_argument(make_float_result(result, call), call, 0, x, x == 0 ? 0 : result / x.high, degree);
  });
}

/// For `hypot` and `atan2`, whose partial derivatives are at most the result, or 1, over the arguments' norm.
template <double (*function)(Real, Real)>
Value apply_binary(CallContext& call) {
  const auto second = to_checked_double_double(call.arguments[1], call);
  if (!second) return {};
  return with_float_argument(call, [&](Real first) {
    const double result = function(first, *second);
    const double slope = std::max(std::abs(result), 1.0) / compute_hypot(first, *second);
    return propagate_argument(propagate_argument(make_float_result(result, call), call, 0, first, slope, 2), call, 1,
                              *second, slope, 2);
  });
}

double compute_atan(Real x) { return compute_atan2(x, 1); }
double to_radians(Real degrees) { return (degrees * (runtime::extended_pi / 180)).high; }

double to_degrees(Real radians) {
  // The last factor is applied to a double, so that an overflow is infinite.
  return (radians * (180.0 / 64 / runtime::extended_pi)).high * 64;
}

Value pi(CallContext& call) { return make_float_result(runtime::extended_pi, call); }

Value sqrt(CallContext& call) {
  const Value square = call.arguments[0];
  return with_float_argument(call, [&](Real x) {
    if (x < 0) return fail_with_values(call, "x must not be negative, got {}", square);
    const Real root = compute_sqrt(x);
    // The root of a perfect square is exact.
    if (square.is(Kind::integer)) {
      const auto integer_root = static_cast<std::int64_t>(root.high);
      if (integer_root * integer_root == square.as_integer()) return Value::integer(integer_root);
    }
    return propagate_argument(make_float_result(root, call), call, 0, x, 1 / (2 * root.high));
  });
}

Value exp(CallContext& call) {
  return with_float_argument(call, [&](Real x) {
    const double result = compute_exp(x);
    return propagate_argument(from_double(result, call), call, 0, x, result);
  });
}

std::optional<Real> require_logarithm(Value number, CallContext& call) {
  call.budget.charge(function_steps);
  charge_digits(number, call.budget);
  if (get_sign(number) > 0) return compute_number_log(number, call);
  fail_with_values(call, "the argument must be greater than 0, got {}", number);
  return std::nullopt;
}

/// Whether the first argument is exact, and is exactly `base` to the power `exponent`.
bool is_exact_power(CallContext& call, Value base, Value exponent) {
  if (call.arguments[0].is(Kind::approximate) || !base.is_number()) return false;
  runtime::ArithmeticContext context{call.arena, call.budget};
  const Value raised = power(base, exponent, context);
  return raised.is_number() && !raised.is(Kind::approximate) && compare_numbers(raised, call.arguments[0]) == 0;
}

/// The logarithm of the first argument to `base`, which is absent for e. `divisor` is its natural logarithm.
Value compute_logarithm(CallContext& call, Value base, Real divisor) {
  const auto logarithm = require_logarithm(call.arguments[0], call);
  if (!logarithm) return {};
  const Real quotient = *logarithm / divisor;
  Value result = make_float_result(quotient, call);
  if (!result.is(Kind::approximate)) return result;
  if (const auto exponent = to_integer(result); exponent && is_exact_power(call, base, Value::integer(*exponent)))
    return Value::integer(*exponent);
  const double x = to_double(call.arguments[0]);
  result = propagate_argument(result, call, 0, x, 1 / x / divisor.high);
  if (call.arguments.size() > 1) {
    const double base_real = to_double(base);
    result = propagate_argument(result, call, 1, base_real, quotient.high / base_real / divisor.high);
  }
  // Adjacent arguments have logarithms about 1 / (x * divisor) apart, however large the result is.
  runtime::Accuracy accuracy = get_accuracy(result, result.as_approximate());
  accuracy.denominator_bits += std::max(std::ilogb(logarithm->high), 0) + 1;
  return attach_accuracy(result, accuracy);
}

Value log(CallContext& call) {
  const auto divisor = call.arguments.size() > 1 ? require_logarithm(call.arguments[1], call) : Real{1};
  if (divisor == Real{0}) return call.fail("base must not be 1");
  return divisor ? compute_logarithm(call, call.arguments.size() > 1 ? call.arguments[1] : Value(), *divisor) : Value{};
}

Value log10(CallContext& call) { return compute_logarithm(call, Value::integer(10), runtime::extended_ln10); }
Value log2(CallContext& call) { return compute_logarithm(call, Value::integer(2), runtime::extended_ln2); }

/// Calls `function` with the sine and cosine of the first argument. A value within the error of an approximate angle is
/// replaced by zero, so `sin(pi())` is 0.
template <class Function>
Value with_angle(CallContext& call, Function function) {
  return with_float_argument(call, [&](Real angle) {
    if (get_absolute_value(angle) > 1e9)
      return fail_with_values(call, "angle must be between -1e9 and 1e9, got {}", call.arguments[0]);
    const double noise = call.arguments[0].is(Kind::approximate) ? std::abs(angle.high) * 5e-16 : 0;
    const auto remove_noise = [&](Real ratio) { return std::abs(ratio.high) < noise ? 0 : ratio; };
    const auto [sine, cosine] = compute_sine_and_cosine(angle);
    const Value result = function(remove_noise(sine), remove_noise(cosine));
    // This is the slope of the tangent, and a bound on that of the sine and the cosine.
    const double ratio = result.is(Kind::approximate) ? result.as_approximate() : 0;
    return propagate_argument(result, call, 0, angle, 1 + ratio * ratio, 2);
  });
}

Value sin(CallContext& call) {
  return with_angle(call, [&](Real sine, Real) { return make_float_result(sine, call); });
}

Value cos(CallContext& call) {
  return with_angle(call, [&](Real, Real cosine) { return make_float_result(cosine, call); });
}

Value tan(CallContext& call) {
  return with_angle(call, [&](Real sine, Real cosine) {
    return cosine == 0 ? fail_with_values(call, "undefined for the angle {}, whose cosine is 0", call.arguments[0])
                       : make_float_result(sine / cosine, call);
  });
}

/// The other side of a right triangle with the hypotenuse 1 and the side `x`.
Real compute_other_side(Real x) { return compute_sqrt(std::max<Real>((1 - x) * (1 + x), 0)); }
double compute_asin(Real x) { return compute_atan2(x, compute_other_side(x)); }
double compute_acos(Real x) { return compute_atan2(compute_other_side(x), x); }

/// A ratio that compares equal to 1 is 1, even if its double lies just outside the domain.
template <double (*function)(Real)>
Value apply_inverse_trig(CallContext& call) {
  return with_float_argument(call, [&](Real ratio) {
    const int side = ratio < 0 ? -1 : 1;
    const int comparison = side * compare_numbers(call.arguments[0], Value::integer(side));
    if (comparison > 0) return fail_with_values(call, "x must be between -1 and 1, got {}", call.arguments[0]);
    if (comparison == 0) return make_float_result(function(side), call);
    return propagate_argument(make_float_result(function(ratio), call), call, 0, ratio,
                              1 / compute_other_side(ratio).high, 2);
  });
}

// clang-format off
constexpr Builtin table[] = {
    {"sqrt", {accepts::number}, 1, 1, ReturnType::number, sqrt,
     "sqrt(x)", "The square root."},
    {"cbrt", {accepts::number}, 1, 1, ReturnType::number, apply_unary<runtime::compute_cbrt>,
     "cbrt(x)", "The cube root."},
    {"hypot", {accepts::number}, 2, 2, ReturnType::number, apply_binary<runtime::compute_hypot>,
     "hypot(x, y)", "The hypotenuse: the square root of x² + y²."},
    {"exp", {accepts::number}, 1, 1, ReturnType::number, exp,
     "exp(x)", "The number e raised to a power."},
    {"log", {accepts::number}, 1, 2, ReturnType::number, log,
     "log(x, base?)", "The logarithm, natural unless a base is given."},
    {"ln", {accepts::number}, 1, 1, ReturnType::number, log,
     "ln(x)", "The natural logarithm."},
    {"log10", {accepts::number}, 1, 1, ReturnType::number, log10,
     "log10(x)", "The logarithm to base 10."},
    {"log2", {accepts::number}, 1, 1, ReturnType::number, log2,
     "log2(x)", "The logarithm to base 2."},
    {"pi", {}, 0, 0, ReturnType::number, pi,
     "pi()", "The constant π."},
    {"radians", {accepts::number}, 1, 1, ReturnType::number, apply_unary<to_radians>,
     "radians(degrees)", "An angle in radians."},
    {"degrees", {accepts::number}, 1, 1, ReturnType::number, apply_unary<to_degrees>,
     "degrees(radians)", "An angle in degrees."},
    {"sin", {accepts::number}, 1, 1, ReturnType::number, sin,
     "sin(angle)", "The sine."},
    {"cos", {accepts::number}, 1, 1, ReturnType::number, cos,
     "cos(angle)", "The cosine."},
    {"tan", {accepts::number}, 1, 1, ReturnType::number, tan,
     "tan(angle)", "The tangent."},
    {"asin", {accepts::number}, 1, 1, ReturnType::number, apply_inverse_trig<compute_asin>,
     "asin(x)", "The angle with that sine."},
    {"acos", {accepts::number}, 1, 1, ReturnType::number, apply_inverse_trig<compute_acos>,
     "acos(x)", "The angle with that cosine."},
    {"atan", {accepts::number}, 1, 1, ReturnType::number, apply_unary<compute_atan, 2>,
     "atan(x)", "The angle with that tangent."},
    {"atan2", {accepts::number}, 2, 2, ReturnType::number, apply_binary<runtime::compute_atan2>,
     "atan2(y, x)", "The angle from the x axis to a point."},
};
// clang-format on

}  // namespace
}  // namespace math_builtins

std::span<const Builtin> get_math_builtins() { return math_builtins::table; }

}  // namespace gatelang::stdlib
