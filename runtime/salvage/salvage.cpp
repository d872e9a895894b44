#include "salvage/salvage.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <boost/container/small_vector.hpp>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "json/syntax_errors.hpp"
#include "memory/budget.hpp"
#include "salvage/candidates.hpp"
#include "salvage/error_messages.hpp"
#include "salvage/labelled_scalars.hpp"
#include "salvage/malformed_json.hpp"
#include "salvage/markup.hpp"
#include "text/ascii.hpp"
#include "text/utf8.hpp"
#include "values/equality.hpp"

namespace gatelang::runtime {
namespace {

constexpr std::string_view boxed_prefix = "\\boxed{";

/// Bytes that cannot start a value or markup in the middle of a line, so the scan skips runs of them.
constexpr auto ordinary_prose_bytes = [] {
  std::array<bool, 256> table = {};
  for (char byte = ' '; byte <= '~'; ++byte) {
    table[static_cast<std::size_t>(byte)] = ascii::is_word_byte(byte) || ascii::is_one_of(byte, " .,;'-()!?");
  }
  return table;
}();

/// Searches text that is not exactly one JSON value. It makes one pass, and reads each byte a bounded number of times.
class JsonExtractor {
 public:
  JsonExtractor(std::string_view text, const ExpectedShape& shape, JsonReader& reader, Arena& arena,
                std::size_t max_depth, const ParseResult* first_parse)
      : bom_size_(text.starts_with(byte_order_mark) ? byte_order_mark.size() : 0),
        text_(text.substr(bom_size_)),
        shape_(shape),
        reader_(reader),
        arena_(arena),
        max_depth_(max_depth),
        first_parse_(first_parse) {}

  std::expected<SalvagedJson, SalvageError> extract() {
    for (std::size_t offset = 0; offset < text_.size();) offset = scan_next(offset);
    end_prose(text_.size(), text_.size());
    if (const auto offset = find_conflict())
      record_error({FailureCode::ambiguous, *offset, "this value holds a different answer"});
    if (state_.truncation) return make_error(*state_.truncation);
    if (state_.error) return make_error(*state_.error);
    if (state_.answer) return make_result(*state_.answer);
    if (state_.unrelated_error) return make_error(*state_.unrelated_error);
    if (state_.unrelated) return make_result(*state_.unrelated);
    if (find_invalid_utf8(text_) == text_.npos && is_blank(text_))
      return std::unexpected(SalvageError{FailureCode::empty, "the answer is empty", bom_size_});
    return std::unexpected(SalvageError{
        FailureCode::no_json,
        has_reasoning_ ? "the answer has no JSON value outside its reasoning" : "the answer has no JSON value",
        bom_size_});
  }

 private:
  struct Candidate {
    Value value;
    std::size_t start = 0;
    std::size_t end = 0;
  };

  struct ExtractionError {
    FailureCode code;
    std::size_t offset = 0;
    std::string_view reason;
  };

  /// The first five members are in order of precedence: the first one that is set determines the result.
  struct ScanState {
    std::optional<ExtractionError> truncation;
    std::optional<ExtractionError> error;
    std::optional<Candidate> answer;
    std::optional<ExtractionError> unrelated_error;
    std::optional<Candidate> unrelated;
    /// The last candidate, decoded. Each is compared only with its predecessor, which keeps the total time linear.
    Value decoded_answer;
    /// The last alternative: a value that is never released, but that the answer must equal. Its span is that of the
    /// outermost value around it.
    std::optional<Candidate> alternative;
    /// The start of an alternative that differs from the next one.
    std::optional<std::size_t> conflict_offset;
    boost::container::small_vector<std::string_view, 4> prose;
    bool starts_with_candidate = false;
  };

  /// Scans the markup, value or prose at `offset`. Each `scan_` function returns the offset at which to continue.
  std::size_t scan_next(std::size_t offset) {
    const char byte = text_[offset];
    if (const Markup markup = read_markup(text_, offset); markup.type != Markup::Type::none)
      return scan_markup(offset, markup);
    if (byte == '\n') line_context_ = LineContext::alone;
    if (ascii::is_space(byte)) return offset + 1;
    const std::size_t end = scan_text(offset);
    if ((shape_.kinds & make_kind_mask(Kind::list, Kind::object)) == 0) add_labelled_scalar(offset, end);
    is_at_start_ = false;
    line_context_ = text_[end - 1] == ':' ? LineContext::after_label : LineContext::in_sentence;
    return end;
  }

