#include "values/number.hpp"

#include <doctest/doctest.h>

#include <cmath>
#include <string>
#include <vector>

#include "calculator.hpp"

using namespace gatelang::runtime;

TEST_CASE("a number round-trips through text") {
  const std::pair<const char*, const char*> cases[] = {
      {"5.0", "5.0"},
      {"0.94", "0.94"},
      {"-0.050", "-0.050"},
      {"1e2", "100"},
      {"1.5E-2", "0.015"},
      {"-0", "0"},
      {"0e400", "0"},
      {"0.00", "0.00"},
      {"1e21", "1e+21"},
      {"12e-40", "1.2e-39"},
      {"1e999999999", "1e+999999999"},
      {"9007199254740993", "9007199254740993"},
      {"-9223372036854775808", "-9223372036854775808"},
      {"9223372036854775808", "9223372036854775808"},
      {"1e99999999999999999999", "1e99999999999999999999"},
      {"0.1e-2147483648", "0.1e-2147483648"},
      {"1234567890123456789e19", "12345678901234567890000000000000000000"}};
  for (const auto& [text, expected] : cases) CHECK(format_number(parse_number(text)) == expected);
}

TEST_CASE("try_parse_number accepts exactly one JSON number") {
  for (const char* text : {"0", "-1.5e+3", "1E5"}) CHECK(try_parse_number(text).is_number());
  for (const char* text : {"", "-", "01", "1.", ".5", "+1", "1e", "1e+", " 1", "1 ", "1,000", "NaN", "0x10", "1.2.3"}) {
    CHECK_MESSAGE(try_parse_number(text).is(Kind::absent), text);
  }
}

TEST_CASE("order and hash are independent of the representation") {
  const std::vector<std::vector<const char*>> ascending_groups = {
      {"-1e99999999999999999999"},
      {"-9223372036854775808", "-9223372036854775808.0", "-92233720368547758080e-1"},
      {"-0.5", "-5e-1", "-0.50000000000000000000000"},
      {"0", "-0.0", "0e99999999999", "0e400"},
      {"1e-99999999999999999999"},
      {"1e-999999999"},
      {"1", "1.0", "10e-1", "1.00000000000000000000000000000000000000000000", "1e000000000000000000000000"},
      {"1.00000000000000000000000000000000000000000001"},
      {"9007199254740992"},
      {"9007199254740993"},
      {"1e19", "10000000000000000000"},
      {"10e2147483647", "1e2147483648"},
      {"1e99999999999999999998"},
      {"1e99999999999999999999", "0.1e100000000000000000000", "100E+99999999999999999997"},
      {"2e99999999999999999999"}};
  for (std::size_t left = 0; left < ascending_groups.size(); ++left) {
    for (std::size_t right = 0; right < ascending_groups.size(); ++right) {
      for (const std::string_view item : ascending_groups[left]) {
        for (const std::string_view other_item : ascending_groups[right]) {
          INFO(std::string(item), " and ", std::string(other_item));
          const int order = compare_numbers(parse_number(item), parse_number(other_item));
          CHECK((order < 0) == (left < right));
          CHECK((order == 0) == (left == right));
          CHECK((hash_number(parse_number(item)) == hash_number(parse_number(other_item))) == (left == right));
        }
      }
    }
  }
}

TEST_CASE("conversion to integers and doubles") {
  for (const char* text : {"3.0", "1e999999999", "12.5e1", "0e-99999999999", "100000000000000000000000.0"}) {
    CHECK_MESSAGE(is_integral(parse_number(text)), text);
  }
  for (const char* text : {"2.5", "1e-999999999", "100000000000000000000000.1"})
    CHECK_FALSE(is_integral(parse_number(text)));
  CHECK(to_integer(parse_number("-3.000000000000000000000000")) == -3);
  CHECK_FALSE(to_integer(parse_number("9223372036854775808")));
  CHECK_FALSE(to_integer(parse_number("1e999999999")));
  CHECK(to_double(parse_number("0.30000000000000004")) == 0.1 + 0.2);
  CHECK(to_double(parse_number("-1e999999999999")) == -HUGE_VAL);
  CHECK(to_double(parse_number("1e-400")) == 0);
  CHECK(to_double(parse_number("0e400")) == 0);
  CHECK(to_double(Value::approximate(0.1 + 0.2)) == 0.3);
}

