// LangChain's `AIMessage`.

#include <fmt/format.h>
#include <ranges>
#include <vector>

#include "json/accessors.hpp"
#include "providers/members.hpp"
#include "providers/providers.hpp"

namespace gatelang::runtime::providers {
namespace {

/// Where the integrations store the provider's own stop reason.
constexpr std::string_view langchain_reason_paths[] = {
    "response_metadata.finish_reason", "response_metadata.stop_reason", "response_metadata.done_reason",
    "additional_kwargs.finish_reason", "additional_kwargs.stop_reason",
};

void classify_langchain_stop(Value message, ResponseBuilder& builder) {
  const Value metadata = get_member(message, "response_metadata");
  const std::string_view native_reason = find_first_string(message, langchain_reason_paths);
  const std::string_view normalized_reason = get_string(metadata, "normalized_finish_reason");
  builder.classify_native_stop_reason(get_string(metadata, "native_finish_reason"));
  const bool has_status = fields::has_member(metadata, "status");
  if (has_status) classify_openai_status(metadata, builder);
  if (const std::string_view state = get_string(metadata, "finish_state"); !state.empty() && state != "complete")
    builder.fail(FailureCode::unfinished, state);
  if (!has_status || !normalized_reason.empty() || !native_reason.empty())
    builder.classify_normalized_stop_reason(normalized_reason, native_reason);
}

}  // namespace

Value find_langchain_message(Value body) {
  const std::string_view type = fields::get_string(body, "type");
  if (type == "ai") {
    const Value message = body.find("data").is(Kind::object) ? body.find("data") : body;
    return has_member(message, "response_metadata") ? message : Value();
  }
  if (type != "constructor") return {};
  const std::span<const Value> class_path = fields::get_items(body, "id");
  return !class_path.empty() && fields::get_string(class_path.back()) == "AIMessage" ? body.find("kwargs") : Value();
}

bool is_langchain(Value body) { return find_langchain_message(body).is(Kind::object); }

void read_langchain(Value body, ResponseBuilder& builder) {
  const Value message = find_langchain_message(body);
  const Value extras = get_member(message, "additional_kwargs");
  if (const std::string_view refusal = fields::get_string(extras, "refusal"); !refusal.empty())
    builder.fail(FailureCode::refused, refusal);
  const Value content = message.find("content");
  builder.add_text(content);
  // Blocks that LangChain has no standard form for, and in its older format the items of OpenAI Responses.
  std::vector<Value> provider_items(std::from_range, get_items(extras, "tool_outputs"));
  for (const Value block : fields::get_items(content)) {
    if (is_final_phase(block)) builder.add_content_part(block);
    provider_items.push_back(fields::get_string(block, "type") == "non_standard" ? block.find("value") : block);
  }
  builder.add_reasoning(get_member(extras, "reasoning_content"));
  classify_langchain_stop(message, builder);
  for (const Value call : get_items(message, "invalid_tool_calls"))
    builder.fail(FailureCode::garbled,
                 fmt::format("the call to `{}` is in `invalid_tool_calls`", fields::get_string(call, "name")));
  for (const Value call : get_items(message, "tool_calls"))
    builder.add_tool_call({fields::get_string(call, "id"), fields::get_string(call, "name"), call.find("args")});
  add_built_in_calls(provider_items, builder);
}

}  // namespace gatelang::runtime::providers
