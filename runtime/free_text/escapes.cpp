#include "free_text/escapes.hpp"

#include <algorithm>
#include <charconv>
#include <utility>

#include "free_text/byte_search.hpp"
#include "memory/arena.hpp"
#include "text/utf8.hpp"

namespace gatelang::runtime {
namespace {

/// `size` is 0 if there is no escape.
struct DecodedEscape {
  std::size_t size = 0;
  char32_t code_point = 0;
};

constexpr std::pair<std::string_view, char> named_references[] = {
    {"&amp;", '&'},      {"&colon;", ':'}, {"&sol;", '/'},   {"&period;", '.'}, {"&commat;", '@'}, {"&lowbar;", '_'},
    {"&UnderBar;", '_'}, {"&plus;", '+'},  {"&quest;", '?'}, {"&equals;", '='}, {"&num;", '#'},    {"&nbsp;", ' '},
};

bool is_zero_width(char32_t code_point) {
  return code_point == 0xAD || (code_point >= 0x200B && code_point <= 0x200D) || code_point == 0x2060 ||
         code_point == 0xFEFF;
}

/// Parses `digit_count` digits at `offset`, as an escape that ends `suffix_size` bytes after them.
DecodedEscape parse_code_point(std::string_view text, std::size_t offset, std::size_t digit_count, int base,
                               std::size_t suffix_size = 0) {
  if (digit_count == 0 || offset + digit_count > text.size()) return {};
  std::uint32_t value = 0;
  const char* end = text.data() + offset + digit_count;
  if (std::from_chars(text.data() + offset, end, value, base).ptr != end) return {};
  if (value == 0 || value > 0x10FFFF || (value >= 0xD800 && value <= 0xDFFF)) return {};
  return {offset + digit_count + suffix_size, value};
}

DecodedEscape parse_character_reference(std::string_view text) {
  for (const auto& [name, character] : named_references) {
    if (text.starts_with(name)) return {name.size(), static_cast<char32_t>(character)};
  }
  if (!text.starts_with("&#")) return {};
  const bool is_hexadecimal = ascii::to_lower(ascii::get_byte(text, 2)) == 'x';
  const std::size_t first = is_hexadecimal ? 3 : 2;
  const std::size_t end = skip_forward(text, first, ascii::is_hex_digit);
  if (ascii::get_byte(text, end) != ';') return {};
  return parse_code_point(text, first, end - first, is_hexadecimal ? 16 : 10, 1);
}

DecodedEscape parse_escape(std::string_view text, EscapeSyntax syntax) {
  if (text[0] == '&') return parse_character_reference(text);
  const char next = ascii::get_byte(text, 1);
  if (text[0] == '\\' && syntax != EscapeSyntax::html && is_ascii_punctuation(next))
    return {2, static_cast<char32_t>(next)};
  if (syntax != EscapeSyntax::any) return {};
  if (text[0] == '%') {
    const DecodedEscape escape = parse_code_point(text, 1, 2, 16);
    return escape.code_point < 128 ? escape : DecodedEscape();
  }
  if (text[0] == '\\') {
    if (next == 'u') return parse_code_point(text, 2, 4, 16);
    const std::size_t index = std::string_view("nrtbf").find(next);
    return index == std::string_view::npos ? DecodedEscape() : DecodedEscape{2, U"\n\r\t\b\f"[index]};
  }
  std::string_view rest = text;
  const char32_t code_point = take_code_point(rest);
  const bool is_no_break_space = code_point == 0xA0 || code_point == 0x202F;
  if (is_no_break_space || code_point == 0x2011) return {text.size() - rest.size(), is_no_break_space ? U' ' : U'-'};
  return is_zero_width(code_point) ? DecodedEscape{text.size() - rest.size(), code_point} : DecodedEscape();
}

}  // namespace

std::optional<DecodedText> DecodedText::decode(std::string_view source, EscapeSyntax syntax) {
  DecodedText decoded;
  std::size_t copied_size = 0;
  for (std::size_t offset = 0;
       (offset = find_any_byte<'&', '\\', '%', '\xC2', '\xE2', '\xEF'>(source, offset)) < source.size();) {
    const DecodedEscape escape = parse_escape(source.substr(offset), syntax);
    if (escape.size == 0) {
      ++offset;
      continue;
    }
    decoded.buffer_.append(source, copied_size, offset - copied_size);
    if (syntax != EscapeSyntax::any || !is_zero_width(escape.code_point))
      append_utf8(decoded.buffer_, escape.code_point);
    copied_size = offset += escape.size;
    decoded.anchors_.push_back({decoded.buffer_.size(), offset});
  }
  if (decoded.anchors_.empty()) return std::nullopt;
  decoded.size_ = decoded.buffer_.append(source, copied_size).size();
  decoded.buffer_.append(Arena::padding, '\0');
  return decoded;
}

std::size_t DecodedText::map_offset(std::size_t offset) const {
  const auto next = std::ranges::upper_bound(anchors_, offset, {}, &Anchor::decoded_offset);
  return next == anchors_.begin() ? offset : next[-1].source_offset + (offset - next[-1].decoded_offset);
}

}  // namespace gatelang::runtime