  std::size_t scan_markup(std::size_t offset, Markup markup) {
    if (markup.type != Markup::Type::decoration || text_[offset] == '<') end_prose(offset, markup.end);
    switch (markup.type) {
      case Markup::Type::decoration: return markup.end;
      case Markup::Type::fence:
        is_in_fence_ = !is_in_fence_;
        if (ascii::equals_ignoring_case(text_.substr(offset + 3, markup.end - offset - 3), "json") &&
            ascii::trim_start(text_.substr(markup.end)).empty()) {
          record_truncation("the text ends as a code fence opens");
        }
        break;
      case Markup::Type::unclosed_reasoning: record_truncation("the text ends inside a reasoning block"); break;
      case Markup::Type::reasoning_end:
        discard_reasoning();
        is_in_fence_ = false;
        [[fallthrough]];
      case Markup::Type::reasoning: has_reasoning_ = true; break;
      default: break;
    }
    line_context_ = LineContext::alone;
    return markup.end;
  }

  /// Handles a lone closing tag. The text before it is reasoning, unless it starts with a candidate: then the tag may
  /// be quoted. The prompt opens only one block, so a candidate after earlier reasoning remains as an alternative.
  void discard_reasoning() {
    if (state_.starts_with_candidate) return;
    if (has_reasoning_ && state_.answer)
      add_alternative({state_.decoded_answer, state_.answer->start, state_.answer->end});
    ScanState retained;
    if (has_reasoning_) {
      retained.alternative = state_.alternative;
      retained.conflict_offset = state_.conflict_offset;
    }
    state_ = std::move(retained);
    is_at_start_ = true;
  }

  /// Ends the current span of prose at `end`. The next one starts at `next_start`.
  void end_prose(std::size_t end, std::size_t next_start) {
    const std::string_view prose = ascii::trim_start(text_.substr(prose_start_, end - prose_start_));
    if (!prose.empty()) state_.prose.push_back(prose);
    prose_start_ = next_start;
  }

  std::size_t scan_text(std::size_t offset) {
    const char byte = text_[offset];
    if (byte == '{' && is_boxed_start(offset)) return offset + 1;
    if (byte == '{' || byte == '[') return is_quoted_bracket(offset) ? offset + 2 : scan_container(offset);
    if (byte == '"' && ascii::is_one_of(ascii::get_byte(text_, offset + 1), "{[") &&
        ascii::get_byte(text_, offset - 1) != '\\') {
      if (const std::size_t end = scan_encoded(offset)) return end;
    }
    if (line_context_ == LineContext::alone && ascii::is_one_of(byte, "\"-0123456789tfn")) {
      if (const std::size_t end = scan_scalar(offset)) return end;
    }
    if (byte == ':') return offset + 1;
    const auto is_ordinary = [](char next) { return ordinary_prose_bytes[static_cast<unsigned char>(next)]; };
    return offset + 1 + ascii::take_while(text_.substr(offset + 1), is_ordinary).size();
  }

  /// Matches a bracket between quotation marks, as in the sentence `It starts with "{".`
  bool is_quoted_bracket(std::size_t offset) const {
    const char quote = ascii::get_byte(text_, offset - 1);
    return ascii::is_one_of(quote, "\"'") && ascii::get_byte(text_, offset + 1) == quote &&
           !ascii::is_word_byte(ascii::get_byte(text_, offset + 2));
  }

  std::size_t scan_container(std::size_t start) {
    const ParseResult parsed = parse_at(start);
    if (parsed) {
      add_candidate({parsed->value, start, parsed->end}, parsed->value);
      return parsed->end;
    }
    if (parsed.error().kind != JsonErrorKind::truncated) return scan_malformed(start, parsed.error());
    if (!state_.answer || may_be_answer(text_.substr(start))) record_truncation(parsed.error().reason);
    return text_.size();
  }

