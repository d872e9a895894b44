#include "rendering/json_locator.hpp"

#include <optional>
#include <string>

#include "json/reader.hpp"
#include "json/value_formatting.hpp"
#include "text/utf8.hpp"

namespace gatelang::tooling {
namespace {

/// Returns true if the first segment of `path` is exactly `segment`.
bool starts_with_segment(std::string_view path, std::string_view segment) {
  if (!path.starts_with(segment)) return false;
  return path.size() == segment.size() || path[segment.size()] == '.' || path[segment.size()] == '[';
}

/// Finds values by parsing the text again. Parsed values store no offsets, which would slow down every check.
class JsonLocator {
 public:
  JsonLocator(std::string_view text, std::size_t max_depth) : text_(text), max_depth_(max_depth) {}

  TextRange locate(std::size_t offset, std::string_view path) {
    while (const auto child = find_child(offset, path)) offset = *child;
    return {offset, offset + runtime::get_stop_offset(parse_value(offset))};
  }

 private:
  /// Returns the offset of the child that the first segment of `path` names, and removes that segment from `path`.
  std::optional<std::size_t> find_child(std::size_t offset, std::string_view& path) {
    if (path.empty() || (text_[offset] != '{' && text_[offset] != '[')) return std::nullopt;
    const bool is_object = text_[offset] == '{';
    // A path contains the declared key, which may differ in letter case from the key that the model wrote.
    const std::string lowercase_path = runtime::to_lower(path);
    std::optional<std::size_t> folded_match;
    std::size_t folded_segment_size = 0;
    offset = skip_punctuation(offset + 1);
    for (std::size_t index = 0; text_[offset] != '}' && text_[offset] != ']'; ++index) {
      const std::string segment = is_object ? read_key_segment(offset) : '[' + std::to_string(index) + ']';
      if (starts_with_segment(path, segment)) {
        path.remove_prefix(segment.size());
        return offset;
      }
      if (!folded_match && lowercase_path.size() == path.size() &&
          starts_with_segment(lowercase_path, runtime::to_lower(segment))) {
        folded_match = offset;
        folded_segment_size = runtime::to_lower(segment).size();
      }
      offset = skip_punctuation(offset + runtime::get_stop_offset(parse_value(offset)));
    }
    path.remove_prefix(folded_segment_size);
    return folded_match;
  }

  std::string read_key_segment(std::size_t& offset) {
    const runtime::ParseResult key = parse_value(offset);
    std::string segment;
    runtime::append_key_to_path(segment, key->value.text());
    offset = skip_punctuation(offset + key->end);
    return segment;
  }

  runtime::ParseResult parse_value(std::size_t offset) {
    arena_.reset();
    return reader_.read_prefix(text_.substr(offset), arena_, max_depth_);
  }

  std::size_t skip_punctuation(std::size_t offset) const { return text_.find_first_not_of(" \t\r\n,:", offset); }

  std::string_view text_;
  std::size_t max_depth_;
  runtime::Arena arena_;
  runtime::JsonReader reader_;
};

}  // namespace

TextRange locate_json_value(std::string_view text, std::size_t start, std::string_view path, std::size_t max_depth) {
  return JsonLocator(text, max_depth).locate(start, path.substr(1));
}

}  // namespace gatelang::tooling
