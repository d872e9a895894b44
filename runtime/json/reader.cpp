#include "json/reader.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <string>
#include <utility>

#include "json/builder.hpp"
#include "json/parser_scanning.hpp"
#include "json/syntax_errors.hpp"
#include "json/writer.hpp"
#include "memory/budget.hpp"
#include "text/ascii.hpp"
#include "text/utf8.hpp"
#include "values/number.hpp"

namespace gatelang::runtime {

/// Receives parser events. Boost.JSON defines the names of the `on_*` and `max_*` members.
struct SaxHandler {
  using Text = boost::json::string_view;
  using Error = boost::system::error_code;

  // `State::read` checks the size of the input instead.
  static constexpr std::size_t max_object_size = SIZE_MAX;
  static constexpr std::size_t max_array_size = SIZE_MAX;
  static constexpr std::size_t max_key_size = SIZE_MAX;
  static constexpr std::size_t max_string_size = SIZE_MAX;

  bool on_document_begin(Error&) { return true; }
  bool on_document_end(Error&) { return true; }
  bool on_comment_part(Text, Error&) { return true; }
  bool on_comment(Text, Error&) { return true; }
  // The input is one buffer, so only a truncated number arrives in parts.
  bool on_number_part(Text, Error&) { return true; }

  bool on_array_begin(Error& error) { return remaining_depth-- != 0 || abort_parse(JsonErrorKind::too_deep, error); }
  bool on_object_begin(Error& error) { return on_array_begin(error); }
  bool on_array_end(std::size_t count, Error&) {
    ++remaining_depth;
    builder.close_list(count);
    return true;
  }
  bool on_object_end(std::size_t count, Error& error) {
    ++remaining_depth;
    return builder.close_object(count) || abort_parse(JsonErrorKind::duplicate_key, error);
  }

  bool on_string_part(Text part, std::size_t total_size, Error&) {
    builder.append_string_part({part.data(), part.size()}, total_size);
    return true;
  }
  bool on_string(Text part, std::size_t total_size, Error&) {
    // The last part of an escaped string is in the parser's buffer or, in later releases of Boost, in the input.
    if (part.size() == total_size && get_offset(part.data()) < parsed_text.size()) [[likely]]
      return push(Value::string({part.data(), part.size()}));
    builder.finish_string({part.data(), part.size()}, total_size);
    return true;
  }
  bool on_key_part(Text part, std::size_t total_size, Error& error) { return on_string_part(part, total_size, error); }
  bool on_key(Text part, std::size_t total_size, Error& error) { return on_string(part, total_size, error); }

  bool on_int64(std::int64_t integer, Text digits, Error&) {
    const bool is_minus_zero = integer == 0 && digits.size() > 1;
    return is_minus_zero ? push_number_text(digits) : push(Value::integer(integer));
  }
  bool on_uint64(std::uint64_t, Text digits, Error&) { return push_number_text(digits); }
  bool on_double(double, Text digits, Error&) { return push_number_text(digits); }
  bool on_bool(bool flag, Error&) { return push(Value::boolean(flag)); }
  bool on_null(Error&) { return push(Value::null()); }

  bool push(Value value) {
    builder.push(value);
    return true;
  }
  bool push_number_text(Text digits) {
    return push(parse_number({original_text + get_offset(digits.data()), digits.size()}));
  }
  /// Returns at least `parsed_text.size()` if `byte` does not point into `parsed_text`.
  std::size_t get_offset(const char* byte) const {
    return reinterpret_cast<std::uintptr_t>(byte) - reinterpret_cast<std::uintptr_t>(parsed_text.data());
  }
  [[gnu::cold, gnu::noinline]] bool abort_parse(JsonErrorKind cause, Error& error) {
    abort_reason = cause;
    error = boost::json::error::exception;
    return false;
  }

  ValueBuilder builder;
  std::string_view parsed_text;
  /// Differs from `parsed_text` only after `mask_exponents`.
  const char* original_text = nullptr;
  std::size_t remaining_depth = 0;
  JsonErrorKind abort_reason = JsonErrorKind::malformed;
};

namespace {

/// Returns a copy of `text` in which every exponent digit is 0.
std::string_view mask_exponents(std::string_view text, Arena& arena) {
  char* masked = arena.allocate_array<char>(text.size());
  text.copy(masked, text.size());
  bool in_exponent = false;
  for (std::size_t offset = 0; offset < text.size();
       offset = text[offset] == '"' ? find_string_end(text, offset) : offset + 1) {
    const char byte = text[offset];
    const bool is_digit = byte >= '0' && byte <= '9';
    in_exponent = byte == 'e' || byte == 'E' || (in_exponent && (is_digit || byte == '+' || byte == '-'));
    if (in_exponent && is_digit) masked[offset] = '0';
  }
  return {masked, text.size()};
}

bool is_truncated_code_point(std::string_view rest) {
  const int length = std::countl_one(static_cast<unsigned char>(rest.front()));
  return length <= 4 && std::ssize(rest) < length && std::all_of(rest.begin() + 1, rest.end(), is_continuation_byte);
}

std::unexpected<JsonError> make_error(JsonErrorKind kind, std::size_t offset, std::string_view reason) {
  return std::unexpected(JsonError{kind, offset, reason});
}

/// The reader checks depth and encoding itself, because Boost.JSON's UTF-8 validation proceeds one byte at a time after
/// the first non-ASCII character of a string.
boost::json::parse_options make_parse_options() {
  boost::json::parse_options options;
  options.max_depth = SIZE_MAX;
  options.allow_invalid_utf8 = true;
  return options;
}

}  // namespace

class JsonReader::State {
 public:
  /// The end offset of a value includes trailing whitespace.
  [[gnu::noinline]] ParseResult read(std::string_view text, Arena& arena, std::size_t max_depth) {
    if (text.size() > UINT32_MAX) {
      throw LimitExceeded(LimitKind::size,
                          fmt::format("the JSON text has {} bytes; the maximum is {}", text.size(), UINT32_MAX));
    }
    SaxHandler::Error error;
    const std::size_t end = parse(text, text.data(), arena, max_depth, error);
    ParseResult result = error ? handle_parse_error(text, arena, max_depth, error, end)
                               : ParsedJson{parser_.handler().builder.top(), end};
    if (const std::size_t invalid_offset = find_invalid_utf8(text.substr(0, std::max(end, get_stop_offset(result))));
        invalid_offset != text.npos) [[unlikely]] {
      const bool is_truncated =
          has_error(result, JsonErrorKind::truncated) && is_truncated_code_point(text.substr(invalid_offset));
      if (!is_truncated)
        result = make_error(JsonErrorKind::malformed, invalid_offset, describe_syntax_error(text, invalid_offset));
    }
    return result;
  }

