#include "values/date.hpp"

#include <chrono>

namespace gatelang::runtime {
namespace {

namespace chrono = std::chrono;

constexpr std::size_t date_length = sizeof "YYYY-MM-DD" - 1;

constexpr Days to_epoch_days(chrono::sys_days day) { return static_cast<Days>(day.time_since_epoch().count()); }
constexpr Days min_day = to_epoch_days(chrono::year{0} / 1 / 1);
constexpr Days max_day = to_epoch_days(chrono::year{9999} / 12 / 31);

/// Returns -1 if any byte is not a digit.
int parse_date_field(std::string_view digits) {
  int field = 0;
  for (const char digit : digits) {
    if (digit < '0' || digit > '9') return -1;
    field = field * 10 + (digit - '0');
  }
  return field;
}

void write_date_field(char* out, int width, int field) {
  for (; width > 0; field /= 10) out[--width] = static_cast<char>('0' + field % 10);
}

}  // namespace

CalendarDay to_calendar(Days days) {
  const chrono::year_month_day date{chrono::sys_days{chrono::days{days}}};
  return {int{date.year()}, static_cast<int>(unsigned{date.month()}), static_cast<int>(unsigned{date.day()})};
}

std::optional<Days> from_calendar(std::int64_t year, std::int64_t month, std::int64_t day) {
  if (year < 0 || year > 9999 || month < 1 || month > 12 || day < 1 || day > 31) return std::nullopt;
  const auto date = chrono::year{static_cast<int>(year)} / static_cast<int>(month) / static_cast<int>(day);
  if (!date.ok()) return std::nullopt;
  return to_epoch_days(date);
}

int get_days_in_month(int year, int month) {
  return static_cast<int>(unsigned{(chrono::year{year} / month / chrono::last).day()});
}

int get_iso_weekday(Days days) {
  return static_cast<int>(chrono::weekday{chrono::sys_days{chrono::days{days}}}.iso_encoding());
}

std::optional<Days> parse_date(std::string_view text) {
  if (text.size() != date_length || text[4] != '-' || text[7] != '-') return std::nullopt;
  return from_calendar(parse_date_field(text.substr(0, 4)), parse_date_field(text.substr(5, 2)),
                       parse_date_field(text.substr(8, 2)));
}

Value make_date(std::int64_t days, Arena& arena) {
  if (days < min_day || days > max_day) return {};
  const CalendarDay date = to_calendar(static_cast<Days>(days));
  char* const text = arena.allocate_array<char>(date_length);
  write_date_field(text, 4, date.year);
  write_date_field(text + 5, 2, date.month);
  write_date_field(text + 8, 2, date.day);
  text[4] = text[7] = '-';
  return Value::string({text, date_length});
}

Days get_system_date() { return to_epoch_days(chrono::floor<chrono::days>(chrono::system_clock::now())); }

}  // namespace gatelang::runtime
