#pragma once

#include <compare>
#include <cstdint>
#include <string>
#include <string_view>

namespace gatelang {

/// An exact amount in the host's single currency: never negative, below 10^20, with up to 18 decimal places.
///
/// Parsing any other text throws std::invalid_argument. Arithmetic outside those bounds throws std::overflow_error.
class Money {
 public:
  /// Zero.
  constexpr Money() = default;
  /// Reads a JSON number, such as `0.15` or `1.5e-7`, exactly.
  static Money parse(std::string_view number);
  /// Like `parse`, but rounds to 18 decimal places. Use it for an amount that was stored as a double.
  static Money nearest(std::string_view number);

  /// Returns decimal notation, with no exponent and no trailing zeros in the fraction.
  std::string text() const;

  Money& operator+=(Money other);
  Money& operator-=(Money other);
  friend Money operator+(Money left, Money right) { return left += right; }
  friend Money operator-(Money left, Money right) { return left -= right; }
  Money operator*(std::uint64_t count) const;
  /// Rounds half up to 18 decimal places.
  Money divided_by(std::uint64_t count) const;

  friend constexpr bool operator==(Money, Money) = default;
  friend constexpr auto operator<=>(Money, Money) = default;

 private:
  static Money read(std::string_view number, bool may_round);
  static Money from_units(__uint128_t units);

  /// The amount in units of 10^-18.
  __uint128_t units_ = 0;
};

}  // namespace gatelang