  /// The same result as `read`. A zero is invalid everywhere in JSON, so the parser stops at the padding.
  [[gnu::always_inline]] ParseResult read_verified(std::string_view text, Arena& arena, std::size_t max_depth) {
    constexpr std::size_t padding = JsonReader::verified_padding;
    SaxHandler::Error error;
    const std::size_t end = parse({text.data(), text.size() + padding}, text.data(), arena, max_depth, error);
    if (!error) [[likely]]
      return ParseResult(std::in_place, parser_.handler().builder.top().copy_as_scalars(), end);
    // Near the end of the text, the padding can change which part of a token the parser reports.
    const bool is_exact = end + padding <= text.size() || (end == text.size() && error == boost::json::error::syntax);
    return is_exact ? handle_parse_error(text, arena, max_depth, error, end) : read(text, arena, max_depth);
  }

 private:
  [[gnu::always_inline]] std::size_t parse(std::string_view text, const char* original, Arena& arena,
                                           std::size_t max_depth, SaxHandler::Error& error) {
    SaxHandler& handler = parser_.handler();
    handler.builder.reset(arena);
    handler.parsed_text = text;
    handler.original_text = original;
    handler.remaining_depth = max_depth;
    parser_.reset();
    const std::size_t bom_size = text.starts_with(byte_order_mark) ? byte_order_mark.size() : 0;
    return bom_size + parser_.write_some(false, text.data() + bom_size, text.size() - bom_size, error);
  }

  [[gnu::noinline]] ParseResult handle_parse_error(std::string_view text, Arena& arena, std::size_t max_depth,
                                                   SaxHandler::Error& error, std::size_t offset) {
    if (error == boost::json::error::exponent_overflow) {
      // Boost.JSON rejects an exponent above 2^31, which is valid JSON. Parse a masked copy, and read the numbers from
      // the original. The copy grows by doubling, because the value may be a short prefix of `text`.
      std::string_view part;
      do {
        part = text.substr(0, 2 * offset);
        offset = parse(mask_exponents(part, arena), text.data(), arena, max_depth, error);
      } while (offset == part.size() && offset < text.size());
      if (!error) return ParsedJson{parser_.handler().builder.top(), offset};
    }
    if (error == boost::json::error::exception) return describe_abort(offset, max_depth, arena);
    // Boost.JSON reports truncation inside a number as a syntax error, so classify by `offset`.
    if (offset < text.size()) return make_error(JsonErrorKind::malformed, offset, describe_syntax_error(text, offset));
    if (text.find_first_not_of(json_whitespace, text.starts_with(byte_order_mark) ? byte_order_mark.size() : 0) ==
        text.npos) {
      return make_error(JsonErrorKind::empty, offset, "there is no value");
    }
    return make_error(JsonErrorKind::truncated, offset, "the text ends inside the value");
  }

  ParseResult describe_abort(std::size_t offset, std::size_t max_depth, Arena& arena) {
    const SaxHandler& handler = parser_.handler();
    if (handler.abort_reason == JsonErrorKind::too_deep) {
      const std::string reason = fmt::format("the value is nested more than {} deep", max_depth);
      return make_error(JsonErrorKind::too_deep, offset, arena.copy_text(reason));
    }
    const Value key = handler.builder.top();
    std::string reason = "duplicate key ";
    write_preview(reason, key);
    // An escaped key is a copy with no offset in the input, so the end of its object is reported instead.
    return make_error(JsonErrorKind::duplicate_key, std::min(offset, handler.get_offset(key.text().data()) - 1),
                      arena.copy_text(reason));
  }

  boost::json::basic_parser<SaxHandler> parser_{make_parse_options()};
};

JsonReader::JsonReader() : state_(std::make_unique<State>()) {}
JsonReader::~JsonReader() = default;

ParseResult JsonReader::read(std::string_view text, Arena& arena, std::size_t max_depth) {
  ParseResult result =
      is_verified(text) ? state_->read_verified(text, arena, max_depth) : state_->read(text, arena, max_depth);
  if (result && result->end != text.size()) [[unlikely]] {
    result = make_error(JsonErrorKind::malformed, result->end,
                        is_utf16(text) ? utf16_message : "there is more text after the value");
  }
  return result;
}

ParseResult JsonReader::read_prefix(std::string_view text, Arena& arena, std::size_t max_depth) {
  ParseResult result =
      is_verified(text) ? state_->read_verified(text, arena, max_depth) : state_->read(text, arena, max_depth);
  if (result) result->end = ascii::trim_end({text.data(), result->end}).size();
  return result;
}

}  // namespace gatelang::runtime
