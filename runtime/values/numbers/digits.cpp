#include "values/numbers/digits.hpp"

#include <algorithm>
#include <charconv>

#include "text/padded_string.hpp"
#include "values/numbers/decimal128.hpp"

namespace gatelang::runtime::numbers {
namespace {

int consume_sign(std::string_view& text) {
  const bool negative = text.starts_with('-');
  if (negative || text.starts_with('+')) text.remove_prefix(1);
  return negative ? -1 : 1;
}

/// Subtracts two exponents of any length. Stops once the difference is too large for any offset to change its sign.
std::int64_t subtract_exponents(std::string_view left, std::string_view right) {
  constexpr std::int64_t max_difference = 1'000'000'000'000'000;
  const int left_sign = consume_sign(left);
  const int right_sign = consume_sign(right);
  const auto digit = [](std::string_view digits, std::size_t from_end) {
    return from_end > digits.size() ? 0 : digits[digits.size() - from_end] - '0';
  };
  std::int64_t difference = 0;
  for (std::size_t position = std::max(left.size(), right.size());
       position > 0 && -max_difference < difference && difference < max_difference; --position) {
    difference = difference * 10 + left_sign * digit(left, position) - right_sign * digit(right, position);
  }
  return difference;
}

std::size_t drop_leading_zeros(std::string_view& digits) {
  const std::size_t zeros = std::min(digits.find_first_not_of('0'), digits.size());
  digits.remove_prefix(zeros);
  return zeros;
}

void drop_trailing_zeros(std::string_view& digits) { digits = digits.substr(0, digits.find_last_not_of('0') + 1); }

}  // namespace

Digits::Digits(Value number) {
  if (number.is(Kind::big)) {
    split_text(number.text());
    return;
  }
  const Value exact = round_to_15_digits(number);
  split_text({buffer_, std::to_chars(buffer_, buffer_ + sizeof buffer_, exact.as_integer()).ptr});
  offset_ += exact.exponent();
}

void Digits::split_text(std::string_view text) {
  negative_ = consume_sign(text) < 0;
  const std::size_t exponent_offset = std::min(text.find('e'), text.find('E'));
  if (exponent_offset != std::string_view::npos) exponent_text_ = text.substr(exponent_offset + 1);
  text = text.substr(0, exponent_offset);
  const std::size_t point = text.find('.');
  integer_part_ = text.substr(0, point);
  if (point != std::string_view::npos) fraction_part_ = text.substr(point + 1);

  drop_leading_zeros(integer_part_);
  offset_ = static_cast<std::int64_t>(integer_part_.size());
  if (integer_part_.empty()) offset_ -= static_cast<std::int64_t>(drop_leading_zeros(fraction_part_));
  drop_trailing_zeros(fraction_part_);
  if (fraction_part_.empty()) drop_trailing_zeros(integer_part_);
}

std::int64_t Digits::order() const { return size() == 0 ? 0 : subtract_exponents(exponent_text_, "") + offset_; }

int Digits::compare(const Digits& other) const {
  if (sign() != other.sign()) return sign() - other.sign();
  const std::int64_t difference = subtract_exponents(exponent_text_, other.exponent_text_) + offset_ - other.offset_;
  if (difference != 0) return difference > 0 ? sign() : -sign();
  for (std::size_t index = 0; index < std::min(size(), other.size()); ++index) {
    if ((*this)[index] != other[index]) return ((*this)[index] - other[index]) * sign();
  }
  return size() == other.size() ? 0 : size() > other.size() ? sign() : -sign();
}

std::uint64_t Digits::hash() const {
  // The order may not fit in 64 bits. It is reduced by a secret modulus, so that colliding exponents cannot be chosen.
  const auto modulus = static_cast<std::int64_t>(get_hash_seed() >> 8 | std::uint64_t{1} << 56);
  std::string_view exponent_digits = exponent_text_;
  const int exponent_sign = consume_sign(exponent_digits);
  std::int64_t folded = 0;
  for (const char digit : exponent_digits) folded = (folded * 10 + (digit - '0')) % modulus;
  folded = (exponent_sign * folded + offset_ + 2 * modulus) % modulus;

  std::uint64_t result = mix_hash(mix_hash(get_hash_seed(), negative_ ? 1 : 2), static_cast<std::uint64_t>(folded));
  for (std::size_t index = 0; index < size(); ++index)
    result = mix_hash(result, static_cast<std::uint64_t>((*this)[index]));
  return result;
}

}  // namespace gatelang::runtime::numbers
