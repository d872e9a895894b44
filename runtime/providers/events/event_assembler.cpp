#include "providers/events/event_assembler.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "json/accessors.hpp"
#include "json/object_builder.hpp"
#include "json/reader.hpp"
#include "json/syntax_errors.hpp"
#include "memory/pool.hpp"
#include "providers/members.hpp"
#include "providers/usage.hpp"

namespace gatelang::runtime {
namespace {

struct EventFormat {
  bool (*matches)(Value event);
  std::unique_ptr<providers::EventReader> (*make_reader)(providers::ResponseDraft& draft);
};

constexpr EventFormat event_formats[] = {
    {providers::is_chat_event, providers::make_chat_reader},
    {providers::is_responses_event, providers::make_responses_reader},
    {providers::is_anthropic_event, providers::make_anthropic_reader},
    {providers::is_langchain_event, providers::make_langchain_reader},
    {providers::is_ai_sdk_event, providers::make_ai_sdk_reader},
    {providers::is_interaction_event, providers::make_interaction_reader},
    {providers::is_gemini_event, providers::make_gemini_reader},
    {providers::is_bedrock_event, providers::make_bedrock_reader},
    {providers::is_ollama_event, providers::make_ollama_reader},
};

/// An event may contain a whole response, and adds this much to its size and to the depth of its answer.
constexpr std::size_t event_envelope_bytes = 4096;
constexpr std::size_t event_envelope_depth = 10;

/// OpenAI's stream helper has a chunk in `chunk`. Mistral's SDK and the OpenAI Agents SDK have an event in `data`.
Value unwrap_event(Value event) {
  const std::string_view type = fields::get_string(event, "type");
  const Value inner = type == "chunk"                                ? event.find("chunk")
                      : type.empty() || type == "raw_response_event" ? event.find("data")
                                                                     : Value();
  return inner.is(Kind::object) ? inner : event;
}

/// Returns absent if `event` does not end the call with an error.
Value find_event_error(Value event, bool is_error, Arena& arena) {
  const std::string_view type = fields::get_string(event, "type");
  const Value error = fields::find_first_member(event, "error", "errorText");
  const bool has_error = !fields::get_string(error).empty() || !fields::get_members(error).empty();
  if (is_error || type == "error" || fields::get_string(event, "object") == "error") return has_error ? error : event;
  const std::string_view interaction_type = providers::get_string(event, "event_type");
  if (interaction_type == "error") return has_error ? error : event;
  // The `error` of another typed event is that of a tool.
  if (!type.empty() || !interaction_type.empty()) return {};
  if (has_error) return error;
  // Bedrock names the error in the event's key.
  for (const Member& member : fields::get_members(event)) {
    if (member.key.text().ends_with("Exception") && member.value.is(Kind::object))
      return ObjectBuilder(arena, member.value).set("type", member.key).build();
  }
  return {};
}

}  // namespace

EventAssembler::EventAssembler(AnswerObserver& observer, const Limits& limits)
    : max_response_bytes_(std::min<std::size_t>(limits.answer_bytes, UINT32_MAX - event_envelope_bytes)),
      max_answer_depth_(limits.answer_depth),
      draft_(observer),
      framer_(*this, max_response_bytes_ + event_envelope_bytes) {}

void EventAssembler::add_event(Value event) {
  if (event.is(Kind::string)) return add_event_text(event.text());
  has_input_ = true;
  if (!accepts_input()) return;
  ++event_count_;
  event_arena_.reset();
  read_event(event, false);
}

void EventAssembler::add_event_text(std::string_view text) {
  has_input_ = true;
  if (ascii::trim_start(text).starts_with('{')) return receive_event(text, {});
  add_body_bytes(text);
  add_body_bytes("\n");
}

void EventAssembler::add_body_bytes(std::string_view bytes) {
  has_input_ = true;
  if (accepts_input()) framer_.append_bytes(bytes);
}

void EventAssembler::add_failure(CallFailure failure) {
  if (!accepts_input()) return;
  failure.message = draft_.arena.copy_text(failure.message);
  input_failure_ = failure;
  draft_.record_failure(failure);
}

void EventAssembler::finish_input() {
  if (accepts_input()) framer_.finish_input();
  if (is_complete() && surrogate_joiner_.has_high_surrogate())
    reject_input(FailureCode::unknown_response, "an event has an unpaired surrogate");
}

void EventAssembler::reject_input(FailureCode code, std::string_view message) {
  add_failure({.gate = get_gate(code), .code = code, .message = message});
}

void EventAssembler::reject_line(std::uint64_t line_number, std::string_view line) {
  const bool is_wide = is_utf16(line);
  reject_input(
      FailureCode::unknown_response,
      is_wide ? std::string(utf16_message)
              : fmt::format("line {} of the stream is neither a JSON object nor an SSE field with one", line_number));
}

void EventAssembler::reject_long_event() {
  reject_input(FailureCode::size, fmt::format("size limit exceeded: event {} is too long (limits.answer_bytes = {})",
                                              event_count_ + 1, max_response_bytes_));
}

void EventAssembler::receive_event(std::string_view json, std::string_view name) {
  if (!accepts_input()) return;
  if (json.size() > max_response_bytes_ + event_envelope_bytes) return reject_long_event();
  ++event_count_;
  event_arena_.reset();
  const auto parse_event = [&](std::string_view text) {
    return Pool<JsonReader>::acquire_lease()->read(event_arena_.copy_text(text), event_arena_,
                                                   max_answer_depth_ + event_envelope_depth);
  };
  ParseResult parsed = parse_event(json);
  if (!parsed && json.contains("\\u")) parsed = parse_event(surrogate_joiner_.join_surrogates(json));
  if (parsed) return read_event(parsed->value, name == "error");
  if (parsed.error().kind == JsonErrorKind::too_deep) {
    return reject_input(FailureCode::depth,
                        fmt::format("depth limit exceeded: event {} is nested too deeply (limits.answer_depth = {})",
                                    event_count_, max_answer_depth_));
  }
  reject_input(FailureCode::unknown_response, fmt::format("event {} of the stream is not valid JSON at byte {}: {}",
                                                          event_count_, parsed.error().offset, parsed.error().reason));
}

void EventAssembler::read_event(Value event, bool is_error) {
  event = unwrap_event(event);
  const Value error = find_event_error(event, is_error, event_arena_);
  if (reader_ != nullptr) {
    reader_->read_event(event);
  } else {
    read_first_event(event);
  }
  draft_.record_error(draft_.body, error);
  if (draft_.body_size > max_response_bytes_)
    draft_.record_failure({.gate = Gate::limit, .code = FailureCode::size, .message = "the response is too long"});
}

void EventAssembler::read_first_event(Value event) {
  const auto* format = std::ranges::find_if(event_formats, [&](const EventFormat& row) { return row.matches(event); });
  const bool is_event = format != std::end(event_formats);
  if (!is_event && !has_provider_shape(event)) {
    has_unknown_event_ = has_unknown_event_ || fields::get_string(event, "type") != "ping";
  } else if (has_whole_response_) {
    reject_input(FailureCode::unknown_response, fmt::format("event {} follows a whole response", event_count_));
  } else if (is_event) {
    reader_ = format->make_reader(draft_);
    reader_->read_event(event);
  } else {
    // A server that cannot stream sends its response as the only event.
    draft_.body.merge_members(event);
    has_whole_response_ = draft_.is_complete = true;
  }
}

std::string EventAssembler::write_response() const {
  // A response with no choice is `unfinished`, and one with no member is `unknown_response`.
  if (draft_.body.is_null()) return has_unknown_event_ ? "{}" : R"({"object":"chat.completion"})";
  std::string json;
  draft_.body.write_json(json);
  return json;
}

Value EventAssembler::parse_response(Arena& arena) const {
  const std::size_t max_depth = max_answer_depth_ + JsonReader::default_max_depth + event_envelope_depth;
  const ParseResult parsed =
      Pool<JsonReader>::acquire_lease()->read(arena.copy_text(write_response()), arena, max_depth);
  return parsed ? parsed->value : Value();
}

StreamedUsage EventAssembler::read_streamed_usage() const {
  Arena arena;
  return {read_response(parse_response(arena), arena).usage, is_complete(), draft_.output.byte_count,
          draft_.output.delta_count};
}

}  // namespace gatelang::runtime
