#include "streaming/incremental_reader.hpp"

#include <algorithm>
#include <bit>

#include "json/parser_scanning.hpp"
#include "streaming/utf8_prefix.hpp"
#include "text/ascii.hpp"
#include "text/simd.hpp"
#include "values/number.hpp"

namespace gatelang::runtime {

/// Receives parser events. Boost.JSON defines the names of the `on_*` and `max_*` members.
struct StreamSaxHandler {
  using Text = boost::json::string_view;
  using Error = boost::system::error_code;
  enum class OpenText : std::uint8_t { none, key, string };

  static constexpr std::size_t max_object_size = SIZE_MAX, max_array_size = SIZE_MAX;
  static constexpr std::size_t max_key_size = SIZE_MAX, max_string_size = SIZE_MAX;

  StreamSaxHandler(ValueFollower& target, Arena& arena) : follower(target), buffer(arena) {}

  static bool on_document_begin(Error&) { return true; }
  static bool on_document_end(Error&) { return true; }
  static bool on_comment_part(Text, Error&) { return true; }
  static bool on_comment(Text, Error&) { return true; }
  static bool on_number_part(Text, Error&) { return true; }

  bool on_array_begin(Error& error) { return open_container(false, error); }
  bool on_object_begin(Error& error) { return open_container(true, error); }
  bool on_array_end(std::size_t, Error&) { return close_container(); }
  bool on_object_end(std::size_t, Error&) { return close_container(); }

  bool on_key_part(Text part, std::size_t, Error&) { return append_part(part, OpenText::key); }
  bool on_string_part(Text part, std::size_t, Error&) { return append_part(part, OpenText::string); }
  bool on_key(Text part, std::size_t, Error&) {
    follower.add_key(take_text(part));
    return true;
  }
  bool on_string(Text part, std::size_t, Error&) { return add_scalar(Value::string(take_text(part))); }

  bool on_int64(std::int64_t, Text digits, Error& error) { return add_number(digits, error); }
  bool on_uint64(std::uint64_t, Text digits, Error& error) { return add_number(digits, error); }
  bool on_double(double, Text digits, Error& error) { return add_number(digits, error); }
  bool on_bool(bool flag, Error&) { return add_scalar(Value::boolean(flag)); }
  bool on_null(Error&) { return add_scalar(Value::null()); }

  static bool require(bool condition, Error& error) {
    if (!condition) [[unlikely]]
      error = boost::json::error::exception;
    return condition;
  }
  bool open_container(bool is_object, Error& error) {
    if (!require(follower.get_depth() < max_depth, error)) return false;
    follower.open_container(is_object);
    return true;
  }
  bool close_container() {
    follower.close_container();
    return true;
  }
  bool append_part(Text part, OpenText kind) {
    if (open_text == OpenText::none) buffer.start_next_text();
    open_text = kind;
    buffer.append({part.data(), part.size()});
    return true;
  }
  std::string_view take_text(Text last_part) {
    // The views of the answer stay valid, so a text that is one part of it is not copied.
    const std::uintptr_t offset =
        reinterpret_cast<std::uintptr_t>(last_part.data()) - reinterpret_cast<std::uintptr_t>(answer.data());
    if (open_text == OpenText::none && offset < answer.size()) return {last_part.data(), last_part.size()};
    append_part(last_part, OpenText::none);
    return buffer.get_text();
  }
  bool add_scalar(Value value) {
    follower.add_scalar(value);
    return true;
  }
  /// `last_part` is in `answer`, which also has the earlier parts of a number that arrived in several.
  bool add_number(Text last_part, Error& error) {
    const char* begin = last_part.data();
    while (ascii::is_digit(begin[-1]) || ascii::is_one_of(begin[-1], "+-.eE")) --begin;
    const Value number = try_parse_number({begin, last_part.data() + last_part.size()});
    return require(number.is_number(), error) && add_scalar(number);
  }

