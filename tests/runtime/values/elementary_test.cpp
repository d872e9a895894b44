// Compares the elementary functions with Boost.Multiprecision at 50 digits.

#include "values/elementary.hpp"

#include <doctest/doctest.h>

#include <boost/multiprecision/cpp_bin_float.hpp>
#include <cmath>
#include <limits>
#include <random>

namespace elementary_test {
namespace {

using namespace gatelang::runtime;
using Reference = boost::multiprecision::cpp_bin_float_50;

constexpr int sample_count = 60;

Reference to_reference(DoubleDouble real) { return Reference(real.high) + real.low; }

/// Generates positive numbers whose binary exponents are uniform in a range, with all 106 bits set at random.
class SampleGenerator {
 public:
  DoubleDouble generate_sample(int min_exponent, int max_exponent) {
    const double high =
        std::ldexp(1 + fraction_(random_), std::uniform_int_distribution(min_exponent, max_exponent)(random_));
    return add_ordered(high, high * 0x1p-53 * fraction_(random_));
  }

 private:
  std::mt19937_64 random_{1};  // NOLINT(*-msc32-c,*-msc51-cpp)
  std::uniform_real_distribution<double> fraction_;
};

void check_extended(DoubleDouble actual, const Reference& expected) {
  CHECK(static_cast<double>(abs(to_reference(actual) / expected - 1)) < 0x1p-64);
}

/// `actual` must be the nearest double to a number within 2^-64 of `expected`.
void check_rounded(double actual, const Reference& expected) {
  const Reference margin = expected * 0x1p-64;
  CHECK((actual == static_cast<double>(expected - margin) || actual == static_cast<double>(expected + margin)));
}

TEST_CASE("exponentials, logarithms and roots are accurate to 64 bits") {
  SampleGenerator generator;
  for (int index = 0; index < sample_count; ++index) {
    const DoubleDouble exponent = generator.generate_sample(-10, 8) * (index % 2 == 0 ? 1 : -1);
    check_rounded(compute_exp(exponent), exp(to_reference(exponent)));
    const DoubleDouble x = index % 2 == 0 ? generator.generate_sample(-900, 1023) : generator.generate_sample(-1, 0);
    check_extended(compute_log(x), log(to_reference(x)));
    check_extended(compute_sqrt(x), sqrt(to_reference(x)));
    check_rounded(compute_cbrt(-x), -exp(log(to_reference(x)) / 3));
    check_rounded(compute_hypot(x * 0.5, exponent), sqrt(pow(to_reference(x) / 2, 2) + pow(to_reference(exponent), 2)));
    const DoubleDouble excess = generator.generate_sample(-40, -3) * (index % 2 == 0 ? 1 : -1);
    check_extended(compute_log1p(excess), log(1 + to_reference(excess)));
  }
}

TEST_CASE("trigonometric functions are accurate to 64 bits") {
  SampleGenerator generator;
  for (int index = 0; index < sample_count; ++index) {
    const DoubleDouble angle = generator.generate_sample(-10, index % 3 == 0 ? 29 : 3) * (index % 2 == 0 ? 1 : -1);
    const auto [sine, cosine] = compute_sine_and_cosine(angle);
    check_extended(sine, sin(to_reference(angle)));
    check_extended(cosine, cos(to_reference(angle)));
    const DoubleDouble x = generator.generate_sample(-4, 4) * (index % 4 < 2 ? 1 : -1);
    check_rounded(compute_atan2(angle, x), atan2(to_reference(angle), to_reference(x)));
  }
}

TEST_CASE("the sine of the double nearest to a multiple of pi is accurate") {
  for (const double angle : {extended_pi.high, 355.0, 245850922.0, 411557987.0})
    check_extended(compute_sine_and_cosine(angle).sine, sin(Reference(angle)));
}

TEST_CASE("results beyond the range of a double overflow and underflow") {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  CHECK(compute_exp(709.78) < infinity);
  CHECK(compute_exp(709.79) == infinity);
  CHECK(compute_exp(1e300) == infinity);
  CHECK(compute_exp(-1e300) == 0);
  CHECK(compute_hypot(1.7e308, 1.7e308) == infinity);
  CHECK(compute_hypot(0, 0) == 0);
  CHECK(compute_hypot(0x3p-1000, 0x4p-1000) == 0x5p-1000);
  CHECK(std::fpclassify(compute_atan2(1e-300, 1e300)) == FP_SUBNORMAL);
}

}  // namespace
}  // namespace elementary_test
