// Seeded differential tests against Boost's rationals and the C library.

#include <doctest/doctest.h>

#include <boost/multiprecision/cpp_int.hpp>
#include <cmath>
#include <cstdio>
#include <random>

#include "calculator.hpp"

using namespace gatelang::runtime;

namespace {

namespace mp = boost::multiprecision;
using BigInteger = mp::number<mp::cpp_int_backend<>, mp::et_off>;
using Rational = mp::number<mp::cpp_rational_backend, mp::et_off>;

Rational parse_rational(const std::string& text) {
  const std::size_t exponent_offset = text.find('e');
  int exponent = exponent_offset == std::string::npos ? 0 : std::stoi(text.substr(exponent_offset + 1));
  BigInteger mantissa;
  bool in_fraction = false;
  for (const char c : text.substr(0, exponent_offset)) {
    if (c == '.') in_fraction = true;
    if (c < '0') continue;
    mantissa = mantissa * 10 + (c - '0');
    if (in_fraction) --exponent;
  }
  if (text[0] == '-') mantissa = -mantissa;
  const BigInteger scale = pow(BigInteger(10), static_cast<unsigned>(std::abs(exponent)));
  return exponent < 0 ? Rational(mantissa, scale) : Rational(mantissa * scale);
}

/// The lengths cluster around the limits of 64-bit and 128-bit integers.
std::string make_random_number(std::mt19937_64& random) {
  constexpr int lengths[] = {1, 1, 2, 3, 6, 10, 18, 19, 20, 36, 37, 38, 39, 50};
  std::string text;
  if (random() % 5 == 0) {
    text = pow(BigInteger(random() % 2 == 0 ? 2 : 5), static_cast<unsigned>(random() % 70)).str();
  } else {
    text = std::to_string(1 + random() % 9);
    for (int left = lengths[random() % std::size(lengths)]; left > 1; --left) text += "01234567890099"[random() % 14];
  }
  if (text.size() > 1 && random() % 2 == 0) text.insert(1 + random() % (text.size() - 1), ".");
  if (random() % 4 == 0) text += "e" + std::to_string(static_cast<int>(random() % 81) - 40);
  return random() % 3 == 0 ? "-" + text : text;
}

Rational truncate_rational(const Rational& number) { return Rational(numerator(number) / denominator(number)); }
bool is_terminating(const Rational& number) { return pow(BigInteger(10), 400) % denominator(number) == 0; }
bool is_close(const Rational& actual, const Rational& expected) {
  return abs(actual - expected) * 170'000'000'000'000 <= abs(expected);
}

}  // namespace

TEST_CASE("arithmetic agrees with rationals") {
  std::mt19937_64 random(20240229);
  for (int iteration = 0; iteration < 1500; ++iteration) {
    const std::string left = make_random_number(random);
    const std::string right = make_random_number(random);
    INFO(left, " and ", right);
    const Rational a = parse_rational(left);
    const Rational b = parse_rational(right);
    const auto result = [&](const char* operation) {
      return parse_rational(calculate(left + " " + right + " " + operation));
    };
    CHECK(result("+") == a + b);
    CHECK(result("-") == a - b);
    CHECK(result("*") == a * b);
    CHECK(result("%") == a - b * truncate_rational(a / b));
    CHECK((is_terminating(a / b) ? result("/") == a / b : is_close(result("/"), a / b)));
    CHECK(parse_rational(calculate(left + " " + right + " * " + right + " /")) == a);
    CHECK(parse_rational(calculate(left + " round")) == truncate_rational(a + Rational(a.sign(), 2)));
    CHECK(parse_rational(calculate(left + " floor")) == truncate_rational(a) - (truncate_rational(a) > a ? 1 : 0));
    CHECK(is_close(parse_rational(calculate(left + " 3 ^")), a * a * a));
    CHECK(is_close(parse_rational(calculate(left + " -2 ^")), 1 / (a * a)));
    CHECK((compare_numbers(parse_number(left), parse_number(right)) < 0) == (a < b));
    CHECK(is_integral(parse_number(left)) == (denominator(a) == 1));
    CHECK(to_double(parse_number(left)) == std::strtod(left.c_str(), nullptr));
  }
}

TEST_CASE("an approximate number compares, hashes and formats as the 15 digits of printf") {
  std::mt19937_64 random(15);
  for (int iteration = 0; iteration < 20000; ++iteration) {
    const double fraction = iteration % 10 == 0 ? 1 : std::ldexp(static_cast<double>(random() >> 11), -53);
    const double real =
        std::nextafter(fraction * std::pow(10.0, static_cast<int>(random() % 30) - 11), iteration % 3 * 1e20);
    char text[40];
    std::snprintf(text, sizeof text, "%.14e", real);
    INFO(std::string(text));
    const Value approximate = Value::approximate(real);
    CHECK(compare_numbers(approximate, parse_number(text)) == 0);
    CHECK(compare_numbers(parse_number(format_number(approximate)), parse_number(text)) == 0);
    CHECK(hash_number(approximate) == hash_number(parse_number(text)));
    CHECK(is_integral(approximate) == is_integral(parse_number(text)));
  }
}