  ValueFollower& follower;
  TextBuffer buffer;
  std::string_view answer;
  std::size_t max_depth = 0;
  OpenText open_text = OpenText::none;
};

struct IncrementalReader::Parser : boost::json::basic_parser<StreamSaxHandler> {
  using basic_parser::basic_parser;
};

namespace {

boost::json::parse_options make_stream_parse_options() {
  boost::json::parse_options options;
  options.max_depth = SIZE_MAX;
  options.allow_invalid_utf8 = true;
  return options;
}

/// Returns the offset of the first byte of `text`, from `offset`, for which `select_lanes` sets a lane; or its size.
template <class SelectLanes>
std::size_t find_lane(std::string_view text, std::size_t offset, SelectLanes select_lanes) {
  for (; offset < text.size(); offset += lane_count) {
    if (const std::uint32_t mask = get_lane_mask(select_lanes(load_bytes(text.data() + offset))))
      return std::min(offset + static_cast<std::size_t>(std::countr_zero(mask)), text.size());
  }
  return text.size();
}

}  // namespace

IncrementalReader::IncrementalReader(ValueFollower& follower, Arena& arena)
    : parser_(std::make_unique<Parser>(make_stream_parse_options(), follower, arena)) {}

IncrementalReader::~IncrementalReader() = default;

void IncrementalReader::reset() { parser_->handler().buffer.reset(); }

void IncrementalReader::begin_value(std::size_t offset, std::size_t max_depth) {
  parser_->reset();
  StreamSaxHandler& handler = parser_->handler();
  handler.max_depth = max_depth;
  handler.open_text = StreamSaxHandler::OpenText::none;
  offset_ = offset;
  is_in_plain_text_ = false;
}

IncrementalReader::Status IncrementalReader::advance(std::string_view text) {
  StreamSaxHandler& handler = parser_->handler();
  if (is_in_plain_text_) {
    // Resuming the parser costs far more than a chunk of plain ASCII does, which leaves its state unchanged.
    const std::size_t end = find_lane(text, offset_, [](ByteVector bytes) {
      return compare_lanes(bytes, '"') | compare_lanes(bytes, '\\') | (bytes < static_cast<signed char>(' '));
    });
    handler.buffer.append({text.data() + offset_, end - offset_});
    offset_ = end;
  }
  const Status status = offset_ == text.size() ? Status::open : parse(text);
  if (status == Status::open && handler.open_text == StreamSaxHandler::OpenText::string)
    handler.follower.extend_string(handler.buffer.get_text());
  return status;
}

IncrementalReader::Status IncrementalReader::parse(std::string_view text) {
  StreamSaxHandler& handler = parser_->handler();
  handler.answer = text;
  // The parser receives only whole, valid code points.
  Utf8Prefix valid{0, false};
  const std::size_t ascii_size = find_lane(text, offset_, [](ByteVector bytes) { return bytes; });
  if (ascii_size < text.size()) valid = find_utf8_prefix(text.substr(ascii_size));
  const std::size_t end = ascii_size + valid.size;
  while (offset_ < end) {
    // Boost.JSON 1.81 overruns its 4 KiB buffer if it resumes inside an escape with more input than that.
    constexpr std::size_t max_write_size = 1024;
    StreamSaxHandler::Error error;
    offset_ += parser_->write_some(true, text.data() + offset_, std::min(end - offset_, max_write_size), error);
    if (error) return Status::invalid;
    if (parser_->done()) return Status::closed;
  }
  constexpr std::size_t max_escape_size = 12;
  is_in_plain_text_ = handler.open_text != StreamSaxHandler::OpenText::none &&
                      find_lane(text, end - std::min(end, max_escape_size),
                                [](ByteVector bytes) { return compare_lanes(bytes, '\\'); }) >= end;
  return valid.is_followed_by_error ? Status::invalid : Status::open;
}

Value IncrementalReader::get_open_string() const {
  const StreamSaxHandler& handler = parser_->handler();
  return handler.open_text == StreamSaxHandler::OpenText::string ? Value::string(handler.buffer.get_text()) : Value();
}

}  // namespace gatelang::runtime
