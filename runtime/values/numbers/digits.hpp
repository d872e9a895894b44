#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "values/value.hpp"

namespace gatelang::runtime::numbers {

/// A view of any number as `0.DIGITS * 10^order`, with no leading or trailing zeros. A big number is not copied, and
/// its exponent may have any length.
class Digits {
 public:
  explicit Digits(Value number);
  Digits(const Digits&) = delete;
  Digits& operator=(const Digits&) = delete;

  int sign() const { return size() == 0 ? 0 : negative_ ? -1 : 1; }
  std::size_t size() const { return integer_part_.size() + fraction_part_.size(); }
  char operator[](std::size_t index) const {
    return index < integer_part_.size() ? integer_part_[index] : fraction_part_[index - integer_part_.size()];
  }
  std::string text() const { return std::string(integer_part_).append(fraction_part_); }
  /// Exact up to a magnitude of 10^15. Beyond that, only the sign is correct.
  std::int64_t order() const;
  /// The power of ten of the last digit.
  std::int64_t exponent() const { return order() - static_cast<std::int64_t>(size()); }

  int compare(const Digits& other) const;
  std::uint64_t hash() const;

 private:
  void split_text(std::string_view text);

  char buffer_[20];
  bool negative_ = false;
  std::string_view integer_part_;
  std::string_view fraction_part_;
  /// The order is the value of this text plus `offset_`.
  std::string_view exponent_text_;
  std::int64_t offset_ = 0;
};

}  // namespace gatelang::runtime::numbers
