#include "syntax/source_writer.hpp"

#include <fmt/format.h>

#include <algorithm>

#include <fmt/ranges.h>
#include <ranges>
#include <vector>
#include "json/writer.hpp"
#include "regex/ast.hpp"
#include "text/ascii.hpp"
#include "text/utf8.hpp"

namespace gatelang::lang {
namespace {

namespace ascii = runtime::ascii;

constexpr std::size_t line_width = 110;
constexpr std::size_t max_generated_name_length = 48;

bool is_upper_case(char byte) { return ascii::to_lower(byte) != byte; }

/// Joins `words` with spaces and wraps them at `line_width`. Each line starts with `prefix`.
std::string wrap_words(std::string_view prefix, const std::vector<std::string>& words) {
  std::string out(prefix);
  std::size_t line_start = 0;
  for (const std::string& word : words) {
    const std::size_t column = out.size() - line_start;
    if (column > prefix.size() && column + word.size() >= line_width) {
      line_start = out.size() + 1;
      out += fmt::format("\n{}", prefix);
    }
    out += ' ' + word;
  }
  return out + '\n';
}

}  // namespace

bool is_identifier(std::string_view text) {
  return !text.empty() && !ascii::is_digit(text.front()) && std::ranges::all_of(text, ascii::is_word_byte);
}

bool is_variable_name(std::string_view text) {
  return is_identifier(text) && text != "true" && text != "false" && text != "null";
}

std::string format_string_literal(std::string_view text) {
  std::string json;
  runtime::write_json_string(json, text);
  std::string out;
  for (std::size_t index = 0; index < json.size(); ++index) {
    if (json.compare(index, 2, "${") == 0) out += '\\';
    out += json[index];
  }
  return out;
}

std::string format_raw_string_literal(std::string_view text) {
  const auto is_displayable = [](auto&& range) {
    const std::string_view line(range.begin(), range.end());
    return runtime::escape_for_display(line) == line && !line.ends_with(' ');
  };
  const bool can_be_raw = text.find_first_of("`\r") == std::string_view::npos && !text.contains("${") &&
                          std::ranges::all_of(std::views::split(text, '\n'), is_displayable);
  return can_be_raw ? fmt::format("`{}`", text) : format_string_literal(text);
}

std::string format_name_or_string(std::string_view text) {
  return is_variable_name(text) ? std::string(text) : format_string_literal(text);
}

std::string format_literal(runtime::Value value) {
  if (value.is(runtime::Kind::string)) return format_string_literal(value.text());
  std::string out;
  runtime::write_json(out, value);
  return out;
}

std::string format_pattern_literal(const runtime::Pattern& pattern) {
  std::string out;
  bool is_escaped = false;
  for (std::string_view rest = pattern.source(); !rest.empty();) {
    const char32_t character = runtime::take_code_point(rest);
    std::string encoded;
    runtime::append_utf8(encoded, character);
    if (character <= 0xFFFF && character != '\\' && runtime::escape_for_display(encoded) != encoded) {
      encoded = fmt::format("u{:04X}", static_cast<std::uint32_t>(character));
    }
    if (!is_escaped && (character == '/' || (encoded.size() > 1 && encoded.front() == 'u'))) out += '\\';
    out += encoded;
    is_escaped = !is_escaped && character == '\\';
  }
  // The flag `u` makes `\A` and `\Z` anchors, and selects the same case folding as in the schema.
  return fmt::format("/{}/{}", out.empty() ? "(?:)" : out, pattern.ast().has_unportable_syntax ? "u" : "");
}

std::string make_type_name(std::string_view text) {
  std::string name;
  bool starts_word = true;
  for (const char character : text) {
    if (starts_word && name.size() >= max_generated_name_length) break;
    const bool is_letter = ascii::is_letter(character);
    const bool is_copied = is_letter || (ascii::is_digit(character) && !name.empty());
    if (is_copied)
      name += starts_word && is_letter ? static_cast<char>(ascii::to_lower(character) - 'a' + 'A') : character;
    starts_word = !is_copied;
  }
  return name.substr(0, 2 * max_generated_name_length);
}

std::string make_guard_name(std::string_view text) {
  std::string name;
  char previous = 'A';
  for (const char character : make_type_name(text)) {
    if (is_upper_case(character) && !is_upper_case(previous)) name += '_';
    name += previous = character;
  }
  return runtime::to_lower(name);
}

std::string to_singular(std::string_view name) {
  if (name.size() > 4 && name.ends_with("ies")) return fmt::format("{}y", name.substr(0, name.size() - 3));
  if (name.ends_with("sses") || name.ends_with("ches") || name.ends_with("xes")) {
    name.remove_suffix(2);
  } else if (name.size() > 2 && name.ends_with('s') && !ascii::is_one_of(name[name.size() - 2], "sui")) {
    name.remove_suffix(1);
  }
  return std::string(name);
}

std::string format_comment_lines(std::string_view marker, std::string_view text) {
  std::string out;
  std::vector<std::string> words;
  for (std::size_t start = 0; start < text.size();) {
    const std::size_t end = std::min(text.find_first_of(" \t\r\n", start), text.size());
    if (end > start) words.push_back(runtime::escape_for_display(text.substr(start, end - start)));
    start = end + 1;
    if (words.empty() || (start < text.size() && text[end] != '\n')) continue;
    out += wrap_words(marker, words);
    words.clear();
  }
  return out;
}

std::string format_set_body(std::span<const runtime::Value> members) {
  std::vector<std::string> words;
  for (const runtime::Value member : members) {
    words.push_back(member.is(runtime::Kind::string) ? format_name_or_string(member.text()) : format_literal(member));
  }
  const std::string line = fmt::format("{}", fmt::join(words, ", "));
  if (line.size() <= line_width - 30) return fmt::format("{{ {} }}", line);
  for (std::string& word : words) word += ',';
  return fmt::format("{{\n{}}}", wrap_words(" ", words));
}

}  // namespace gatelang::lang
