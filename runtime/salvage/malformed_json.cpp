#include "salvage/malformed_json.hpp"

#include <algorithm>

#include "json/syntax_errors.hpp"
#include "salvage/candidates.hpp"
#include "salvage/markup.hpp"
#include "text/ascii.hpp"

namespace gatelang::runtime {
namespace {

constexpr std::string_view string_prefixes[] = {"\"", "'", "“", "”", "‘", "\\\""};
constexpr std::string_view filler_prefixes[] = {"//", "/*", "# ", "...", "…", "\\n"};
constexpr std::string_view literal_names[] = {"true", "false", "null", "True", "False", "None", "NaN"};
/// The prefixes of quoted values in a template or a schema.
constexpr std::string_view placeholder_prefixes[] = {"<",        "...",       "…",        "string\"", "integer\"",
                                                     "number\"", "boolean\"", "object\"", "array\""};

std::string_view skip_opening_brackets(std::string_view text) {
  return ascii::drop_while(text, [](char byte) { return byte == '{' || byte == '[' || ascii::is_space(byte); });
}

bool starts_with_number(std::string_view text) {
  return ascii::is_digit(ascii::get_byte(text, text.starts_with('-') ? 1 : 0));
}

bool starts_with_data(std::string_view text) {
  if (text.starts_with('"') || text.starts_with('\''))
    return !ascii::starts_with_any(text.substr(1), placeholder_prefixes);
  return starts_with_number(text) || ascii::starts_with_any(text, string_prefixes) ||
         ascii::starts_with_any(text, literal_names);
}

bool starts_with_bare_key(std::string_view text) {
  const std::string_view rest = ascii::drop_while(text, ascii::is_word_byte);
  return rest.size() < text.size() && ascii::is_one_of(ascii::get_byte(ascii::trim_start(rest), 0), ":=");
}

bool starts_with_quoted_key(std::string_view text) {
  if (!text.starts_with('"')) return false;
  const std::size_t end = find_string_end(text, 0);
  return end != text.npos && ascii::trim_start(text.substr(end)).starts_with(':');
}

/// Matches a quoted key and a colon that start a line or follow `,` or `{`. In a sentence they are only a label.
bool ends_with_quoted_key(std::string_view text) {
  text = ascii::trim_end(text);
  if (!text.ends_with(':')) return false;
  text = ascii::trim_end(text.substr(0, text.size() - 1));
  if (text.size() < 2 || !text.ends_with('"')) return false;
  const std::size_t quote = text.rfind('"', text.size() - 2);
  if (quote == text.npos) return false;
  const std::size_t last = text.substr(0, quote).find_last_not_of(" \t");
  return last == text.npos || ascii::is_one_of(text[last], ",{\n");
}

/// Finds the closing bracket of malformed JSON. Its quotes may be unbalanced, so a quote opens a string only where a
/// key or a value could start, and closes it only where one could end.
MalformedSpan match_brackets(std::string_view text, std::size_t start, std::size_t error_offset) {
  std::size_t depth = 0;
  char quote = 0;
  char last = 0;
  for (std::size_t offset = start; offset < text.size(); ++offset) {
    const char byte = text[offset];
    // A draft may be abandoned in reasoning that the prompt opened.
    if (offset >= error_offset && (quote == 0 || text[offset - 1] == '\n') && is_reasoning_end(text, offset))
      return {true, false, offset};
    if (quote != 0) {
      if (byte == '\\') ++offset;
      if (byte == quote && ascii::is_one_of(ascii::get_byte(ascii::trim_start(text.substr(offset + 1)), 0), ",:]}/"))
        quote = 0;
    } else if ((byte == '"' || byte == '\'') && ascii::is_one_of(last, "{[,:")) {
      quote = byte;
    } else if (byte == '{' || byte == '[') {
      ++depth;
    } else if (byte == '}' || byte == ']') {
      if (--depth == 0) return {true, true, offset + 1};
    } else if (byte == ')' && depth == 1 && text[start] == '[' && starts_with_number(text.substr(start + 1))) {
      return {false, true, offset + 1};  // An interval, such as [0, 5).
    }
    if (!ascii::is_space(byte)) last = byte;
  }
  return {true, false, text.size()};
}

bool ends_with_expected_key(std::string_view text, const ExpectedShape& shape) {
  while (!text.empty() && (ascii::is_space(text.back()) || ascii::is_one_of(text.back(), "\"'\\")))
    text.remove_suffix(1);
  if (text.ends_with("”") || text.ends_with("’")) text.remove_suffix(std::string_view("”").size());
  // The key as written starts after the last quote or punctuation mark.
  const std::string_view last_key = ascii::trim_start(text.substr(text.find_last_of("\"'{[,:\n") + 1));
  return is_expected_key(shape, last_key) || std::ranges::any_of(shape.keys, [&](Value key) {
           if (key.size() > text.size()) return false;
           const std::size_t start = text.size() - key.size();
           return ascii::equals_ignoring_case(text.substr(start), key.text()) &&
                  !ascii::is_word_byte(ascii::get_byte(text, start - 1));
         });
}

}  // namespace

MalformedSpan scan_malformed_span(std::string_view text, std::size_t start, std::size_t error_offset) {
  const std::string_view inside = skip_opening_brackets(text.substr(start));
  const std::size_t first = text.size() - inside.size();
  const bool in_object = text.substr(start, first - start).contains('{');
  const bool is_json = ascii::starts_with_any(inside, string_prefixes) ||
                       ascii::starts_with_any(inside, filler_prefixes) || (in_object && starts_with_bare_key(inside)) ||
                       text.substr(start, error_offset - start).find_first_of(",{", 1) != text.npos;
  return is_json ? match_brackets(text, start, error_offset) : MalformedSpan{.end = std::max(first, error_offset)};
}

bool resembles_output(std::string_view malformed, const ExpectedShape& shape) {
  const bool is_list = malformed.starts_with('[') && (shape.kinds & make_kind_mask(Kind::list)) != 0;
  if (is_list && shape.keys.empty() && starts_with_data(skip_opening_brackets(malformed))) return true;
  bool has_key = shape.keys.empty() && (shape.kinds & make_kind_mask(Kind::object)) != 0;
  bool has_data = false;
  for (std::size_t colon = malformed.find(':'); colon != malformed.npos; colon = malformed.find(':', colon + 1)) {
    has_key = has_key || ends_with_expected_key(malformed.substr(0, colon), shape);
    const std::string_view value =
        ascii::drop_while(malformed.substr(colon + 1), [](char byte) { return byte == '[' || ascii::is_space(byte); });
    has_data = has_data || starts_with_data(value);
  }
  return has_key && has_data;
}

bool is_truncated_at(std::string_view text, std::size_t error_offset) {
  // The parser points at the start of a truncated literal.
  const std::string_view prefix = ascii::take_while(text.substr(error_offset), ascii::is_letter);
  const bool is_truncated_literal =
      std::ranges::any_of(literal_names, [&](auto whole) { return whole.starts_with(prefix); });
  const std::string_view rest =
      ascii::trim_start(text.substr(error_offset + (is_truncated_literal ? prefix.size() : 0)));
  return rest.empty() ||
         ascii::starts_with_any(rest, std::initializer_list<std::string_view>{"```", "~~~", "<|", "</"});
}

bool is_part_of_larger_value(std::string_view text, std::size_t start, std::size_t end) {
  if (ends_with_quoted_key(text.substr(0, start))) return true;
  std::string_view rest = ascii::trim_start(text.substr(end));
  if (rest.starts_with('}') || rest.starts_with(']')) return true;
  const bool has_comma = rest.starts_with(',');
  if (has_comma) rest = ascii::trim_start(rest.substr(1));
  const bool has_key = starts_with_quoted_key(rest);
  if (has_comma && (rest.empty() || has_key || rest.starts_with('}') || rest.starts_with(']'))) return true;
  if (has_comma && text[start] == '[' && ascii::is_one_of(ascii::get_byte(rest, 0), "{\"")) return true;
  if (!ascii::is_one_of(text[start], "{[") || !(has_comma || has_key)) return false;
  // More members or elements, and then an unmatched closing bracket.
  const std::string_view pair = text[start] == '{' ? "{}" : "[]";
  return ascii::get_byte(rest, rest.find_first_of(pair)) == pair.back();
}

}  // namespace gatelang::runtime
