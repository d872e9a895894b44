// Each function reduces its argument to within 2^-7 of a table entry, where the terms of the series after the first
// need only a double's precision. The tables are computed on first use.

#include "values/elementary.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <limits>

namespace gatelang::runtime {
namespace elementary {
namespace {

constexpr DoubleDouble half_pi{extended_pi.high / 2, extended_pi.low / 2};
/// π / 2 - `half_pi`.
constexpr double half_pi_remainder = -0x1.f1976b7ed8fbcp-110;

/// The number of table entries for each unit of the argument.
constexpr int table_density = 128;

/// `real` must be below 2^51 in magnitude. Unlike `std::rint`, this is never a library call.
double round_to_integer(double real) { return real + 0x1.8p52 - 0x1.8p52; }

/// 2^`exponent`, which must be normal.
double make_power_of_two(int exponent) {
  return std::bit_cast<double>(static_cast<std::uint64_t>(exponent + 1023) << 52);
}

/// Multiplies by 2^`exponent`, whose magnitude must be at most 2044.
double scale_double(double real, int exponent) {
  return real * make_power_of_two(exponent / 2) * make_power_of_two(exponent - exponent / 2);
}

/// The sum of a series that starts with `term`. `get_ratio(n)` is the ratio of term `n` to the one before it.
template <class GetRatio>
DoubleDouble sum_series(DoubleDouble term, GetRatio get_ratio) {
  DoubleDouble sum = term;
  for (double n = 1; std::abs(term.high) > 0x1p-90; ++n) {
    term = term * get_ratio(n);
    sum = sum + term;
  }
  return sum;
}

/// Entry `index` is `compute_entry(index / table_density)`.
template <std::size_t size, class ComputeEntry>
[[gnu::cold, gnu::noinline]] auto make_table(ComputeEntry compute_entry) {
  std::array<decltype(compute_entry(0.0)), size> table;
  for (std::size_t index = 0; index < size; ++index)
    table[index] = compute_entry(static_cast<double>(index) / table_density);
  return table;
}

/// 2 atanh(`ratio`), which is log((1 + `ratio`) / (1 - `ratio`)). The magnitude of `ratio` must be below 2^-8.
DoubleDouble compute_log_of_ratio(DoubleDouble ratio) {
  const double square = ratio.high * ratio.high;
  const double tail = ratio.high * square * (2.0 / 3 + square * (2.0 / 5 + square * (2.0 / 7 + square * (2.0 / 9))));
  return add_ordered(2 * ratio.high, 2 * ratio.low + tail);
}

/// The magnitude of `angle` must be below 0.8.
SineAndCosine compute_reduced_sine_and_cosine(DoubleDouble angle) {
  static const auto table = make_table<table_density * 4 / 5 + 2>([](double x) {
    const DoubleDouble factor = -x * x;
    return SineAndCosine{sum_series(x, [&](double n) { return factor / (2 * n * (2 * n + 1)); }),
                         sum_series(1, [&](double n) { return factor / (2 * n * (2 * n - 1)); })};
  });
  const DoubleDouble magnitude = get_absolute_value(angle);
  const double index = round_to_integer(magnitude.high * table_density);
  const auto& [sine, cosine] = table[static_cast<std::size_t>(index)];
  const DoubleDouble offset = magnitude - index / table_density;
  const double square = offset.high * offset.high;
  const DoubleDouble offset_sine = add_ordered(
      offset.high, offset.low - offset.high * square * (1.0 / 6 - square * (1.0 / 120 - square * (1.0 / 5040))));
  const double offset_versine = square * (1.0 / 2 - square * (1.0 / 24 - square * (1.0 / 720)));
  const DoubleDouble magnitude_sine =
      DoubleDouble(sine.high, sine.low - sine.high * offset_versine) + multiply_unnormalized(cosine, offset_sine);
  return {
      angle.high < 0 ? -magnitude_sine : magnitude_sine,
      DoubleDouble(cosine.high, cosine.low - cosine.high * offset_versine) - multiply_unnormalized(sine, offset_sine)};
}

/// `tangent` must be between 0 and 1.
DoubleDouble compute_reduced_atan(DoubleDouble tangent) {
  // Euler's series, which converges for every argument.
  static const auto table = make_table<table_density + 1>([](double x) {
    const DoubleDouble first_term = DoubleDouble(x) / (1 + x * x);
    const DoubleDouble factor = first_term * x;
    return sum_series(first_term, [&](double n) { return factor * (2 * n) / (2 * n + 1); });
  });
  const double index = round_to_integer(tangent.high * table_density);
  const double nearest = index / table_density;
  const DoubleDouble offset = (tangent - nearest) / (tangent * nearest + 1);
  const double square = offset.high * offset.high;
  const double tail = offset.high * square * (1.0 / 3 - square * (1.0 / 5 - square * (1.0 / 7 - square * (1.0 / 9))));
  return table[static_cast<std::size_t>(index)] + DoubleDouble(offset.high, offset.low - tail);
}

/// The exponent of the greatest power of two that is at most the magnitude of `real`; -1023 for zero.
int get_exponent(double real) { return static_cast<int>(std::bit_cast<std::uint64_t>(real) >> 52 & 0x7FF) - 1023; }

DoubleDouble scale_parts(DoubleDouble real, int exponent) {
  return {scale_double(real.high, exponent), scale_double(real.low, exponent)};
}

/// Two magnitudes, divided by the 2^`exponent` that puts the larger between 1 and 2.
struct ScaledPair {
  DoubleDouble smaller;
  DoubleDouble larger;
  int exponent;
};

ScaledPair scale_magnitudes(DoubleDouble x, DoubleDouble y) {
  const auto [smaller, larger] = std::minmax({get_absolute_value(x), get_absolute_value(y)});
  const int exponent = get_exponent(larger.high);
  return {scale_parts(smaller, -exponent), scale_parts(larger, -exponent), exponent};
}

}  // namespace
}  // namespace elementary

double compute_exp(DoubleDouble x) {
  using namespace elementary;
  static const auto powers_of_two = make_table<table_density>([](double fraction) {
    const DoubleDouble exponent = extended_ln2 * fraction;
    return sum_series(1, [&](double n) { return exponent / n; });
  });
  if (std::abs(x.high) > 800) return x.high > 0 ? std::numeric_limits<double>::infinity() : 0;
  const double step_count = round_to_integer(x.high * (table_density / extended_ln2.high));
  const DoubleDouble offset = x - multiply_unnormalized(extended_ln2, step_count / table_density);
  const double r = offset.high;
  const double tail = r * r * (1.0 / 2 + r * (1.0 / 6) + r * r * (1.0 / 24 + r * (1.0 / 120) + r * r * (1.0 / 720)));
  const auto steps = static_cast<int>(step_count);
  const int index = steps & (table_density - 1);
  const DoubleDouble power = powers_of_two[static_cast<std::size_t>(index)];
  const DoubleDouble result = power + multiply_unnormalized(power, add_ordered(r, offset.low + tail));
  return scale_double(result.high, (steps - index) / table_density);
}

DoubleDouble compute_log(DoubleDouble x) {
  using namespace elementary;
  // Significands are centred on 1, so that a logarithm close to 0 is not a difference of two terms.
  constexpr double min_significand = 0.75;
  static const auto table = make_table<table_density * 3 / 4 + 1>([](double offset) {
    const DoubleDouble ratio = DoubleDouble(offset + min_significand - 1) / (offset + min_significand + 1);
    const DoubleDouble square = ratio * ratio;
    return sum_series(ratio * 2, [&](double n) { return square * (2 * n - 1) / (2 * n + 1); });
  });
  const int exponent = get_exponent(x.high) + static_cast<int>(std::bit_cast<std::uint64_t>(x.high) >> 51 & 1);
  const DoubleDouble significand = scale_parts(x, -exponent);
  const double index = round_to_integer((significand.high - min_significand) * table_density);
  const double nearest = index / table_density + min_significand;
  const DoubleDouble ratio = add_ordered(significand.high - nearest, significand.low) / (significand + nearest);
  return multiply_unnormalized(extended_ln2, exponent) + table[static_cast<std::size_t>(index)] +
         compute_log_of_ratio(ratio);
}

DoubleDouble compute_log1p(DoubleDouble x) {
  return std::abs(x.high) < 0x1p-8 ? elementary::compute_log_of_ratio(x / (x + 2)) : compute_log(x + 1);
}

DoubleDouble compute_sqrt(DoubleDouble x) {
  if (x.high == 0) return 0;
  const double root = std::sqrt(x.high);
  return add_ordered(root, (x - multiply_doubles(root, root)).high / (2 * root));
}

double compute_cbrt(DoubleDouble x) {
  return x.high == 0 ? 0 : std::copysign(compute_exp(compute_log(get_absolute_value(x)) / 3), x.high);
}

double compute_hypot(DoubleDouble x, DoubleDouble y) {
  const auto [smaller, larger, exponent] = elementary::scale_magnitudes(x, y);
  return elementary::scale_double(compute_sqrt(smaller * smaller + larger * larger).high, exponent);
}

SineAndCosine compute_sine_and_cosine(DoubleDouble angle) {
  using namespace elementary;
  const double quadrant_count = round_to_integer(angle.high * (1 / half_pi.high));
  if (quadrant_count != 0) {
    // The terms are subtracted in decreasing order, so that cancellation happens before any rounding.
    const DoubleDouble multiple = multiply_doubles(quadrant_count, half_pi.high);
    angle = add_exactly(angle.high - multiple.high, -multiple.low) + angle.low -
            multiply_doubles(quadrant_count, half_pi.low) - quadrant_count * half_pi_remainder;
  }
  const auto [sine, cosine] = compute_reduced_sine_and_cosine(angle);
  switch (static_cast<std::int64_t>(quadrant_count) & 3) {
    case 0: return {sine, cosine};
    case 1: return {cosine, -sine};
    case 2: return {-sine, -cosine};
    default: return {-cosine, sine};
  }
}

double compute_atan2(DoubleDouble y, DoubleDouble x) {
  using namespace elementary;
  if (y.high == 0) return x.high < 0 ? extended_pi.high : 0;
  const ScaledPair sides = scale_magnitudes(x, y);
  DoubleDouble angle = compute_reduced_atan(sides.smaller / sides.larger);
  if (get_absolute_value(y) > get_absolute_value(x)) angle = half_pi - angle;
  if (x.high < 0) angle = extended_pi - angle;
  return std::copysign(std::max(angle.high, std::numeric_limits<double>::denorm_min()), y.high);
}

}  // namespace gatelang::runtime
