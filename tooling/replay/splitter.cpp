#include "replay/splitter.hpp"

#include <algorithm>
#include <utility>

#include "json/syntax_errors.hpp"

namespace gatelang::tooling {
namespace {

/// A first line that is longer than this and starts with `[` is treated as an array.
constexpr std::size_t max_array_lookahead_bytes = 64 << 10;

/// Distinguishes a JSON array from JSON Lines with a broken first line such as `[INFO] started`. In an array, an object
/// on the second line must follow `,`, `[` or `:`. Returns `std::nullopt` if more bytes are needed.
std::optional<bool> starts_json_array(std::string_view bytes, bool is_last) {
  bytes = bytes.substr(0, max_array_lookahead_bytes);
  const std::size_t line_end = bytes.find('\n');
  const std::size_t next = bytes.find_first_not_of(runtime::json_whitespace, line_end);
  if (next == std::string_view::npos) {
    return is_last || bytes.size() == max_array_lookahead_bytes ? std::optional(true) : std::nullopt;
  }
  const char last = bytes[bytes.find_last_not_of(runtime::json_whitespace, line_end)];
  return bytes[next] != '{' || last == ',' || last == '[' || last == ':';
}

}  // namespace

std::optional<RecordSpan> RecordSplitter::next_record(std::string_view bytes, bool is_last) {
  if (mode_ != Mode::line && mode_ != Mode::item && !find_start(bytes, is_last)) {
    if (!is_last || mode_ != Mode::between_items) return std::nullopt;
    mode_ = Mode::undecided;
    return RecordSpan{offset_, offset_, line_, item_ + 1, 0};
  }
  const bool is_line = mode_ == Mode::line;
  const bool is_complete = is_line ? find_line_end(bytes) : find_item_end(bytes);
  if (!is_complete && !is_last) return std::nullopt;
  mode_ = is_line || !is_complete ? Mode::between_lines : Mode::between_items;
  return RecordSpan{std::exchange(begin_, offset_), offset_, first_line_, is_line ? 0 : item_,
                    std::exchange(discarded_byte_count_, 0)};
}

void RecordSplitter::drop_consumed_bytes() { offset_ -= std::exchange(begin_, 0); }

void RecordSplitter::discard_partial_record() { discarded_byte_count_ += offset_ - std::exchange(begin_, offset_); }

bool RecordSplitter::find_start(std::string_view bytes, bool is_last) {
  for (; (begin_ = offset_) < bytes.size(); ++offset_) {
    const char byte = bytes[offset_];
    if (byte == '\n') ++line_;
    if (byte == '\n' || byte == '\r' || byte == ' ' || byte == '\t') continue;
    // Concatenated files may each start with a byte-order mark.
    if (byte == runtime::byte_order_mark[0] &&
        runtime::byte_order_mark.starts_with(bytes.substr(offset_, runtime::byte_order_mark.size()))) {
      if (bytes.size() - offset_ >= runtime::byte_order_mark.size()) {
        offset_ += runtime::byte_order_mark.size() - 1;
        continue;
      }
      if (!is_last) return false;
    }
    if (mode_ == Mode::between_items && (byte == ',' || byte == ']')) {
      if (byte == ']') mode_ = Mode::undecided;
      continue;
    }
    if (mode_ == Mode::undecided && byte == '[') {
      const std::optional<bool> is_array = starts_json_array(bytes.substr(offset_), is_last);
      if (!is_array) return false;
      if (*is_array) {
        mode_ = Mode::between_items;
        continue;
      }
    }
    first_line_ = line_;
    mode_ = mode_ == Mode::between_items ? Mode::item : Mode::line;
    if (mode_ == Mode::item) ++item_;
    return true;
  }
  return false;
}

bool RecordSplitter::find_line_end(std::string_view bytes) {
  offset_ = std::min(bytes.find('\n', offset_), bytes.size());
  return offset_ < bytes.size();
}

bool RecordSplitter::find_item_end(std::string_view bytes) {
  for (;; ++offset_) {
    if (in_string_ && !escaped_) skip_string_body(bytes);
    if (offset_ == bytes.size()) return false;
    if (consume_item_byte(bytes[offset_])) return true;
  }
}

void RecordSplitter::skip_string_body(std::string_view bytes) {
  const auto is_special = [](char byte) { return byte == '"' || byte == '\\' || byte == '\n'; };
  offset_ = static_cast<std::size_t>(std::find_if(bytes.begin() + offset_, bytes.end(), is_special) - bytes.begin());
}

/// Returns true if the item is complete. `offset_` is then the end of the item.
bool RecordSplitter::consume_item_byte(char byte) {
  if (byte == '\n') {
    // A string cannot contain a line break. If the item began on this line, it is truncated and a new item follows.
    if (in_string_ && line_ == first_line_) depth_ = 0;
    in_string_ = escaped_ = false;
    if (depth_ == 0) return true;
    ++line_;
  } else if (in_string_) {
    in_string_ = escaped_ || byte != '"';
    escaped_ = !escaped_ && byte == '\\';
  } else if (byte == '"') {
    in_string_ = true;
  } else if (byte == '{' || byte == '[') {
    ++depth_;
  } else if (depth_ == 0) {
    return byte == ',' || byte == ']';
  } else if ((byte == '}' || byte == ']') && --depth_ == 0) {
    ++offset_;
    return true;
  }
  return false;
}

}  // namespace gatelang::tooling
