#pragma once

// The text formats that rules and JSON Schema share. Each check is linear. For a date, see `parse_date`.

#include <cstdint>
#include <optional>
#include <string_view>

#include "memory/arena.hpp"
#include "values/value.hpp"

namespace gatelang::runtime {

/// RFC 3339 `full-time`, such as `09:30:00Z`: the offset is required, and a leap second ends a UTC day.
bool is_time(std::string_view text);
/// RFC 3339 `date-time`, on a day that exists.
bool is_datetime(std::string_view text);

struct Instant {
  /// Minutes since 1970-01-01T00:00Z.
  std::int64_t minute = 0;
  /// 60 for a leap second.
  int second = 0;
  /// The digits after the point, with no trailing zero.
  std::string_view fraction = {};
};
/// Returns `std::nullopt` unless `is_datetime(text)`.
std::optional<Instant> parse_datetime(std::string_view text);
/// Returns a string whose byte order is the order of instants. It is invalid UTF-8, so it equals no text and must not
/// appear in a result.
Value make_instant_key(const Instant& instant, Arena& arena);

bool is_uuid(std::string_view text);
/// RFC 1123 labels, in ASCII.
bool is_hostname(std::string_view text);
bool is_ipv4(std::string_view text);
bool is_ipv6(std::string_view text);
/// An RFC 5321 mailbox. A named domain must have a dot.
bool is_email(std::string_view text);
/// An absolute http or https URL. A user name is rejected, because `https://bank.example@other.example` is deceptive.
bool is_url(std::string_view text);

}  // namespace gatelang::runtime
