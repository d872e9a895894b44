#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace gatelang::runtime {

/// Returns the offset of the first invalid UTF-8 sequence, or `npos`. Unless noted, the other functions need valid
/// UTF-8.
std::size_t find_invalid_utf8(std::string_view text);
void append_utf8(std::string& out, char32_t code_point);
/// Removes and returns the first code point. `text` must not be empty.
char32_t take_code_point(std::string_view& text);
std::u32string decode_code_points(std::string_view text);
std::size_t count_code_points(std::string_view text);
/// The number of terminal columns: 2 for a wide character, and 0 for a combining mark or a control character.
std::size_t compute_display_width(std::string_view text);
/// True for every byte of a code point except the first.
constexpr bool is_continuation_byte(char byte) { return (byte & 0xC0) == 0x80; }

/// Unicode's White_Space, and the byte-order mark.
bool is_white_space(char32_t code_point);
/// The slow path of `is_blank`.
bool is_invisible_text(std::string_view text);
/// Returns true if `text` has only white space, control characters and invisible characters.
inline bool is_blank(std::string_view text) {
  return text.empty() || ((text.front() <= ' ' || text.front() > '~') && is_invisible_text(text));
}

/// Unicode's simple case mapping: one code point to one, independent of the locale.
std::string to_lower(std::string_view text);
std::string to_upper(std::string_view text);

/// Converts any bytes to one line that is safe on a terminal or in a log. Control characters, bidirectional controls
/// and invalid UTF-8 are escaped. Text after `max_length` code points is replaced by an ellipsis.
std::string escape_for_display(std::string_view text, std::size_t max_length = std::string_view::npos);

}  // namespace gatelang::runtime
