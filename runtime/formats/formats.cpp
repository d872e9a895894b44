#include "formats/formats.hpp"

#include <arpa/inet.h>

#include <algorithm>
#include <charconv>

#include "text/ascii.hpp"
#include "text/utf8.hpp"
#include "values/date.hpp"

namespace gatelang::runtime {
namespace {
namespace format_parts {

constexpr std::size_t npos = std::string_view::npos;

using ascii::is_alphanumeric;
using ascii::is_digit;
using ascii::is_hex_digit;

constexpr bool is_alphanumeric_or(char c, std::string_view extra_characters) {
  return is_alphanumeric(c) || extra_characters.contains(c);
}

/// Consumes `prefix`, ignoring case.
bool consume_prefix(std::string_view& text, std::string_view prefix) {
  if (!ascii::equals_ignoring_case(text.substr(0, prefix.size()), prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

bool consume_two_digits(std::string_view& text, int max_value, int& field) {
  if (text.size() < 2 || !is_digit(text[0]) || !is_digit(text[1])) return false;
  field = (text[0] - '0') * 10 + (text[1] - '0');
  text.remove_prefix(2);
  return field <= max_value;
}

/// Consumes `HH:MM`.
bool consume_hour_minute(std::string_view& text, int& minute_of_day) {
  int hour = 0;
  int minute = 0;
  if (!consume_two_digits(text, 23, hour) || !consume_prefix(text, ":") || !consume_two_digits(text, 59, minute))
    return false;
  minute_of_day = hour * 60 + minute;
  return true;
}

bool consume_utc_offset(std::string_view& text, int& minutes_east) {
  if (consume_prefix(text, "z")) return true;
  const bool is_west = consume_prefix(text, "-");
  if ((!is_west && !consume_prefix(text, "+")) || !consume_hour_minute(text, minutes_east)) return false;
  if (is_west) minutes_east = -minutes_east;
  return true;
}

/// Returns true if every dot-separated label is non-empty and satisfies `predicate`.
template <class Check>
bool all_labels_match(std::string_view text, Check predicate) {
  for (;;) {
    const std::size_t dot = text.find('.');
    if (dot == 0 || text.empty() || !predicate(text.substr(0, dot))) return false;
    if (dot == npos) return true;
    text.remove_prefix(dot + 1);
  }
}

bool is_ip_address(std::string_view text, int family) {
  char terminated[INET6_ADDRSTRLEN] = {};
  in6_addr address{};
  if (text.size() >= sizeof terminated || text.contains('\0')) return false;
  text.copy(terminated, text.size());
  return inet_pton(family, terminated, &address) == 1;
}

/// Removes the enclosing `open` and `close`. Returns false, with `text` unchanged, unless both are present.
bool strip_delimiters(std::string_view& text, char open, char close) {
  if (text.size() < 2 || text.front() != open || text.back() != close) return false;
  text = text.substr(1, text.size() - 2);
  return true;
}

/// Rejects a name whose last label is all digits, because it would parse as an IP address.
bool is_domain(std::string_view text) {
  return is_hostname(text) && !std::ranges::all_of(text.substr(text.rfind('.') + 1), is_digit);
}

bool is_local_part(std::string_view text) {
  if (!strip_delimiters(text, '"', '"')) {
    return all_labels_match(text, [](std::string_view atom) {
      return std::ranges::all_of(atom, [](char c) { return is_alphanumeric_or(c, "!#$%&'*+-/=?^_`{|}~"); });
    });
  }
  bool escaped = false;
  for (const char c : text) {
    if (c < ' ' || c > '~' || (c == '"' && !escaped)) return false;
    escaped = !escaped && c == '\\';
  }
  return !escaped;
}

bool is_authority(std::string_view text) {
  if (const std::size_t colon = text.rfind(':'); colon != npos && !text.ends_with(']')) {
    const char* const end = text.data() + text.size();
    std::uint16_t port = 0;
    const auto parse_result = std::from_chars(text.data() + colon + 1, end, port);
    if (parse_result.ec != std::errc{} || parse_result.ptr != end) return false;
    text = text.substr(0, colon);
  }
  return strip_delimiters(text, '[', ']') ? is_ipv6(text) : is_domain(text) || is_ipv4(text);
}

/// Validates the path, query and fragment. Visible non-ASCII characters may be unescaped, as browsers display them.
bool is_resource(std::string_view text) {
  while (!text.empty()) {
    const std::string_view previous = text;
    const char32_t code_point = take_code_point(text);
    if (code_point >= 0x80) {
      if (is_blank(previous.substr(0, previous.size() - text.size()))) return false;
    } else if (code_point == '%') {
      if (text.size() < 2 || !is_hex_digit(text[0]) || !is_hex_digit(text[1])) return false;
    } else if (!is_alphanumeric_or(previous.front(), "/-._~?=&#:@!$'()*+,;[]")) {
      return false;
    }
  }
  return true;
}

constexpr int minutes_per_day = 24 * 60;

/// Parses an RFC 3339 `full-time` as an instant on 1970-01-01.
std::optional<Instant> parse_time(std::string_view text) {
  std::string_view fraction;
  int minute = 0;
  int second = 0;
  int offset = 0;
  if (!consume_hour_minute(text, minute) || !consume_prefix(text, ":") || !consume_two_digits(text, 60, second))
    return std::nullopt;
  if (consume_prefix(text, ".")) {
    const std::size_t digits = text.find_first_not_of("0123456789");
    if (digits == 0 || digits == npos) return std::nullopt;
    fraction = text.substr(0, text.find_last_not_of('0', digits - 1) + 1);
    text.remove_prefix(digits);
  }
  if (!consume_utc_offset(text, offset) || !text.empty()) return std::nullopt;
  if (second == 60 && (minute - offset + 1) % minutes_per_day != 0) return std::nullopt;
  return Instant{minute - offset, second, fraction};
}

}  // namespace format_parts
}  // namespace

bool is_time(std::string_view text) { return format_parts::parse_time(text).has_value(); }
bool is_datetime(std::string_view text) { return parse_datetime(text).has_value(); }

std::optional<Instant> parse_datetime(std::string_view text) {
  const std::size_t separator = text.find_first_of("Tt");
  if (separator == std::string_view::npos) return std::nullopt;
  const auto days = parse_date(text.substr(0, separator));
  auto instant = days ? format_parts::parse_time(text.substr(separator + 1)) : std::nullopt;
  if (instant) instant->minute += std::int64_t{*days} * format_parts::minutes_per_day;
  return instant;
}

Value make_instant_key(const Instant& instant, Arena& arena) {
  // The byte 0xFF, then the biased minute and the second in big-endian order, then the fraction's digits.
  constexpr std::int64_t bias = std::int64_t{0xFF80} << 40;
  const std::uint64_t header =
      static_cast<std::uint64_t>(instant.minute + bias) << 8 | static_cast<unsigned>(instant.second);
  const std::size_t size = sizeof header + instant.fraction.size();
  char* const key = arena.allocate_array<char>(size);
  for (std::size_t index = 0; index < sizeof header; ++index)
    key[index] = static_cast<char>(header >> (56 - 8 * index));
  std::ranges::copy(instant.fraction, key + sizeof header);
  return Value::string({key, size});
}

bool is_uuid(std::string_view text) {
  constexpr std::string_view layout = "xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx";
  return std::ranges::equal(text, layout, [](char c, char placeholder) {
    return placeholder == 'x' ? format_parts::is_hex_digit(c) : c == placeholder;
  });
}

bool is_hostname(std::string_view text) {
  return text.size() <= 253 && format_parts::all_labels_match(text, [](std::string_view label) {
           return label.size() <= 63 && label.front() != '-' && label.back() != '-' &&
                  std::ranges::all_of(label, [](char c) { return format_parts::is_alphanumeric(c) || c == '-'; });
         });
}

bool is_ipv4(std::string_view text) { return format_parts::is_ip_address(text, AF_INET); }
bool is_ipv6(std::string_view text) { return format_parts::is_ip_address(text, AF_INET6); }

bool is_email(std::string_view text) {
  using namespace format_parts;
  const std::size_t at_sign_offset = text.rfind('@');
  if (text.size() > 254 || at_sign_offset > 64 || !is_local_part(text.substr(0, at_sign_offset))) return false;
  std::string_view domain = text.substr(at_sign_offset + 1);
  if (strip_delimiters(domain, '[', ']')) return consume_prefix(domain, "ipv6:") ? is_ipv6(domain) : is_ipv4(domain);
  return domain.contains('.') && is_domain(domain);
}

bool is_url(std::string_view text) {
  using namespace format_parts;
  if (!consume_prefix(text, "https://") && !consume_prefix(text, "http://")) return false;
  const std::size_t resource = std::min(text.find_first_of("/?#"), text.size());
  return is_authority(text.substr(0, resource)) && is_resource(text.substr(resource));
}

}  // namespace gatelang::runtime
