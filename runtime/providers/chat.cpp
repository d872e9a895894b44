// OpenAI Chat Completions, and the APIs that share its message: compatible servers, Mistral, Cohere v2 and Ollama.

#include "json/accessors.hpp"
#include "providers/members.hpp"
#include "providers/providers.hpp"

namespace gatelang::runtime::providers {
namespace {

void add_chat_call(Value id, Value function, ToolCallKind kind, ResponseBuilder& builder) {
  builder.add_tool_call({.id = fields::get_string(id),
                         .name = fields::get_string(function, "name"),
                         .arguments = fields::find_first_member(function, "arguments", "input"),
                         .kind = kind});
}

void read_chat_message(Value message, ResponseBuilder& builder) {
  if (const std::string_view refusal = fields::get_string(message, "refusal"); !refusal.empty())
    builder.fail(FailureCode::refused, refusal);
  builder.add_content(message.find("content"));
  for (const std::string_view key : {"reasoning_content", "reasoning", "thinking", "tool_plan"})
    builder.add_reasoning(get_member(message, key));
  for (const Value call : get_items(message, "tool_calls")) {
    const bool is_custom = !fields::has_member(call, "function");
    add_chat_call(call.find("id"), call.find(is_custom ? "custom" : "function"),
                  is_custom ? ToolCallKind::custom : ToolCallKind::function, builder);
  }
  if (const Value legacy = get_member(message, "function_call");
      builder.tool_calls.empty() && !legacy.is_null_or_absent())
    add_chat_call({}, legacy, ToolCallKind::function, builder);
}

void classify_finish_reason(Value choice, ResponseBuilder& builder) {
  const Value litellm_reason = get_member(get_member(choice, "provider_specific_fields"), "native_finish_reason");
  builder.classify_native_stop_reason(fields::get_string(litellm_reason));
  builder.classify_native_stop_reason(get_string(choice, "native_finish_reason"));  // OpenRouter
  builder.classify_stop_reason(get_string(choice, "finish_reason"));
  // LiteLLM rewrites every reason that it does not know to `stop`.
  if (litellm_reason.is(Kind::string) && find_stop_reason(litellm_reason.text(), get_stop_reasons()) == nullptr)
    builder.classify_stop_reason(litellm_reason.text());
}

bool has_finish_reason_key(Value choice) { return has_key(choice, "finish_reason") || has_key(choice, "finishReason"); }

}  // namespace

bool is_openai_chat(Value body) {
  const Value choice = fields::get_first_item(body, "choices");
  return fields::get_string(body, "object") == "chat.completion" || fields::has_member(choice, "message") ||
         (fields::has_member(choice, "text") && has_finish_reason_key(choice));
}

void read_openai_choice(Value choice, ResponseBuilder& builder) {
  if (const Value message = choice.find("message"); !message.is_null_or_absent()) {
    read_chat_message(message, builder);
  } else if (const std::span<const Value> messages = fields::get_items(choice, "messages"); !messages.empty()) {
    // Mistral lists the turns of the tools that it executed, and then the answer.
    if (fields::get_string(messages.back(), "role") != "tool") read_chat_message(messages.back(), builder);
  } else {
    builder.add_text(choice.find("text"));
  }
  classify_finish_reason(choice, builder);
}

/// A Cohere v2 body has the shape of a single choice.
bool is_cohere(Value body) {
  return fields::get_string(body.find("message"), "role") == "assistant" && has_finish_reason_key(body);
}

bool is_ollama(Value body) {
  return (has_key(body, "done") || has_key(body, "done_reason")) &&
         (body.find("message").is(Kind::object) || body.find("response").is(Kind::string));
}

void read_ollama(Value body, ResponseBuilder& builder) {
  if (!fields::is_true(body, "done")) builder.fail(FailureCode::unfinished, "`done` is not true");
  builder.classify_stop_reason(get_string(body, "done_reason"));
  builder.add_text(body.find("response"));
  builder.add_reasoning(body.find("thinking"));
  read_chat_message(body.find("message"), builder);
}

}  // namespace gatelang::runtime::providers
