#pragma once

// Locale-independent ASCII helpers. The text may be any bytes.

#include <algorithm>
#include <cstddef>
#include <string_view>

namespace gatelang::runtime::ascii {

constexpr bool is_space(char byte) { return byte == ' ' || byte == '\n' || byte == '\r' || byte == '\t'; }
constexpr bool is_digit(char byte) { return byte >= '0' && byte <= '9'; }
constexpr char to_lower(char byte) { return byte >= 'A' && byte <= 'Z' ? static_cast<char>(byte + ('a' - 'A')) : byte; }
constexpr bool is_letter(char byte) { return to_lower(byte) >= 'a' && to_lower(byte) <= 'z'; }
constexpr bool is_alphanumeric(char byte) { return is_letter(byte) || is_digit(byte); }
constexpr bool is_hex_digit(char byte) { return is_digit(byte) || (to_lower(byte) >= 'a' && to_lower(byte) <= 'f'); }
constexpr bool is_word_byte(char byte) { return is_alphanumeric(byte) || byte == '_'; }
constexpr bool is_one_of(char byte, std::string_view bytes) {
  return std::find(bytes.begin(), bytes.end(), byte) != bytes.end();
}

/// Returns 0 past the end.
constexpr char get_byte(std::string_view text, std::size_t offset) {
  return offset < text.size() ? text[offset] : '\0';
}

constexpr bool equals_ignoring_case(std::string_view left, std::string_view right) {
  return std::ranges::equal(left, right, {}, to_lower, to_lower);
}

constexpr std::string_view drop_while(std::string_view text, bool (*predicate)(char)) {
  while (!text.empty() && predicate(text.front())) text.remove_prefix(1);
  return text;
}
constexpr std::string_view take_while(std::string_view text, bool (*predicate)(char)) {
  return text.substr(0, text.size() - drop_while(text, predicate).size());
}
constexpr std::string_view trim_start(std::string_view text) { return drop_while(text, is_space); }
constexpr std::string_view trim_end(std::string_view text) {
  while (!text.empty() && is_space(text.back())) text.remove_suffix(1);
  return text;
}

template <class Prefixes>
constexpr bool starts_with_any(std::string_view text, const Prefixes& prefixes) {
  return std::ranges::any_of(prefixes, [&](std::string_view prefix) { return text.starts_with(prefix); });
}

}  // namespace gatelang::runtime::ascii
