#pragma once

// Lexical helpers and syntax error messages for JSON text.

#include <cstddef>
#include <string_view>

namespace gatelang::runtime {

inline constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
inline constexpr std::string_view json_whitespace = " \t\r\n";

inline constexpr std::string_view utf16_message = "the text is UTF-16; save it as UTF-8";

/// Returns true if `text` starts with a UTF-16 byte-order mark, or with two ASCII characters as UTF-16 code units.
/// `JsonReader` reports such text with `utf16_message` as the reason.
constexpr bool is_utf16(std::string_view text) {
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF")) return true;
  const auto is_ascii_unit = [&](std::size_t index) { return (text[index] == 0) != (text[index + 1] == 0); };
  return text.size() >= 4 && is_ascii_unit(0) && is_ascii_unit(2);
}

/// Returns the offset after the closing quote of the string that opens at `start`, or `npos`.
std::size_t find_string_end(std::string_view text, std::size_t start);

/// Describes the syntax error at `offset`. The text before `offset` must be a prefix of valid JSON.
std::string_view describe_syntax_error(std::string_view text, std::size_t offset);

}  // namespace gatelang::runtime
