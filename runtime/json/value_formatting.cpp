#include "json/value_formatting.hpp"

#include <algorithm>

#include "json/writer.hpp"
#include "text/ascii.hpp"

namespace gatelang::runtime {

std::string format_preview(Value value) {
  std::string out;
  append_part(out, value);
  return out;
}

void append_part(std::string& out, std::string_view text) { out += text; }

void append_part(std::string& out, Value value) {
  value.is(Kind::absent) ? append_part(out, "missing") : write_preview(out, value);
}

std::string_view get_kind_name(Value value) {
  switch (value.kind()) {
    case Kind::absent: return "a missing value";
    case Kind::null: return "null";
    case Kind::boolean: return "a bool";
    case Kind::string: return "a string";
    case Kind::list: return "a list";
    case Kind::object: return "an object";
    default: return "a number";
  }
}

std::string format_alternatives(std::span<const Value> values) {
  std::string out;
  append_alternatives(out, values);
  return out;
}

void append_alternatives(std::string& out, std::span<const Value> values) {
  constexpr std::size_t max_shown_count = 12;
  const std::size_t shown_count = std::min(values.size(), max_shown_count);
  for (std::size_t index = 0; index < shown_count; ++index) {
    if (index > 0) out += index + 1 == values.size() ? " or " : ", ";
    write_preview(out, values[index]);
  }
  if (shown_count < values.size()) out += " or " + std::to_string(values.size() - shown_count) + " more";
}

void append_key_to_path(std::string& path, std::string_view key) {
  constexpr std::size_t max_key_length = 200;
  if (!key.empty() && key.size() <= max_key_length && !ascii::is_digit(key[0]) &&
      std::ranges::all_of(key, ascii::is_word_byte)) {
    path += '.';
    path += key;
    return;
  }
  path += '[';
  write_preview(path, Value::string(key), max_key_length);
  path += ']';
}

}  // namespace gatelang::runtime