  std::size_t scan_malformed(std::size_t start, const JsonError& error) {
    const MalformedSpan span = scan_malformed_span(text_, start, error.offset);
    const std::string_view malformed = text_.substr(start, span.end - start);
    if (!span.is_malformed_json || !may_be_answer(malformed)) return span.end;
    const ExtractionError malformed_error{to_failure_code(error.kind), error.offset, error.reason};
    if (!span.is_closed && is_truncated_at(text_, error.offset)) {
      state_.truncation = {FailureCode::truncated, error.offset, "the value stops before it is complete"};
    } else if (!span.is_closed || resembles_output(malformed, shape_)) {
      record_error(malformed_error);
    } else if (!state_.unrelated_error) {
      state_.unrelated_error = malformed_error;
    }
    return span.end;
  }

  /// Scans an answer that is encoded in a JSON string, and leaves it encoded for coercion. Returns 0 if there is none.
  std::size_t scan_encoded(std::size_t start) {
    const ParseResult string = parse_at(start);
    if (has_error(string, JsonErrorKind::truncated) && line_context_ != LineContext::in_sentence)
      return record_truncation(string.error().reason);
    const bool has_escapes = string && string->value.size() + 2 < string->end - start;
    if (!has_escapes || (shape_.kinds & make_kind_mask(Kind::string)) != 0) return 0;
    const ParseResult decoded = reader_.read(string->value.text(), arena_, max_depth_);
    if (!decoded) return 0;
    add_candidate({string->value, start, string->end}, decoded->value);
    return string->end;
  }

  /// Scans a string, number or literal that is alone on its line. Returns 0 if there is none.
  std::size_t scan_scalar(std::size_t start) {
    if ((shape_.kinds & ~make_kind_mask(Kind::list, Kind::object)) == 0) return 0;
    const ParseResult parsed = parse_at(start);
    const bool is_truncated_string = !parsed && text_[start] == '"' &&
                                     (shape_.kinds & make_kind_mask(Kind::string)) != 0 &&
                                     is_truncated_at(text_, parsed.error().offset);
    // The fence is never closed, so the number may have lost digits.
    const bool is_truncated_number =
        is_in_fence_ && get_stop_offset(parsed) == text_.size() && (!parsed || parsed->value.is_number());
    if (is_truncated_string || is_truncated_number) return record_truncation("the text ends before the value does");
    if (!parsed || !is_line_end(text_, parsed->end)) return 0;
    add_candidate({parsed->value, start, parsed->end}, parsed->value);
    return parsed->end;
  }

  void add_candidate(const Candidate& candidate, Value decoded) {
    const bool is_set_apart = line_context_ != LineContext::in_sentence && is_line_end(text_, candidate.end);
    // A label introduces an empty value even if the sentence continues.
    const bool is_labelled = line_context_ == LineContext::after_label && is_empty_literal(candidate);
    const CandidateClass candidate_class =
        classify_candidate(decoded, is_set_apart || is_labelled ? line_context_ : LineContext::in_sentence, shape_);
    end_prose(candidate.start, candidate.end);
    if (state_.error) return;
    if (candidate_class != CandidateClass::candidate) add_alternatives(candidate, decoded);
    if (candidate_class == CandidateClass::prose || is_subscript_or_citation(candidate)) return;
    if (is_at_start_ && candidate_class == CandidateClass::candidate) state_.starts_with_candidate = true;
    Budget unlimited;
    if (is_part_of_larger_value(text_, candidate.start, find_boxed_end(candidate))) {
      const ExtractionError error{FailureCode::malformed, candidate.end,
                                  "a value ends here, but the brackets around it do not match"};
      (candidate_class == CandidateClass::candidate ? state_.error : state_.unrelated_error) = error;
    } else if (candidate_class == CandidateClass::unrelated) {
      if (!state_.unrelated || candidate.end - candidate.start > state_.unrelated->end - state_.unrelated->start)
        state_.unrelated = candidate;
    } else if (state_.answer && !equal(state_.decoded_answer, decoded, unlimited)) {
      record_error({FailureCode::ambiguous, candidate.start, "a second answer differs from the first"});
    } else {
      if (!state_.answer) state_.answer = candidate;
      state_.decoded_answer = decoded;
    }
  }

  bool is_empty_literal(const Candidate& candidate) const {
    return candidate.value.is_any(make_kind_mask(Kind::list, Kind::object)) && candidate.end - candidate.start == 2;
  }

