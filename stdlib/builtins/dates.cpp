// Calendar arithmetic.

#include "builtins/builtin_support.hpp"
#include "formats/formats.hpp"

namespace gatelang::stdlib {
namespace date_builtins {
namespace {

using runtime::CalendarDay;
using runtime::Days;
using runtime::to_calendar;

constexpr std::string_view out_of_range_message = "the date is outside the years 0000 to 9999";

std::optional<Days> require_date(CallContext& call, std::size_t index) {
  const auto days = runtime::parse_date(call.arguments[index].text());
  if (!days) fail_with_values(call, "expected a valid YYYY-MM-DD date, got {}", call.arguments[index]);
  return days;
}

Value make_date_result(std::int64_t days, CallContext& call) {
  const Value date = make_date(days, call.arena);
  return date.is(Kind::string) ? date : call.fail(out_of_range_message);
}

Value today(CallContext& call) { return make_date_result(call.today(), call); }

Value date(CallContext& call) {
  if (call.arguments.size() == 1 && call.arguments[0].is(Kind::string)) {
    const std::string_view text = get_text_argument(call, 0);
    if (runtime::is_datetime(text)) return Value::string(text.substr(0, text.find_first_of("Tt")));
    return require_date(call, 0) ? call.arguments[0] : Value{};
  }
  if (call.arguments.size() != 3) return call.fail("expected one text argument, or a year, a month and a day");
  const auto year = require_int64(call.arguments[0], call);
  const auto month = require_int64(call.arguments[1], call);
  const auto day = require_int64(call.arguments[2], call);
  if (!year || !month || !day) return {};
  const auto days = runtime::from_calendar(*year, *month, *day);
  return days ? make_date_result(*days, call)
              : call.fail_with_message(fmt::format("invalid date: year {}, month {}, day {}", *year, *month, *day));
}

int get_month_index(CalendarDay date) { return date.year * 12 + date.month - 1; }

int count_days(Days from, Days to) { return to - from; }

int count_months(Days from, Days to) {
  if (to < from) return -count_months(to, from);
  const CalendarDay start = to_calendar(from);
  const CalendarDay end = to_calendar(to);
  return get_month_index(end) - get_month_index(start) - (end.day < start.day ? 1 : 0);
}

int count_years(Days from, Days to) { return count_months(from, to) / 12; }

template <int (*count)(Days, Days)>
Value count_between(CallContext& call) {
  const auto from = require_date(call, 0);
  const auto to = require_date(call, 1);
  return from && to ? Value::integer(count(*from, *to)) : Value{};
}

Value add_days(Days from, std::int64_t days, CallContext& call) { return make_date_result(from + days, call); }

Value add_months(Days from, std::int64_t months, CallContext& call) {
  const CalendarDay start = to_calendar(from);
  const std::int64_t target = get_month_index(start) + months;
  const auto first = runtime::from_calendar(target / 12, target % 12 + 1, 1);
  if (!first) return call.fail(out_of_range_message);
  const int length = runtime::get_days_in_month(static_cast<int>(target / 12), static_cast<int>(target % 12) + 1);
  return make_date_result(*first + std::min(start.day, length) - 1, call);
}

Value add_years(Days from, std::int64_t years, CallContext& call) { return add_months(from, years * 12, call); }

template <Value (*shift)(Days, std::int64_t, CallContext&)>
Value shift_date(CallContext& call) {
  const auto from = require_date(call, 0);
  const auto count = require_int64(call.arguments[1], call);
  // A count that is clamped to 32 bits is still out of range, and cannot overflow.
  return from && count ? shift(*from, std::clamp<std::int64_t>(*count, INT32_MIN, INT32_MAX), call) : Value{};
}

int get_year(Days days) { return to_calendar(days).year; }
int get_month(Days days) { return to_calendar(days).month; }
int get_day(Days days) { return to_calendar(days).day; }
int get_month_length(Days days) { return runtime::get_days_in_month(get_year(days), get_month(days)); }

template <int (*getter)(Days)>
Value get_date_part(CallContext& call) {
  const auto days = require_date(call, 0);
  return days ? Value::integer(getter(*days)) : Value{};
}

// clang-format off
constexpr Builtin table[] = {
    {"today", {}, 0, 0, ReturnType::date, today,
     "today()", "The day on the host's clock, or else today in UTC."},
    {"date", {accepts::text | accepts::date | accepts::number, accepts::number}, 1, 3, ReturnType::date, date,
     "date(text or year, month?, day?)",
     "The date of a year, month and day, or the one written in a date or date-time text."},
    {"days_between", {accepts::date}, 2, 2, ReturnType::integer, count_between<count_days>,
     "days_between(from, to)", "The days from one date to another, negative if it is earlier."},
    {"months_between", {accepts::date}, 2, 2, ReturnType::integer, count_between<count_months>,
     "months_between(from, to)", "The complete months from one date to another."},
    {"years_between", {accepts::date}, 2, 2, ReturnType::integer, count_between<count_years>,
     "years_between(from, to)", "The complete years from one date to another, as an age is counted."},
    {"add_days", {accepts::date, accepts::number}, 2, 2, ReturnType::date, shift_date<add_days>,
     "add_days(date, days)", "The date that many days later."},
    {"add_months", {accepts::date, accepts::number}, 2, 2, ReturnType::date, shift_date<add_months>,
     "add_months(date, months)", "The same day that many months later, or the last day of a shorter month."},
    {"add_years", {accepts::date, accepts::number}, 2, 2, ReturnType::date, shift_date<add_years>,
     "add_years(date, years)", "The same day that many years later, or the last day of a shorter month."},
    {"year", {accepts::date}, 1, 1, ReturnType::integer, get_date_part<get_year>,
     "year(date)", "The year."},
    {"month", {accepts::date}, 1, 1, ReturnType::integer, get_date_part<get_month>,
     "month(date)", "The month, from 1 to 12."},
    {"day", {accepts::date}, 1, 1, ReturnType::integer, get_date_part<get_day>,
     "day(date)", "The day of the month."},
    {"weekday", {accepts::date}, 1, 1, ReturnType::integer, get_date_part<runtime::get_iso_weekday>,
     "weekday(date)", "The day of the week, from 1 for Monday to 7 for Sunday."},
    {"days_in_month", {accepts::date}, 1, 1, ReturnType::integer, get_date_part<get_month_length>,
     "days_in_month(date)", "The length of the date's month."},
};
// clang-format on

}  // namespace
}  // namespace date_builtins

std::span<const Builtin> get_date_builtins() { return date_builtins::table; }

}  // namespace gatelang::stdlib
