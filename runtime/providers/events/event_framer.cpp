#include "providers/events/event_framer.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "json/syntax_errors.hpp"
#include "text/ascii.hpp"
#include "text/utf8.hpp"

namespace gatelang::runtime {

void EventFramer::append_bytes(std::string_view bytes) {
  while (!bytes.empty() && !has_failed_) {
    if (std::exchange(follows_carriage_return_, false) && bytes.front() == '\n') {
      bytes.remove_prefix(1);
      continue;
    }
    std::string_view line = ascii::take_while(bytes, [](char byte) { return byte != '\n' && byte != '\r'; });
    if (reject_if_too_long(partial_line_.size() + line.size())) return;
    if (line.size() == bytes.size()) {
      partial_line_ += line;
      return;
    }
    follows_carriage_return_ = bytes[line.size()] == '\r';
    bytes.remove_prefix(line.size() + 1);
    if (!partial_line_.empty()) line = partial_line_ += line;
    read_line(line);
    partial_line_.clear();
  }
}

void EventFramer::finish_input() {
  is_at_end_ = true;
  if (!has_failed_ && !partial_line_.empty()) read_line(std::exchange(partial_line_, {}));
}

void EventFramer::read_line(std::string_view line) {
  ++line_number_;
  if (line.starts_with(byte_order_mark)) line.remove_prefix(byte_order_mark.size());
  line = ascii::trim_start(line);
  if (line.empty()) return;
  const std::string_view field =
      ascii::take_while(line, [](char byte) { return ascii::is_word_byte(byte) || byte == '-'; });
  if (ascii::get_byte(line, field.size()) != ':') {
    // A field with no colon has an empty value.
    if (line != "data" && line != "event" && line != "id") read_payload(line);
    return;
  }
  // Comments and other fields are ignored.
  const std::string_view value = ascii::trim_end(ascii::trim_start(line.substr(field.size() + 1)));
  if (field == "event") event_name_ = value;
  if (field == "data") read_payload(value);
}

void EventFramer::read_payload(std::string_view payload) {
  // JSON has no line break in a string, so the open event is invalid.
  if (is_in_string_) {
    receiver_.receive_event(event_, event_name_);
    has_failed_ = true;
    return;
  }
  const std::string_view line = payload;
  while (!payload.empty() && !has_failed_) {
    if (depth_ > 0 || payload.front() == '{') {
      scan_event(payload);
    } else if (payload.starts_with("[DONE]")) {
      return;
    } else if (ascii::is_one_of(payload.front(), "[,] \t")) {
      payload.remove_prefix(1);
    } else if (event_name_ == "ping") {
      return event_name_.clear();
    } else {
      return reject_line(line);
    }
  }
  if (depth_ > 0) event_ += '\n';
}

void EventFramer::scan_event(std::string_view& payload) {
  std::size_t end = 0;
  do {
    const char byte = payload[end++];
    if (is_in_string_) {
      if (byte == '\\') ++end;
      is_in_string_ = byte != '"';
    } else {
      is_in_string_ = byte == '"';
      if (byte == '{') ++depth_;
      if (byte == '}') --depth_;
    }
  } while (depth_ > 0 && end < payload.size());
  std::string_view json = payload.substr(0, end);
  payload.remove_prefix(json.size());
  if (reject_if_too_long(event_.size() + json.size())) return;
  if (depth_ > 0 || !event_.empty()) json = event_ += json;
  if (depth_ > 0) return;
  receiver_.receive_event(json, event_name_);
  event_.clear();
  event_name_.clear();
}

void EventFramer::reject_line(std::string_view line) {
  has_failed_ = true;
  // A lost connection can cut the last line inside a field name, `[DONE]` or a byte-order mark.
  const auto is_cut = [&](std::string_view token) { return token.starts_with(line); };
  if (is_at_end_ &&
      std::ranges::any_of(std::array<std::string_view, 6>{"data", "event", "retry", "id", "[DONE]", byte_order_mark},
                          is_cut))
    return;
  receiver_.reject_line(line_number_, line);
}

bool EventFramer::reject_if_too_long(std::size_t byte_count) {
  if (byte_count <= max_event_bytes_) return false;
  has_failed_ = true;
  receiver_.reject_long_event();
  return true;
}

}  // namespace gatelang::runtime