  /// Records the alternatives in a value that is not classified as a candidate.
  void add_alternatives(const Candidate& candidate, Value decoded) {
    constexpr std::string_view introducers[] = {" is", "->", "=>", "→"};
    const std::string_view before = ascii::trim_end(text_.substr(0, candidate.start));
    const bool is_introduced =
        line_context_ == LineContext::after_label ||
        (line_context_ == LineContext::alone && is_empty_literal(candidate)) ||
        std::ranges::any_of(introducers, [&](std::string_view introducer) { return before.ends_with(introducer); });
    std::vector<Value> values = find_nested_candidates(decoded, shape_, reader_, arena_, max_depth_);
    if (is_introduced && classify_candidate(decoded, LineContext::alone, shape_) == CandidateClass::candidate) {
      values.push_back(decoded);
    }
    for (const Value value : values) add_alternative({value, candidate.start, candidate.end});
    if (is_at_start_ && !values.empty()) state_.starts_with_candidate = true;
  }

  /// For a scalar output. If the text from `start` to `end` has a label, records its value as an alternative.
  void add_labelled_scalar(std::size_t start, std::size_t end) {
    constexpr std::string_view phrase = "answer is";
    const std::string_view scanned = text_.substr(start, end - start);
    const std::size_t phrase_offset = scanned.ends_with('"') ? scanned.npos : scanned.rfind(phrase);
    if (!scanned.ends_with(':') && phrase_offset == scanned.npos) return;
    const std::size_t label_end = scanned.ends_with(':') ? end : start + phrase_offset + phrase.size();
    const auto value = read_labelled_scalar(text_, label_end, state_.answer.has_value(), reader_, arena_);
    if (value && classify_candidate(*value, LineContext::alone, shape_) == CandidateClass::candidate) {
      add_alternative({*value, label_end, label_end});
    }
  }

  void add_alternative(const Candidate& candidate) {
    Budget unlimited;
    if (state_.alternative && !equal(state_.alternative->value, candidate.value, unlimited)) {
      state_.conflict_offset = state_.alternative->start;
    }
    state_.alternative = candidate;
  }

  /// Returns the start of an alternative that differs from the answer.
  std::optional<std::size_t> find_conflict() const {
    if (!state_.answer || !state_.alternative) return std::nullopt;
    Budget unlimited;
    return equal(state_.decoded_answer, state_.alternative->value, unlimited) ? state_.conflict_offset
                                                                              : state_.alternative->start;
  }

  /// A subscript such as `row["name"]`, or citations such as `[1, 2]` in the middle of a sentence.
  bool is_subscript_or_citation(const Candidate& candidate) const {
    if (!candidate.value.is(Kind::list) || line_context_ != LineContext::in_sentence) return false;
    const std::span<const Value> items = candidate.value.items();
    if (items.size() == 1 && items[0].is(Kind::string) &&
        ascii::is_word_byte(ascii::get_byte(text_, candidate.start - 1)))
      return true;
    const char next =
        ascii::get_byte(ascii::drop_while(text_.substr(candidate.end), [](char byte) { return byte == ' '; }), 0);
    return (ascii::is_letter(next) || next == ':') &&
           std::ranges::all_of(items, [](Value item) { return item.is(Kind::integer); });
  }

  /// Models trained on mathematics put the answer in `\boxed{…}`, whose braces are not part of the value.
  bool is_boxed_start(std::size_t offset) const {
    return text_.substr(0, offset + 1).ends_with(boxed_prefix) &&
           ascii::is_one_of(ascii::get_byte(ascii::trim_start(text_.substr(offset + 1)), 0), "{[");
  }

  std::size_t find_boxed_end(const Candidate& candidate) const {
    if (!ascii::trim_end(text_.substr(0, candidate.start)).ends_with(boxed_prefix)) return candidate.end;
    const std::string_view rest = ascii::trim_start(text_.substr(candidate.end));
    return rest.starts_with('}') ? text_.size() - rest.size() + 1 : candidate.end;
  }

  /// A list that contains no object can be the answer only if the output is a list.
  bool may_be_answer(std::string_view json) const {
    return (shape_.kinds & make_kind_mask(Kind::list)) != 0 || json.contains('{');
  }

