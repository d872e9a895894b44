#include "formats/schema_formats.hpp"

#include <algorithm>
#include <string>

#include "formats/formats.hpp"
#include "regex/pattern.hpp"
#include "text/ascii.hpp"
#include "text/utf8.hpp"
#include "values/date.hpp"

namespace gatelang::runtime {
namespace {
namespace schema_format_parts {

constexpr std::size_t npos = std::string_view::npos;
constexpr std::string_view digits = "0123456789";
constexpr std::string_view hex_digits = "0123456789abcdefABCDEF";

bool contains_only(std::string_view text, std::string_view allowed) { return text.find_first_not_of(allowed) == npos; }

bool consume_prefix(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

/// Consumes and returns the first `count` bytes, or all of `text` for `npos`.
std::string_view consume_bytes(std::string_view& text, std::size_t count) {
  const std::string_view first = text.substr(0, count);
  text.remove_prefix(first.size());
  return first;
}

/// Truncates `text` at the first `separator`, and returns the text after it.
std::string_view split_off_suffix(std::string_view& text, char separator) {
  std::string_view rest = text;
  text = consume_bytes(rest, text.find(separator));
  return rest.substr(rest.empty() ? 0 : 1);
}

template <class Check>
bool all_segments_match(std::string_view text, char separator, Check predicate) {
  while (predicate(consume_bytes(text, text.find(separator)))) {
    if (text.empty()) return true;
    text.remove_prefix(1);
  }
  return false;
}

// Durations, as in appendix A of RFC 3339

/// Returns true if `text` is one or more numbers with units that are consecutive in `units`.
bool is_unit_sequence(std::string_view text, std::string_view units) {
  std::string seen_units;
  while (!text.empty()) {
    if (consume_bytes(text, text.find_first_not_of(digits)).empty() || text.empty()) return false;
    seen_units += consume_bytes(text, 1);
  }
  return !seen_units.empty() && units.contains(seen_units);
}

bool is_duration(std::string_view text) {
  if (!consume_prefix(text, "P")) return false;
  if (!text.contains('T')) return is_unit_sequence(text, "YMD") || is_unit_sequence(text, "W");
  const std::string_view time = split_off_suffix(text, 'T');
  return (text.empty() || is_unit_sequence(text, "YMD")) && is_unit_sequence(time, "HMS");
}

// URIs and IRIs, as in RFC 3986 and RFC 3987

enum class AllowedCodePoints { ascii, international, with_private_use };

bool is_allowed_non_ascii(char32_t code_point, AllowedCodePoints allowed) {
  if (allowed == AllowedCodePoints::ascii || code_point < 0xA0 || (code_point & 0xFFFE) == 0xFFFE) return false;
  if ((code_point >= 0xFDD0 && code_point <= 0xFDEF) || (code_point >= 0xFFF0 && code_point <= 0xFFFF)) return false;
  const bool is_private = (code_point >= 0xE000 && code_point <= 0xF8FF) || code_point >= 0xF0000;
  return !is_private || allowed == AllowedCodePoints::with_private_use;
}

/// Returns true if `text` has only letters, digits, percent escapes and `delimiters`.
bool is_percent_encoded(std::string_view text, std::string_view delimiters, AllowedCodePoints allowed) {
  while (!text.empty()) {
    const char first = text.front();
    const char32_t code_point = take_code_point(text);
    const bool is_allowed = code_point >= 0x80  ? is_allowed_non_ascii(code_point, allowed)
                            : code_point == '%' ? text.size() >= 2 && contains_only(text.substr(0, 2), hex_digits)
                                                : ascii::is_alphanumeric(first) || delimiters.contains(first);
    if (!is_allowed) return false;
  }
  return true;
}

// Each set of delimiters is a subset of the previous one.
constexpr std::string_view query_delimiters = "?/@:-._~!$&'()*+,;=";
constexpr std::string_view path_delimiters = query_delimiters.substr(1);
constexpr std::string_view user_delimiters = query_delimiters.substr(3);
constexpr std::string_view host_delimiters = query_delimiters.substr(4);

bool is_ip_literal(std::string_view text) {
  if (!consume_prefix(text, "v") && !consume_prefix(text, "V")) return is_ipv6(text);
  const std::string_view address = split_off_suffix(text, '.');
  return !text.empty() && contains_only(text, hex_digits) && !address.empty() && !address.contains('%') &&
         is_percent_encoded(address, user_delimiters, AllowedCodePoints::ascii);
}

bool is_authority(std::string_view text, AllowedCodePoints allowed) {
  if (text.contains('@')) {
    const std::string_view host = split_off_suffix(text, '@');
    if (!is_percent_encoded(text, user_delimiters, allowed)) return false;
    text = host;
  }
  const bool has_host = consume_prefix(text, "[")
                            ? is_ip_literal(consume_bytes(text, text.find(']'))) && consume_prefix(text, "]")
                            : is_percent_encoded(consume_bytes(text, text.find(':')), host_delimiters, allowed);
  return has_host && (text.empty() || (consume_prefix(text, ":") && contains_only(text, digits)));
}

bool is_scheme(std::string_view text) {
  return !text.empty() && ascii::is_letter(text.front()) && !text.contains('%') &&
         is_percent_encoded(text, "+-.", AllowedCodePoints::ascii);
}

template <AllowedCodePoints allowed, bool needs_scheme>
bool is_uri_reference(std::string_view text) {
  const std::string_view fragment = split_off_suffix(text, '#');
  const std::string_view query = split_off_suffix(text, '?');
  if (!is_percent_encoded(fragment, query_delimiters, allowed)) return false;
  if (!is_percent_encoded(query, query_delimiters,
                          allowed == AllowedCodePoints::ascii ? allowed : AllowedCodePoints::with_private_use))
    return false;
  if (text.find(':') < text.find('/')) {
    const std::string_view rest = split_off_suffix(text, ':');
    if (!is_scheme(text)) return false;
    text = rest;
  } else if (needs_scheme) {
    return false;
  }
  if (consume_prefix(text, "//") && !is_authority(consume_bytes(text, text.find('/')), allowed)) return false;
  return is_percent_encoded(text, path_delimiters, allowed);
}

// URI templates, as in RFC 6570

bool is_template_variable(std::string_view text) {
  if (text.contains(':')) {
    const std::string_view length = split_off_suffix(text, ':');
    if (length.empty() || length.size() > 4 || length.front() == '0' || !contains_only(length, digits)) return false;
  } else if (text.ends_with('*')) {
    text.remove_suffix(1);
  }
  return all_segments_match(text, '.', [](std::string_view name) {
    return !name.empty() && is_percent_encoded(name, "_", AllowedCodePoints::ascii);
  });
}

bool is_uri_template(std::string_view text) {
  while (is_percent_encoded(consume_bytes(text, text.find('{')), "!#$&'()*+,-./:;=?@[]_~",
                            AllowedCodePoints::with_private_use)) {
    if (!consume_prefix(text, "{")) return true;
    if (contains_only(text.substr(0, 1), "+#./;?&=,!@|")) consume_bytes(text, 1);
    if (!all_segments_match(consume_bytes(text, text.find('}')), ',', is_template_variable) ||
        !consume_prefix(text, "}"))
      return false;
  }
  return false;
}

// JSON pointers

bool is_json_pointer(std::string_view text) {
  for (std::size_t offset = text.find('~'); offset != npos; offset = text.find('~', offset + 1)) {
    if (text.substr(offset, 2) != "~0" && text.substr(offset, 2) != "~1") return false;
  }
  return text.empty() || text.front() == '/';
}

bool is_relative_json_pointer(std::string_view text) {
  const std::string_view levels = consume_bytes(text, text.find_first_not_of(digits));
  return !levels.empty() && (levels == "0" || levels.front() != '0') && (text == "#" || is_json_pointer(text));
}

// Internationalized names. Their structure is validated, but not against the IDNA tables.

/// Replaces each visible non-ASCII code point with an ASCII letter, and each full-width dot with `.`.
std::string to_ascii_skeleton(std::string_view text) {
  std::string skeleton;
  while (!text.empty()) {
    const std::string_view previous = text;
    const char32_t code_point = take_code_point(text);
    const bool is_dot = code_point == 0x3002 || code_point == 0xFF0E || code_point == 0xFF61;
    const bool is_joiner = code_point == 0x200C || code_point == 0x200D;
    const bool is_hidden = !is_joiner && is_blank(previous.substr(0, previous.size() - text.size()));
    skeleton += code_point < 0x80 ? previous.front() : is_dot ? '.' : is_hidden ? ' ' : 'a';
  }
  return skeleton;
}

/// Unlike the language's `email`, JSON Schema's does not require a dot in the domain.
bool is_mailbox(std::string_view text) { return is_email(text) || is_email(std::string(text) + ".x"); }

constexpr SchemaFormat format_table[] = {
    {"date", [](std::string_view text) { return parse_date(text).has_value(); }},
    {"date-time", is_datetime},
    {"time", is_time},
    {"duration", is_duration},
    {"email", is_mailbox},
    {"idn-email", [](std::string_view text) { return is_mailbox(to_ascii_skeleton(text)); }},
    {"hostname", is_hostname},
    {"idn-hostname", [](std::string_view text) { return is_hostname(to_ascii_skeleton(text)); }},
    {"ipv4", is_ipv4},
    {"ipv6", is_ipv6},
    {"uri", is_uri_reference<AllowedCodePoints::ascii, true>},
    {"uri-reference", is_uri_reference<AllowedCodePoints::ascii, false>},
    {"iri", is_uri_reference<AllowedCodePoints::international, true>},
    {"iri-reference", is_uri_reference<AllowedCodePoints::international, false>},
    {"uri-template", is_uri_template},
    {"uuid", is_uuid},
    {"json-pointer", is_json_pointer},
    {"relative-json-pointer", is_relative_json_pointer},
    {"regex", Pattern::is_strictly_valid},
};

}  // namespace schema_format_parts
}  // namespace

std::span<const SchemaFormat> get_schema_formats() { return schema_format_parts::format_table; }

}  // namespace gatelang::runtime
