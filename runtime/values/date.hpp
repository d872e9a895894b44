#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "memory/arena.hpp"
#include "values/value.hpp"

namespace gatelang::runtime {

/// Days since 1970-01-01.
using Days = std::int32_t;

struct CalendarDay {
  int year;
  int month;  ///< 1 to 12
  int day;
};

CalendarDay to_calendar(Days days);
/// Returns `std::nullopt` unless the day exists and is in the years 0000 to 9999.
std::optional<Days> from_calendar(std::int64_t year, std::int64_t month, std::int64_t day);
int get_days_in_month(int year, int month);
/// Monday is 1 and Sunday is 7.
int get_iso_weekday(Days days);

/// Accepts exactly `YYYY-MM-DD`, for a day that exists.
std::optional<Days> parse_date(std::string_view text);
/// Returns the `YYYY-MM-DD` string, or absent outside the years 0000 to 9999.
Value make_date(std::int64_t days, Arena& arena);
/// Today in UTC, from the system clock.
Days get_system_date();

}  // namespace gatelang::runtime
