// Results of the Vercel AI SDK's `generateText`, `generateObject` and `doGenerate`.

#include <string>

#include "json/accessors.hpp"
#include "json/writer.hpp"
#include "providers/members.hpp"
#include "providers/providers.hpp"

namespace gatelang::runtime::providers {
namespace {

constexpr std::string_view ai_sdk_model_paths[] = {"response.model_id", "model.model_id"};

/// A serialized `generateText` result has only its `steps`. Other results are themselves the only step.
Value get_last_step(Value body) {
  const std::span<const Value> steps = fields::get_items(body, "steps");
  return !steps.empty() && fields::has_member(steps.back(), "finishReason") ? steps.back() : body;
}

void classify_ai_sdk_stop(Value step, ResponseBuilder& builder) {
  // At the provider level the reason is `{unified, raw}`.
  const Value reason = step.find("finishReason");
  const std::string_view unified =
      reason.is(Kind::object) ? fields::get_string(reason, "unified") : fields::get_string(reason);
  const std::string_view raw =
      reason.is(Kind::object) ? fields::get_string(reason, "raw") : fields::get_string(step, "rawFinishReason");
  builder.classify_normalized_stop_reason(unified, raw);
}

void add_ai_sdk_call(Value call, ResponseBuilder& builder) {
  if (fields::is_true(call, "providerExecuted")) return;
  builder.add_tool_call({fields::get_string(call, "toolCallId"), fields::get_string(call, "toolName"),
                         fields::find_first_member(call, "input", "args")});
}

void add_ai_sdk_part(Value part, ResponseBuilder& builder) {
  const std::string_view type = fields::get_string(part, "type");
  if (type == "tool-call") return add_ai_sdk_call(part, builder);
  if (type != "tool-approval-request") return builder.add_content_part(part);
  // The call of a tool that the host executes is already a part of its own.
  if (fields::has_member(part, "toolCall") && !fields::is_true(part.find("toolCall"), "providerExecuted")) return;
  builder.add_tool_call(
      {.id = fields::get_string(part, "approvalId"), .name = type, .arguments = part, .kind = ToolCallKind::built_in});
}

}  // namespace

bool is_ai_sdk(Value body) {
  const Value step = get_last_step(body);
  if (!fields::has_member(step, "finishReason")) return false;
  const Value content = step.find("content");
  if (!content.is(Kind::list))
    return content.is_null_or_absent() && (fields::has_member(step, "text") || has_key(step, "object"));
  return content.size() == 0 || fields::has_member(content.items().front(), "type");
}

void read_ai_sdk(Value body, ResponseBuilder& builder) {
  const Value step = get_last_step(body);
  builder.model = find_first_string(step, ai_sdk_model_paths);
  classify_ai_sdk_stop(step, builder);
  if (step.find("content").is(Kind::list)) {
    for (const Value part : fields::get_items(step, "content")) add_ai_sdk_part(part, builder);
  } else if (has_key(step, "object")) {
    // `generateObject` keeps only the parsed answer, which may have come from a tool call.
    std::string json;
    write_json(json, step.find("object"));
    builder.add_text(Value::string(builder.arena.copy_text(json)));
    builder.tool_stop_reason = {};
  } else {
    builder.add_text(step.find("text"));
    builder.add_reasoning(step.find("reasoning"));
    for (const Value call : fields::get_items(step, "toolCalls")) add_ai_sdk_call(call, builder);
  }
}

}  // namespace gatelang::runtime::providers