  /// Parses the value at `start`. Offsets in the result are relative to `text_`.
  ParseResult parse_at(std::size_t start) {
    ParseResult parsed =
        start == 0 && first_parse_ ? *first_parse_ : reader_.read_prefix(text_.substr(start), arena_, max_depth_);
    (parsed ? parsed->end : parsed.error().offset) += start;
    if (!has_error(parsed, JsonErrorKind::too_deep)) return parsed;
    throw LimitExceeded(LimitKind::depth, fmt::format("{}: {}", format_position(text_, parsed.error().offset),
                                                      format_depth_message(max_depth_)));
  }

  void record_error(const ExtractionError& error) {
    if (!state_.error) state_.error = error;
  }

  std::size_t record_truncation(std::string_view reason) {
    state_.truncation = {FailureCode::truncated, text_.size(), reason};
    return text_.size();
  }

  // These two construct the result in place, because a copy would defeat store forwarding.
  std::expected<SalvagedJson, SalvageError> make_error(const ExtractionError& error) const {
    return std::expected<SalvagedJson, SalvageError>(std::unexpect, error.code,
                                                     format_error_at(text_, error.offset, error.reason, arena_),
                                                     bom_size_ + error.offset);
  }

  std::expected<SalvagedJson, SalvageError> make_result(const Candidate& candidate) const {
    const std::string_view before = ascii::trim_start(ascii::trim_end(text_.substr(0, candidate.start)));
    const std::string_view after = ascii::trim_start(ascii::trim_end(text_.substr(candidate.end)));
    return std::expected<SalvagedJson, SalvageError>(
        std::in_place, candidate.value, bom_size_ + candidate.start, before, after,
        arena_.copy_array(std::span<const std::string_view>(state_.prose.data(), state_.prose.size())));
  }

  /// The size of the byte-order mark before `text_`, which the offsets in a result include.
  const std::size_t bom_size_;
  const std::string_view text_;
  const ExpectedShape& shape_;
  JsonReader& reader_;
  Arena& arena_;
  const std::size_t max_depth_;
  /// The result of `parse_at(0)`, or null if it is not known.
  const ParseResult* first_parse_;
  ScanState state_;
  /// The context of the current offset, from the part of its line that has been scanned.
  LineContext line_context_ = LineContext::alone;
  std::size_t prose_start_ = 0;
  /// Only white space, markup and reasoning precede the current offset.
  bool is_at_start_ = true;
  bool is_in_fence_ = false;
  bool has_reasoning_ = false;
};

[[gnu::noinline]] std::expected<SalvagedJson, SalvageError> extract_json(std::string_view text,
                                                                         const ExpectedShape& shape, JsonReader& reader,
                                                                         Arena& arena, std::size_t max_depth,
                                                                         const ParseResult* first_parse) {
  if (is_utf16(text)) return std::unexpected(SalvageError{FailureCode::malformed, utf16_message});
  return JsonExtractor(text, shape, reader, arena, max_depth, first_parse).extract();
}

}  // namespace

std::expected<SalvagedJson, SalvageError> salvage_json(std::string_view text, const ExpectedShape& shape,
                                                       JsonReader& reader, Arena& arena, std::size_t max_depth) {
  if (reader.is_verified(text)) [[likely]] {
    // Fast paths: a value at the start is parsed once, and prose or markup at the start is not parsed.
    if (text.front() == '{' || text.front() == '[') [[likely]] {
      const ParseResult parsed = reader.read_prefix(text, arena, max_depth);
      if (parsed && ascii::trim_end(text).size() == parsed->end) [[likely]]
        return SalvagedJson{parsed->value.copy_as_scalars()};
      return extract_json(text, shape, reader, arena, max_depth, &parsed);
    }
    if (!ascii::is_one_of(text.front(), "\"-0123456789tfn \t\r\n\xEF"))
      return extract_json(text, shape, reader, arena, max_depth, nullptr);
  }
  if (const ParseResult parsed = reader.read(text, arena, max_depth)) return SalvagedJson{parsed->value};
  return extract_json(text, shape, reader, arena, max_depth, nullptr);
}

}  // namespace gatelang::runtime
