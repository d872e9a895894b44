#include "ladder/retry_after.hpp"

#include <algorithm>
#include <cmath>
#include <ctime>
#include <iomanip>
#include <locale>
#include <optional>
#include <sstream>
#include <string>

#include "providers/error_body.hpp"
#include "text/ascii.hpp"
#include "values/date.hpp"
#include "values/number.hpp"

namespace gatelang::runtime {
namespace {

std::optional<double> parse_duration_ms(std::string_view text, double milliseconds_per_unit) {
  const Value number = try_parse_number(ascii::trim_end(ascii::trim_start(text)));
  return number.is_number() ? std::optional(to_double(number) * milliseconds_per_unit) : std::nullopt;
}

/// Returns the milliseconds from `now` to a date such as `Sun, 01 Mar 2026 12:00:30 GMT`.
std::optional<double> compute_ms_until(std::string_view http_date, std::int64_t now) {
  std::istringstream stream{std::string(ascii::trim_start(http_date))};
  stream.imbue(std::locale::classic());
  std::tm parsed{};
  if (!(stream >> std::get_time(&parsed, "%a, %d %b %Y %H:%M:%S GMT"))) return {};
  const std::optional<Days> day = from_calendar(parsed.tm_year + 1900, parsed.tm_mon + 1, parsed.tm_mday);
  if (!day) return {};
  const int second_of_day = parsed.tm_hour * 3600 + parsed.tm_min * 60 + parsed.tm_sec;
  return static_cast<double>(std::int64_t{*day} * 86'400 + second_of_day - now) * 1000;
}

}  // namespace

std::chrono::milliseconds compute_retry_delay(const RetryHints& hints, std::int64_t now) {
  std::optional<double> delay_ms = parse_duration_ms(hints.retry_after_ms, 1);
  if (!delay_ms) delay_ms = parse_duration_ms(hints.retry_after, 1000);
  if (!delay_ms) delay_ms = compute_ms_until(hints.retry_after, now);
  if (!delay_ms) delay_ms = parse_duration_ms(get_retry_info_seconds(hints.error), 1000);
  // The upper bound only keeps the conversion to an integer defined.
  return std::chrono::milliseconds(std::llround(std::clamp(delay_ms.value_or(0), 0.0, 1e15)));
}

}  // namespace gatelang::runtime
