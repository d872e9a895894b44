#include "gatelang/money.hpp"

#include <fmt/format.h>

#include <stdexcept>

#include "text/utf8.hpp"
#include "values/number.hpp"

namespace gatelang {
namespace {

constexpr std::uint64_t units_per_one = 1'000'000'000'000'000'000;
constexpr __uint128_t unit_limit = __uint128_t{units_per_one} * units_per_one * 100;

[[noreturn]] void throw_invalid_amount(std::string_view number, std::string_view reason) {
  throw std::invalid_argument(fmt::format("the amount `{}` {}", runtime::escape_for_display(number, 40), reason));
}

[[noreturn]] void throw_amount_overflow() {
  throw std::overflow_error("an amount of money is out of range: amounts are below 10^20");
}

}  // namespace

Money Money::parse(std::string_view number) { return read(number, false); }

Money Money::nearest(std::string_view number) { return read(number, true); }

Money Money::read(std::string_view number, bool may_round) {
  using namespace runtime;
  constexpr std::size_t max_length = 100;
  if (number.size() > max_length)
    throw_invalid_amount(number, fmt::format("has {} bytes; the maximum is {}", number.size(), max_length));
  Arena arena;
  Budget budget;
  ArithmeticContext work{arena, budget};
  const Value amount = try_parse_number(arena.copy_text(number));
  if (amount.is(Kind::absent)) throw_invalid_amount(number, "is not a number");
  if (get_sign(amount) < 0) throw_invalid_amount(number, "is negative");

  const Value rounded = round_number(amount, 18, Rounding::half_away_from_zero, work);
  if (rounded.is(Kind::absent) || compare_numbers(rounded, Value::decimal(1, 20)) >= 0) {
    throw_invalid_amount(number, "is out of range: amounts are below 10^20");
  }
  if (!may_round && compare_numbers(rounded, amount) != 0)
    throw_invalid_amount(number, "has more than 18 decimal places");

  // The units have 38 digits, so they are converted in three groups that each fit in 64 bits.
  __uint128_t units = 0;
  Value rest = rounded;
  for (const std::int32_t places : {-18, 0, 18}) {
    const Value group = round_number(rest, places, Rounding::toward_zero, work);
    const std::int64_t digits = to_integer(multiply(group, Value::decimal(1, places), work)).value();
    units = units * units_per_one + static_cast<std::uint64_t>(digits);
    rest = subtract(rest, group, work);
  }
  return from_units(units);
}

Money Money::from_units(__uint128_t units) {
  if (units >= unit_limit) throw_amount_overflow();
  Money money;
  money.units_ = units;
  return money;
}

std::string Money::text() const {
  std::string out =
      fmt::format("{}.{:018}", units_ / units_per_one, static_cast<std::uint64_t>(units_ % units_per_one));
  out.erase(out.find_last_not_of('0') + 1);
  if (out.back() == '.') out.pop_back();
  return out;
}

Money& Money::operator+=(Money other) { return *this = from_units(units_ + other.units_); }

Money& Money::operator-=(Money other) {
  if (other > *this)
    throw std::overflow_error(
        fmt::format("cannot subtract {} from {}: an amount cannot be negative", other.text(), text()));
  return *this = from_units(units_ - other.units_);
}

Money Money::operator*(std::uint64_t count) const {
  if (count > 0 && units_ > unit_limit / count) throw_amount_overflow();
  return from_units(units_ * count);
}

Money Money::divided_by(std::uint64_t count) const {
  if (count == 0) throw std::overflow_error("an amount of money is divided by zero");
  return from_units((units_ + count / 2) / count);
}

}  // namespace gatelang
