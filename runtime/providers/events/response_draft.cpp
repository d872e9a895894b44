#include "providers/events/response_draft.hpp"

#include <string>

#include "json/accessors.hpp"
#include "providers/call_failure.hpp"
#include "providers/members.hpp"
#include "providers/stop_reasons.hpp"
#include "values/number.hpp"

namespace gatelang::runtime::providers {

void ResponseDraft::count_output(std::string_view fragment) {
  output.byte_count += fragment.size();
  if (!fragment.empty()) ++output.delta_count;
}

void ResponseDraft::append_hidden_text(DraftValue& target, Value fragment) {
  if (!fragment.is(Kind::string)) return;
  target.append_text(fragment.text());
  count_output(fragment.text());
}

void ResponseDraft::append_answer_text(DraftValue& target, Value fragment, TextPosition position) {
  append_hidden_text(target, fragment);
  if (fields::get_string(fragment).empty() || is_text_suspended_) return;
  if (position < last_text_position_) return suspend_text();
  last_text_position_ = position;
  observer_.append_text(fragment.text());
}

void ResponseDraft::start_call(const DraftValue& arguments, const ToolCall& call) {
  if (call_indexes_.try_emplace(&arguments, call_indexes_.size()).second) observer_.start_call(call);
}

void ResponseDraft::defer_call(const DraftValue& arguments, const DraftValue& id, const DraftValue& name,
                               ToolCallKind kind) {
  deferred_calls_.push_back({&arguments, &id, &name, kind});
}

void ResponseDraft::start_deferred_calls() {
  for (const DeferredCall& call : std::exchange(deferred_calls_, {})) {
    if (!call.name->get_text().empty())
      start_call(*call.arguments, {call.id->get_text(), call.name->get_text(), Value(), {}, call.kind});
  }
}

void ResponseDraft::append_arguments(DraftValue& arguments, Value fragment) {
  if (fields::get_string(fragment).empty()) return;
  start_deferred_calls();
  append_hidden_text(arguments, fragment);
  if (const auto call = call_indexes_.find(&arguments); call != call_indexes_.end())
    observer_.append_arguments(call->second, fragment.text());
}

void ResponseDraft::add_whole_call(DraftValue& arguments, const ToolCall& call) {
  arguments.set_value(call.arguments);
  if (!call.arguments.is_null_or_absent()) add_assembled_call(arguments, call);
}

void ResponseDraft::add_assembled_call(const DraftValue& arguments, const ToolCall& call) {
  if (call_indexes_.contains(&arguments)) return;
  start_call(arguments, {call.id, call.name, Value(), call.name_space, call.kind});
  std::string json(arguments.get_text());
  if (!arguments.is_string()) arguments.write_json(json);
  count_output(json);
  observer_.append_arguments(call_indexes_.size() - 1, json);
}

void ResponseDraft::discard_text() {
  if (std::exchange(last_text_position_, std::nullopt)) observer_.discard_text();
  is_text_suspended_ = false;
}

void ResponseDraft::suspend_text() {
  discard_text();
  is_text_suspended_ = true;
}

void ResponseDraft::discard_calls() {
  if (!call_indexes_.empty()) observer_.discard_calls();
  call_indexes_.clear();
  deferred_calls_.clear();
}

void ResponseDraft::restart_response() {
  if (failure) return;
  discard_text();
  discard_calls();
  body.clear();
  is_complete = false;
}

void ResponseDraft::record_failure(const CallFailure& cause) {
  if (!failure) failure = cause;
}

void ResponseDraft::record_refusal(Value fragment) {
  if (!failure && !fields::get_string(fragment).empty()) failure = make_call_failure(FailureCode::refused, {}, arena);
}

void ResponseDraft::record_error(DraftValue& target, Value error) {
  if (error.is_null_or_absent() || !target["error"].is_null()) return;
  target["error"].set_value(error);
  if (!failure) failure = make_error_failure(error, 0, arena);
}

void ResponseDraft::set_stop_reason(DraftValue& target, std::string_view key, std::string_view reason) {
  if (reason.empty()) return;
  // Gemini's SDK follows `CONTINUATION` with the events of another request.
  if (const std::string_view earlier = target.get_text(key); !earlier.empty() && earlier != "CONTINUATION") {
    const StopReason* known = find_stop_reason(earlier, get_stop_reasons());
    if (known == nullptr || known->code) return;
  }
  target[key].set_text(reason);
}

std::int64_t get_index(Value object, std::string_view snake_case_name, std::int64_t default_index) {
  const Value value = get_member(object, snake_case_name);
  const std::optional<std::int64_t> index = value.is_number() ? to_integer(value) : std::nullopt;
  // The upper bound leaves room to append elements after the index.
  return index && *index >= 0 && *index <= INT32_MAX ? *index : default_index;
}

}  // namespace gatelang::runtime::providers
