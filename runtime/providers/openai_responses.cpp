// The OpenAI Responses API.

#include <algorithm>

#include "json/accessors.hpp"
#include "providers/members.hpp"
#include "providers/providers.hpp"

namespace gatelang::runtime::providers {
namespace {

constexpr StopReason openai_statuses[] = {
    {"completed"},
    {"queued", FailureCode::unfinished},
    {"in_progress", FailureCode::unfinished},
    {"failed", FailureCode::unknown_error},
};

/// Items that are for the host even without a `call_id`.
constexpr std::string_view host_item_types[] = {"shell_call", "local_shell_call", "apply_patch_call", "computer_call",
                                                "mcp_approval_request"};
/// Calls that have a `call_id` but are not built-in calls for the host.
constexpr std::string_view other_call_types[] = {"function_call", "custom_tool_call", "clock_call"};

/// A `call_id` is how the host returns a result, so a call of an unknown type that has one is for the host.
bool is_host_call(Value item) {
  const std::string_view type = fields::get_string(item, "type");
  const std::string_view execution = fields::get_string(item, "execution");
  if (execution == "server" || fields::get_string(item.find("environment"), "type") == "container_reference")
    return false;
  if (execution == "client" || std::ranges::contains(host_item_types, type)) return !type.ends_with("_output");
  return type.ends_with("_call") && has_member(item, "call_id") && !std::ranges::contains(other_call_types, type);
}

Value get_action(Value item) {
  for (const std::string_view key : {"action", "operation", "arguments"}) {
    if (const Value action = item.find(key); action.is(Kind::object)) return action;
  }
  return item;
}

}  // namespace

bool is_openai_response(Value body) {
  return fields::get_string(body, "object") == "response" ||
         (fields::has_member(body, "status") &&
          (fields::has_member(fields::get_first_item(body, "output"), "type") || has_key(body, "incomplete_details")));
}

void classify_openai_status(Value source, ResponseBuilder& builder) {
  if (const Value reason = get_member(get_member(source, "incomplete_details"), "reason"); !reason.is_null_or_absent())
    builder.classify_stop_reason(fields::get_string(reason));
  builder.classify_stop_reason(fields::get_string(source, "status"), openai_statuses);
}

void add_built_in_calls(std::span<const Value> items, ResponseBuilder& builder) {
  const std::vector<std::string_view> result_ids = collect_result_ids(items, "_output");
  for (const Value item : items) {
    if (!is_host_call(item)) continue;
    const std::string_view type = fields::get_string(item, "type");
    const std::string_view call_id = get_string(item, "call_id");
    if (std::ranges::binary_search(result_ids, call_id)) continue;
    // `in_progress` is not a failure here: it also describes a call that waits for the host.
    if (fields::get_string(item, "status") == "incomplete") builder.fail(FailureCode::unfinished, type);
    builder.add_tool_call({.id = call_id.empty() ? fields::get_string(item, "id") : call_id,
                           .name = type,
                           .arguments = get_action(item),
                           .kind = ToolCallKind::built_in});
  }
}

void read_openai_response(Value body, ResponseBuilder& builder) {
  classify_openai_status(body, builder);
  const std::span<const Value> items = fields::get_items(body, "output");
  for (const Value item : items) {
    const std::string_view type = fields::get_string(item, "type");
    if (type == "function_call" || type == "custom_tool_call") {
      builder.add_tool_call({get_string(item, "call_id"), fields::get_string(item, "name"),
                             fields::find_first_member(item, "arguments", "input"),
                             fields::get_string(item, "namespace"),
                             type == "function_call" ? ToolCallKind::function : ToolCallKind::custom});
    } else if (type == "message" && is_final_phase(item)) {
      builder.add_content(item.find("content"));
    } else {
      if (type == "message") builder.add_reasoning(item.find("content"));
      if (type == "reasoning") builder.add_content_part(item);
      continue;
    }
    if (fields::has_member(item, "status")) classify_openai_status(item, builder);
  }
  add_built_in_calls(items, builder);
}

bool is_final_phase(Value item) {
  return !fields::has_member(item, "phase") || fields::get_string(item, "phase") == "final_answer";
}

}  // namespace gatelang::runtime::providers
