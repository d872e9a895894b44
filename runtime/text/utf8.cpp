#include "text/utf8.hpp"

#include <fmt/format.h>
#include <utf8proc.h>

#include <algorithm>
#include <boost/locale/utf.hpp>
#include <cstdint>
#include <iterator>

#include "text/padded_string.hpp"

namespace gatelang::runtime {
namespace {

using Utf8 = boost::locale::utf::utf_traits<char>;

constexpr bool is_in_range(char32_t code_point, char32_t first, char32_t last) {
  return code_point - first <= last - first;
}
constexpr bool is_control(char32_t c) { return c < 0x20 || is_in_range(c, 0x7F, 0x9F); }

/// Unicode's Default_Ignorable_Code_Point, and the empty Braille cell. utf8proc omits the reserved code points.
bool is_invisible(char32_t c) {
  const bool is_reserved = c == 0x2065 || is_in_range(c, 0xFFF0, 0xFFF8) || is_in_range(c, 0xE0000, 0xE0FFF);
  return is_reserved || c == 0x2800 || utf8proc_get_property(c)->ignorable;
}

/// Control characters, line separators and bidirectional controls.
constexpr bool is_line_control(char32_t c) {
  return is_control(c) || c == 0x61C || is_in_range(c, 0x200E, 0x200F) || is_in_range(c, 0x2028, 0x202E) ||
         is_in_range(c, 0x2066, 0x2069);
}

void append_escaped(std::string& out, char32_t code_point) {
  switch (code_point) {
    case '\n': out += "\\n"; return;
    case '\r': out += "\\r"; return;
    case '\t': out += "\\t"; return;
    default:
      if (!is_line_control(code_point)) return append_utf8(out, code_point);
      out += fmt::format("\\u{:04x}", static_cast<std::uint32_t>(code_point));
  }
}

/// `first_letter` is the first ASCII letter that `map_case` changes.
std::string change_case(std::string_view text, char first_letter, utf8proc_int32_t (*map_case)(utf8proc_int32_t)) {
  std::string result;
  result.reserve(text.size());
  while (!text.empty()) {
    const char32_t c = take_code_point(text);
    if (c < 0x80) {
      result += static_cast<char>(is_in_range(c, first_letter, first_letter + 25) ? c ^ 0x20 : c);
    } else {
      // utf8proc maps ß to U+1E9E, but Unicode's simple mapping leaves it unchanged.
      append_utf8(result, c == U'ß' ? c : static_cast<char32_t>(map_case(c)));
    }
  }
  return result;
}

const char* skip_ascii(const char* cursor, const char* end) {
  constexpr std::uint64_t high_bits = 0x8080808080808080U;
  const auto all_bits = [](const char* block) {
    return load_word(block) | load_word(block + 8) | load_word(block + 16) | load_word(block + 24);
  };
  while (end - cursor >= 32 && (all_bits(cursor) & high_bits) == 0) cursor += 32;
  for (; end - cursor >= 8; cursor += 8) {
    if (const std::uint64_t high = load_word(cursor) & high_bits) return cursor + std::countr_zero(high) / 8;
  }
  while (cursor != end && static_cast<unsigned char>(*cursor) < 0x80) ++cursor;
  return cursor;
}

}  // namespace

std::size_t find_invalid_utf8(std::string_view text) {
  const char* const end = text.data() + text.size();
  for (const char* cursor = skip_ascii(text.data(), end); cursor != end; cursor = skip_ascii(cursor, end)) {
    do {
      const char* const start = cursor;
      if (Utf8::decode(cursor, end) > 0x10FFFF) return static_cast<std::size_t>(start - text.data());
    } while (cursor != end && static_cast<unsigned char>(*cursor) >= 0x80);
  }
  return std::string_view::npos;
}

void append_utf8(std::string& out, char32_t code_point) { Utf8::encode(code_point, std::back_inserter(out)); }

char32_t take_code_point(std::string_view& text) {
  const char* cursor = text.data();
  const char32_t code_point = Utf8::decode(cursor, cursor + text.size());
  text.remove_prefix(static_cast<std::size_t>(cursor - text.data()));
  return code_point;
}

std::u32string decode_code_points(std::string_view text) {
  std::u32string code_points;
  while (!text.empty()) code_points += take_code_point(text);
  return code_points;
}

std::size_t count_code_points(std::string_view text) {
  std::size_t continuations = 0;
  std::size_t offset = 0;
  for (; offset + 8 <= text.size(); offset += 8) {
    const std::uint64_t word = load_word(text.data() + offset);
    // One bit for each byte of the form 10xxxxxx. The multiplication sums them in the top byte.
    continuations += (((word >> 7) & ~(word >> 6) & 0x0101010101010101U) * 0x0101010101010101U) >> 56;
  }
  for (; offset < text.size(); ++offset) continuations += is_continuation_byte(text[offset]) ? 1 : 0;
  return text.size() - continuations;
}

std::size_t compute_display_width(std::string_view text) {
  std::size_t width = 0;
  while (!text.empty()) {
    const char32_t c = take_code_point(text);
    width += is_in_range(c, ' ', '~') ? 1 : static_cast<std::size_t>(utf8proc_charwidth(c));
  }
  return width;
}

bool is_white_space(char32_t c) {
  if (c < 0x80) return c == ' ' || is_in_range(c, '\t', '\r');
  const utf8proc_category_t category = utf8proc_category(c);
  return (category >= UTF8PROC_CATEGORY_ZS && category <= UTF8PROC_CATEGORY_ZP) || c == 0x85 || c == 0xFEFF;
}

bool is_invisible_text(std::string_view text) {
  while (!text.empty()) {
    const char32_t code_point = take_code_point(text);
    if (!is_white_space(code_point) && !is_control(code_point) && !is_invisible(code_point)) return false;
  }
  return true;
}

std::string to_lower(std::string_view text) { return change_case(text, 'A', utf8proc_tolower); }
std::string to_upper(std::string_view text) { return change_case(text, 'a', utf8proc_toupper); }

std::string escape_for_display(std::string_view text, std::size_t max_length) {
  std::string line;
  line.reserve(std::min(text.size(), max_length));
  for (std::size_t length = 0; !text.empty(); ++length) {
    if (length == max_length) return line + "…";
    std::string_view rest = text;
    const char32_t code_point = take_code_point(rest);
    if (code_point > 0x10FFFF) {
      line += fmt::format("\\x{:02x}", static_cast<unsigned char>(text.front()));
      text.remove_prefix(1);
    } else {
      append_escaped(line, code_point);
      text = rest;
    }
  }
  return line;
}

}  // namespace gatelang::runtime
