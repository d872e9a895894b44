#include "json/syntax_errors.hpp"

#include <utility>

namespace gatelang::runtime {
namespace {

bool ends_inside_string(std::string_view text) {
  for (std::size_t offset = text.find('"'); offset != text.npos; offset = text.find('"', offset)) {
    offset = find_string_end(text, offset);
    if (offset == text.npos) return true;
  }
  return false;
}

std::string_view describe_string_error(std::string_view before, char byte) {
  const std::string_view recent = before.substr(before.size() < 7 ? 0 : before.size() - 7);
  if (recent.contains("\\u")) return "a \\u escape is incomplete or half of a surrogate pair";
  if (before.ends_with('\\')) return "a string has an invalid escape sequence";
  if (byte == '\n' || byte == '\r') return "a string has a line break that is not escaped";
  if (static_cast<unsigned char>(byte) < 0x20) return "a string has a control character that is not escaped";
  return "a string is not valid UTF-8";
}

constexpr std::pair<std::string_view, std::string_view> non_json_tokens[] = {
    {"'", "JSON strings need double quotes"},
    {"“", "JSON strings need straight double quotes"},
    {"”", "JSON strings need straight double quotes"},
    {"//", "JSON has no comments"},
    {"/*", "JSON has no comments"},
    {"#", "JSON has no comments"},
    {"```", "a Markdown code fence is not JSON"},
    {"...", "an ellipsis replaces omitted content"},
    {"…", "an ellipsis replaces omitted content"},
    {"True", "the JSON literals are true, false and null"},
    {"False", "the JSON literals are true, false and null"},
    {"None", "the JSON literals are true, false and null"},
    {"NaN", "JSON has no NaN or Infinity"},
    {"Infinity", "JSON has no NaN or Infinity"},
};

}  // namespace

std::size_t find_string_end(std::string_view text, std::size_t start) {
  for (std::size_t offset = start + 1; offset < text.size(); ++offset) {
    if (text[offset] == text[start]) return offset + 1;
    if (text[offset] == '\\') ++offset;
  }
  return text.npos;
}

std::string_view describe_syntax_error(std::string_view text, std::size_t offset) {
  if (is_utf16(text)) return utf16_message;
  const std::string_view before = text.substr(0, offset);
  const std::string_view rest = text.substr(offset);
  if (ends_inside_string(before)) return describe_string_error(before, rest.front());
  for (const auto& [token, message] : non_json_tokens) {
    if (rest.starts_with(token)) return message;
  }
  const std::size_t last = before.find_last_not_of(json_whitespace);
  switch (last == before.npos ? ':' : before[last]) {
    case '{': return "expected a key in double quotes";
    case '[':
    case ':': return "expected a value";
    case ',':
      return rest.starts_with('}') || rest.starts_with(']') ? "JSON has no trailing commas"
                                                            : "expected a quoted key or a value after the comma";
    case '-':
    case '+':
    case '.': return "expected a digit";
    default: return "expected a comma, a colon or the matching bracket";
  }
}

}  // namespace gatelang::runtime
