#pragma once

#include <cstdint>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>

#include "gatelang/money.hpp"
#include "values/date.hpp"

namespace gatelang::runtime {

/// Returns the UTC day of `now`, which is in seconds since 1970. Throws std::invalid_argument outside the years 1970 to
/// 9999, which also rejects a time in milliseconds.
Days to_utc_day(std::int64_t now);

/// The amount spent on the latest day passed to `reserve_amount`. The day never decreases, so a slow clock cannot reset
/// a budget. It is thread-safe.
class DailySpend {
 public:
  /// An amount that is reserved before a call.
  struct Reservation {
    Days day = 0;
    Money amount;
  };

  DailySpend() = default;
  /// Parses the output of `to_json`. Throws std::invalid_argument.
  explicit DailySpend(std::string_view json);

  /// Adds `amount` to the spend. Returns `std::nullopt` if `budget` is exhausted or `amount` would exceed it.
  std::optional<Reservation> reserve_amount(Money amount, Days today, std::optional<Money> budget = {});
  /// Replaces `reservation` with the actual `cost`. If the day has changed, any excess counts toward the new day.
  void commit_cost(Reservation reservation, Money cost);

  Money get_spent(Days today) const;
  std::string to_json() const;

 private:
  mutable std::mutex mutex_;
  Days day_ = 0;
  Money spent_;
};

}  // namespace gatelang::runtime
