// Gemini's generateContent and Interactions APIs.

#include <algorithm>
#include <utility>

#include "json/accessors.hpp"
#include "providers/members.hpp"
#include "providers/providers.hpp"

namespace gatelang::runtime::providers {
namespace {

constexpr StopReason interaction_statuses[] = {
    {"completed"},
    {"requires_action", std::nullopt, true},
    {"queued", FailureCode::unfinished},
    {"in_progress", FailureCode::unfinished},
    {"idle", FailureCode::unfinished},
    {"requires_continuation", FailureCode::unfinished},
    {"incomplete", FailureCode::token_limit},
    {"budget_exceeded", FailureCode::token_limit},
    {"failed", FailureCode::unknown_error},
};

/// Gemini omits the arguments of a call that has none.
void add_gemini_call(Value call, std::string_view arguments_key, ResponseBuilder& builder) {
  builder.add_tool_call(
      {fields::get_string(call, "id"), fields::get_string(call, "name"),
       fields::has_member(call, arguments_key) ? call.find(arguments_key) : Value::object(nullptr, 0)});
}

/// Returns the steps after the last `user_input`.
std::span<const Value> get_last_turn(std::span<const Value> steps) {
  std::size_t start = steps.size();
  while (start > 0 && fields::get_string(steps[start - 1], "type") != "user_input") --start;
  return steps.subspan(start);
}

}  // namespace

bool is_gemini(Value body) {
  const Value candidate = fields::get_first_item(body, "candidates");
  return fields::has_member(candidate.find("content"), "parts") || has_member(candidate, "finish_reason") ||
         has_member(body, "prompt_feedback") || fields::has_member(body, "usageMetadata") ||
         fields::has_member(body.find("usage_metadata"), "prompt_token_count");
}

void read_gemini_candidate(Value candidate, ResponseBuilder& builder) {
  builder.classify_stop_reason(get_string(candidate, "finish_reason"));
  for (const Value part : fields::get_items(candidate.find("content"), "parts")) {
    if (fields::is_true(part, "thought")) {
      builder.add_reasoning(part.find("text"));
    } else {
      builder.add_text(part.find("text"));
    }
    const Value call = get_member(part, "function_call");
    if (call.is_null_or_absent()) continue;
    if (get_member(call, "will_continue").is_identical(Value::boolean(true)) ||
        !get_items(call, "partial_args").empty())
      builder.fail(FailureCode::unfinished, "a function call has `willContinue` or `partialArgs`");
    add_gemini_call(call, "args", builder);
  }
}

bool is_gemini_interaction(Value body) {
  if (fields::get_string(body, "object") == "interaction") return true;
  // A log line may have a `status` and `steps` of its own, next to its `content`.
  if (!body.find("status").is(Kind::string) || fields::has_member(body, "content")) return false;
  return has_member(body.find("usage"), "total_input_tokens") ||
         (fields::has_member(body, "id") && (fields::has_member(fields::get_first_item(body, "errors"), "message") ||
                                             (body.find("steps").is(Kind::list) && body.find("steps").size() == 0))) ||
         std::ranges::any_of(fields::get_items(body, "steps"), [](Value step) {
           const std::string_view type = fields::get_string(step, "type");
           return type == "model_output" || type == "function_call" || type == "thought" || type == "user_input";
         });
}

void read_gemini_interaction(Value body, ResponseBuilder& builder) {
  const std::string_view status = fields::get_string(body, "status");
  if (status == "failed") builder.fail_with_error(fields::get_first_item(body, "errors"));
  const std::span<const Value> steps = get_last_turn(fields::get_items(body, "steps"));
  const std::vector<std::string_view> result_ids = collect_result_ids(steps, "function_result");
  // As in the SDK's `output_text`, the answer is the last run of `model_output` steps, which a thought does not end.
  bool starts_run = false;
  for (const Value step : steps) {
    const std::string_view type = fields::get_string(step, "type");
    if (type == "thought") {
      builder.add_content_part(step);
    } else if (type == "model_output") {
      if (std::exchange(starts_run, false)) builder.text_parts.clear();
      builder.fail_with_error(step.find("error"));
      builder.add_content(step.find("content"));
    } else {
      starts_run = true;
      if (type == "function_call" && !std::ranges::binary_search(result_ids, fields::get_string(step, "id")))
        add_gemini_call(step, "arguments", builder);
    }
  }
  builder.classify_stop_reason(status, interaction_statuses);
}

}  // namespace gatelang::runtime::providers
