#include "streaming/json_answer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <string>
#include <utility>

#include "json/syntax_errors.hpp"
#include "json/writer.hpp"
#include "memory/pool.hpp"
#include "salvage/malformed_json.hpp"
#include "salvage/markup.hpp"
#include "salvage/refusals.hpp"
#include "streaming/markup_extent.hpp"
#include "text/ascii.hpp"

namespace gatelang::runtime {
namespace {

/// A string that is cut before this size may yet become a template's placeholder, such as `"integer"`.
constexpr std::size_t max_placeholder_size = 9;

/// Returns true if `object`, which is still open, may be the start of a JSON Schema that the model has echoed.
bool may_be_echoed_schema(Value object, const ExpectedShape& shape, Gate failure_gate) {
  constexpr std::string_view keywords[] = {"$schema", "$id",      "$defs",       "title",
                                           "type",    "required", "description", "additionalProperties"};
  if (!object.is(Kind::object) || is_expected_key(shape, "properties")) return false;
  const Value type = object.find("type");
  if (type.is(Kind::string) && type.text() != "object") return false;
  if (type.is(Kind::string) || !object.find("properties").is(Kind::absent)) return true;
  return failure_gate != Gate::junk && std::ranges::all_of(object.members(), [&](const Member& member) {
           return std::ranges::contains(keywords, member.key.text());
         });
}

}  // namespace

void JsonAnswer::reset() {
  follower_.reset();
  reader_.reset();
  phase_ = Phase::searching;
  offset_ = reasoning_size_ = 0;
  has_tested_failure_ = has_tested_preamble_ = false;
  line_context_ = LineContext::alone;
  has_preamble_ = is_in_reasoning_ = false;
}

void JsonAnswer::advance(std::string_view text, std::size_t start) {
  for (bool has_changed_phase = true; has_changed_phase;) {
    if (phase_ == Phase::reading) [[likely]] {
      has_changed_phase = read_value(text);
    } else if (phase_ == Phase::searching) {
      has_preamble_ = has_preamble_ || start > 0;
      offset_ = std::max(offset_, start);
      has_changed_phase = search_for_value(text);
    } else {
      has_changed_phase = phase_ == Phase::skipping_malformed && skip_malformed_value(text);
    }
  }
}

bool JsonAnswer::search_for_value(std::string_view text) {
  const ExpectedShape& shape = context_.settings.guard->expected_shape;
  if (offset_ == 0) {
    if (byte_order_mark.starts_with(text)) return false;
    const std::size_t first = text.starts_with(byte_order_mark) ? byte_order_mark.size() : 0;
    const std::string_view rest = text.substr(first);
    if (rest.front() != '{' && !is_markup_start(rest, 0)) {
      if (!context_.try_rescan(rest.size() / 8) || may_become_reasoning_phrase(rest)) return false;
      const Markup phrase = read_markup(rest, 0);
      if (phrase.type == Markup::Type::unclosed_reasoning) return false;
      has_preamble_ = phrase.type == Markup::Type::reasoning;
      if (has_preamble_) offset_ = phrase.end;
    }
    offset_ += first;
  }
  while (offset_ < text.size()) {
    const char byte = text[offset_];
    const char next = ascii::get_byte(text, offset_ + 1);
    if (byte == '[' && offset_ + 1 == text.size()) return false;
    if (is_markup_start(text, offset_) && (byte != '[' || next == 'T' || next == '/')) {
      if (!find_markup_extent(text, offset_) && text.find_first_of("{[", offset_ + 1) == text.npos) return false;
      if (is_in_reasoning_ && !may_close_reasoning(text)) return false;
      const Markup markup = read_markup(text, offset_);
      is_in_reasoning_ = markup.type == Markup::Type::unclosed_reasoning ||
                         (markup.type == Markup::Type::reasoning && markup.end == text.size());
      if (is_in_reasoning_) return false;
      if (markup.type != Markup::Type::none) {
        if (markup.type != Markup::Type::decoration) line_context_ = LineContext::alone;
        has_preamble_ = true;
        offset_ = markup.end;
        continue;
      }
    }
    const bool is_quoted = ascii::is_one_of(ascii::get_byte(text, offset_ - 1), "\"'");
    // In a sentence, a bracket is usually a citation or a link.
    const bool starts_value = byte == '{' ? !is_quoted && !text.substr(0, offset_).ends_with("\\boxed")
                              : byte == '['
                                  ? !is_quoted && (line_context_ != LineContext::in_sentence || next == '{')
                                  : byte == '"' && !has_preamble_ && (shape.kinds & make_kind_mask(Kind::string));
    if (starts_value) {
      follower_.begin_value(has_preamble_);
      reader_.begin_value(offset_, context_.settings.limits->answer_depth);
      if (has_preamble_) reject_refusal(text.substr(0, offset_));
      phase_ = Phase::reading;
      return true;
    }
    if (byte == '\n') line_context_ = LineContext::alone;
    if (!ascii::is_space(byte)) has_preamble_ = true;
    if (!ascii::is_space(byte) && byte != '*')
      line_context_ = byte == ':' ? LineContext::after_label : LineContext::in_sentence;
    ++offset_;
  }
  return false;
}

void JsonAnswer::reject_refusal(std::string_view preamble) {
  const JunkScanner* scanner = context_.settings.guard->junk_scanner;
  if (scanner == nullptr || (std::exchange(has_tested_preamble_, true) && !context_.try_rescan(preamble.size())))
    return;
  Arena& arena = context_.scratch_arena;
  arena.reset();
  // Salvage separates the prose from reasoning and markup only if the text has a value.
  const auto salvaged = salvage(arena.copy_text(std::string(preamble) + "\n{}"));
  if (!salvaged || !*salvaged) return;
  Budget budget = context_.make_budget();
  try {
    if (const auto match = find_refusal((*salvaged)->prose, *scanner, arena, budget)) {
      const std::string message =
          fmt::format("the text before the JSON value is a refusal: {}.{}", match->rule->list, match->rule->name);
      follower_.stop_at_failure({.gate = Gate::junk, .code = match->rule->name, .message = message});
    }
  } catch (const LimitExceeded&) {
    // The final check, whose budget may be larger, decides.
    return;
  }
}

bool JsonAnswer::may_close_reasoning(std::string_view text) {
  // Each closing token ends in one of these bytes. The last is that of `▷`.
  const std::size_t found = text.find_first_of(">]`~\xB7", std::max(offset_, reasoning_size_));
  if (found != text.npos && !context_.try_rescan((text.size() - offset_) / 4)) return false;
  reasoning_size_ = found == text.npos ? text.size() : text.size() - 1;
  return found != text.npos;
}

bool JsonAnswer::read_value(std::string_view text) {
  const IncrementalReader::Status status = reader_.advance(text);
  if (status == IncrementalReader::Status::open && !follower_.get_failure()) [[likely]]
    return false;
  if (status == IncrementalReader::Status::invalid) {
    phase_ = text[offset_] == '"' ? Phase::done : Phase::skipping_malformed;
    return true;
  }
  const bool is_closed = status == IncrementalReader::Status::closed;
  // A quoted text is the answer only if nothing follows it on its line.
  if (follower_.get_failure() && text[offset_] != '"' &&
      (!std::exchange(has_tested_failure_, true) || context_.try_rescan(reader_.get_offset())) &&
      is_answer(text.substr(0, offset_), is_closed)) {
    context_.answer_failure = follower_.get_failure();
  }
  if (!is_closed && !context_.answer_failure) return false;
  const Value value = follower_.copy_written_value({}, context_.scratch_arena);
  const bool is_candidate = classify_candidate(value, LineContext::in_sentence,
                                               context_.settings.guard->expected_shape) == CandidateClass::candidate;
  // A later candidate must equal the first, so it has nothing to show.
  phase_ = is_candidate || context_.answer_failure ? Phase::done : Phase::searching;
  offset_ = text.find_last_not_of(json_whitespace, reader_.get_offset() - 1) + 1;
  line_context_ = LineContext::in_sentence;
  has_preamble_ = true;
  return true;
}

bool JsonAnswer::is_answer(std::string_view text, bool is_closed) {
  const ExpectedShape& shape = context_.settings.guard->expected_shape;
  Arena& arena = context_.scratch_arena;
  arena.reset();
  const Value open_string = reader_.get_open_string();
  const Value value =
      follower_.copy_written_value(open_string.size() < max_placeholder_size ? Value() : open_string, arena);
  if (classify_candidate(value, LineContext::in_sentence, shape) != CandidateClass::candidate) return false;
  // A list of integers in a sentence may be citations.
  if (value.is(Kind::list) && line_context_ == LineContext::in_sentence && !value.items().front().is(Kind::object))
    return false;
  std::string completed(text);
  write_json(completed, value);
  // If an open value ends as malformed JSON, it fails the answer only if it is not a template.
  if (!is_closed && (!resembles_output(std::string_view(completed).substr(text.size()), shape) ||
                     may_be_echoed_schema(value, shape, follower_.get_failure()->gate)))
    return false;
  const auto salvaged = salvage(arena.copy_text(completed));
  if (!salvaged) return false;
  Budget unlimited_budget;
  if (*salvaged)
    return follower_.get_failure()->gate != Gate::parse && equal((*salvaged)->value, value, unlimited_budget);
  const FailureCode code = salvaged->error().code;
  // An object with a duplicate key is malformed, and so it is ignored if it is a template.
  return code == FailureCode::ambiguous || (code == FailureCode::duplicate_key &&
                                            resembles_output(std::string_view(completed).substr(text.size()), shape));
}

bool JsonAnswer::skip_malformed_value(std::string_view text) {
  if (!context_.try_rescan(text.size())) return false;
  context_.scratch_arena.reset();
  const auto salvaged = salvage(text);
  if (!salvaged) return false;
  const std::size_t error_offset = std::min(reader_.get_offset(), text.size());
  const MalformedSpan span = scan_malformed_span(text, offset_, error_offset);
  const bool is_open = span.is_malformed_json && !span.is_closed && span.end == text.size();
  std::string_view malformed = text.substr(offset_, span.end - offset_);
  if (is_open) {
    // The last value may be the start of a placeholder.
    const std::size_t value_start = malformed.rfind(':') + 1;
    const std::string_view value = ascii::drop_while(
        malformed.substr(value_start), [](char byte) { return byte == '[' || byte == '{' || ascii::is_space(byte); });
    if (value.size() <= max_placeholder_size) malformed = malformed.substr(0, value_start);
  }
  // A backslash shows JSON that is encoded in a string, which is valid once that string is closed.
  if (span.is_malformed_json && !*salvaged && ascii::get_byte(text, error_offset) != '\\' &&
      resembles_output(malformed, context_.settings.guard->expected_shape)) {
    const SalvageError& error = salvaged->error();
    if (error.code == FailureCode::malformed || error.code == FailureCode::duplicate_key)
      context_.fail_answer(error.code, error.message);
  }
  // Only what follows a word shows whether it is a key without quotes.
  if (context_.answer_failure || is_open ||
      (!span.is_malformed_json && text.find_first_of("}]:\n", error_offset) == text.npos))
    return false;
  phase_ = Phase::searching;
  offset_ = std::max(span.end, offset_ + 1);
  line_context_ = LineContext::in_sentence;
  has_preamble_ = true;
  return true;
}

std::optional<std::expected<SalvagedJson, SalvageError>> JsonAnswer::salvage(std::string_view text) {
  try {
    return salvage_json(text, context_.settings.guard->expected_shape, *Pool<JsonReader>::acquire_lease(),
                        context_.scratch_arena, context_.settings.limits->answer_depth);
  } catch (const LimitExceeded& exceeded) {
    context_.fail_answer(to_failure_code(exceeded.kind()), exceeded.what());
    return std::nullopt;
  }
}

}  // namespace gatelang::runtime