TEST_CASE("arithmetic") {
  const char* const too_large = "the number is too large: the maximum magnitude is about 1.8e308";
  const char* const too_small = "the number is too close to zero: the minimum magnitude is about 1e-308";
  // Each expression is in postfix notation.
  const std::pair<const char*, const char*> cases[] = {
      {"19.99 3 *", "59.97"},
      {"0.1 0.2 +", "0.3"},
      {"1.50 2 *", "3"},
      {"1 0.06 -", "0.94"},
      {"9223372036854775807 1 +", "9223372036854775808"},
      {"-9223372036854775808 -1 /", "9223372036854775808"},
      {"-9223372036854775808 -1 %", "0"},
      {"-9223372036854775808 neg", "9223372036854775808"},
      {"1e30 1 + neg", "-1000000000000000000000000000001"},
      {"10 4 /", "2.5"},
      {"1 -8 /", "-0.125"},
      {"1 3 /", "0.333333333333333"},
      {"2e30 3 /", "6.66666666666667e+29"},
      {"1 3 / 3 *", "1"},
      {"1 49 / 49 * floor", "1"},
      {"1 49 / 49 * 1 -", "0"},
      {"1 49 / 49 * 1 %", "0"},
      {"10 3 / 1 %", "0.333333333333333"},
      {"-7 3 %", "-1"},
      {"5.5 -2 %", "1.5"},
      {"1e308 0.5 %", "0"},
      {"-2.5 round", "-3"},
      {"0.49999999999999999999 round", "0"},
      {"-1e-999999999 floor", "-1"},
      {"2 100 ^", "1267650600228229401496703205376"},
      {"2 200 ^ 2 199 ^ /", "2"},
      {"1.05 10 ^", "1.62889462677744140625"},
      {"1.005 360 ^", "6.02257521226322"},
      {"2 -3 ^", "0.125"},
      {"1 0.05 12 / + 360 ^ 1e9 * round", "4467744314"},
      {"1.000000001 1000000000 ^", "2.7182818270999"},
      {"2 0.5 ^ 2 ^", "2"},
      {"1.005 1000.1 ^", "146.648749046625"},
      {"27 1 3 / ^", "3"},
      {"-2 3 ^", "-8"},
      {"-1 1000000001 ^", "-1"},
      {"0 0 ^", "1"},
      {"10 -300 ^", "1e-300"},
      {"10 308 ^", "1e+308"},
      {"1 0 /", "division by zero"},
      {"1 0.0 %", "division by zero"},
      {"0 -1 ^", "division by zero"},
      {"-8 0.5 ^", "cannot raise the negative number -8 to the fractional power 0.5"},
      {"1e20 3 / 7 %",
       "cannot compute 33333333333333300000 % 7: an operand is approximate, and the quotient is at least 1e14 or is "
       "too inaccurate to truncate"},
      {"1e308 2 *", too_large},
      {"1e999999999 1 +", too_large},
      {"2 1024 ^", too_large},
      {"9 9 9 ^ ^", too_large},
      {"1 3 / 1e999 *", too_large},
      {"1e-200 1e-200 *", too_small},
      {"0.5 5000 ^", too_small},
      {"1e300 1e-800 +", "exact arithmetic is limited to 1,000 digits"}};
  for (const auto& item : cases) CHECK_MESSAGE(calculate(item.first) == item.second, std::string(item.first));
}

TEST_CASE("a two-million-digit number is read, compared and written, but arithmetic on it fails") {
  const std::string digits(2'000'000, '7');
  const std::string same = digits + ".0";
  const std::string more = digits + ".1";
  CHECK(format_number(parse_number(digits)) == digits);
  CHECK(compare_numbers(parse_number(digits), parse_number(more)) < 0);
  CHECK(hash_number(parse_number(digits)) == hash_number(parse_number(same)));
  CHECK(calculate(digits + " 2 *") == "exact arithmetic is limited to 1,000 digits");
  CHECK_THROWS_AS(calculate(digits + " 2 *", 1000), LimitExceeded);
  CHECK_THROWS_AS(calculate("0." + digits.substr(0, 400) + " 2 *", 100), LimitExceeded);
}
