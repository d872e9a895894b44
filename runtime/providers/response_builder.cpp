#include "providers/response_builder.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "json/accessors.hpp"

namespace gatelang::runtime::providers {
namespace {

Value join_text(std::span<const std::string_view> parts, Arena& arena) {
  if (parts.size() <= 1) return parts.empty() ? Value() : Value::string(parts.front());
  std::size_t size = 0;
  for (const std::string_view part : parts) size += part.size();
  char* joined = arena.allocate_array<char>(size);
  char* next = joined;
  for (const std::string_view part : parts) next = std::ranges::copy(part, next).out;
  return Value::string({joined, size});
}

}  // namespace

void ResponseBuilder::fail(FailureCode code, std::string_view detail) {
  if (!failure) failure = make_call_failure(code, detail, arena);
}

void ResponseBuilder::fail_with_error(Value error) {
  if (!failure && !error.is_null_or_absent()) failure = make_error_failure(error, 0, arena);
}

void ResponseBuilder::classify_stop_reason(std::string_view name, std::span<const StopReason> table) {
  if (name.empty()) return fail(FailureCode::unfinished, "it has no stop reason");
  const StopReason* reason = find_stop_reason(name, table);
  if (reason == nullptr) return fail(FailureCode::unknown_stop, name);
  if (reason->requires_tool_call) tool_stop_reason = name;
  if (reason->code) fail(*reason->code, name);
}

void ResponseBuilder::classify_native_stop_reason(std::string_view name) {
  if (name.empty()) return;
  const StopReason* reason = find_stop_reason(name, get_stop_reasons());
  if (reason != nullptr && reason->code) fail(*reason->code, name);
}

void ResponseBuilder::classify_normalized_stop_reason(std::string_view name, std::string_view native_name) {
  classify_native_stop_reason(native_name);
  classify_stop_reason((name.empty() || name == "other") && !native_name.empty() ? native_name : name);
}

void ResponseBuilder::add_text(Value text) {
  if (text.is(Kind::string)) text_parts.push_back(text.text());
}

void ResponseBuilder::add_reasoning(Value reasoning) {
  if (reasoning.is(Kind::string)) reasoning_parts.push_back(reasoning.text());
  for (const Value part : fields::get_items(reasoning)) reasoning_parts.push_back(fields::get_string(part, "text"));
}

void ResponseBuilder::add_content_part(Value part) {
  if (part.is(Kind::string)) return add_text(part);
  const std::string_view type = fields::get_string(part, "type");
  if (type == "text" || type == "output_text") {
    add_text(part.find("text"));
  } else if (type == "refusal") {
    fail(FailureCode::refused, fields::get_string(part, "refusal"));
  } else if (type == "thinking" || type == "reasoning" || type == "thought") {
    for (const std::string_view key : {"thinking", "reasoning", "text", "content", "summary"})
      add_reasoning(part.find(key));
  }
}

void ResponseBuilder::add_content(Value content) {
  add_text(content);
  for (const Value part : fields::get_items(content)) add_content_part(part);
}

void ResponseBuilder::add_tool_call(const ToolCall& call) {
  if (call.arguments.is_null_or_absent()) return fail(FailureCode::garbled, "a tool call has no arguments");
  tool_calls.push_back(call);
}

Response ResponseBuilder::build() {
  if (!tool_stop_reason.empty() && tool_calls.empty())
    fail(FailureCode::garbled, fmt::format("the stop reason is `{}`, but there is no tool call", tool_stop_reason));
  const Response content{.text = join_text(text_parts, arena),
                         .tool_calls = arena.copy_array<ToolCall>(tool_calls),
                         .reasoning = arena.copy_array<std::string_view>(reasoning_parts),
                         .model = model};
  if (!failure) return content;
  return {.failure = failure, .model = model, .unusable_content = arena.create<Response>(content)};
}

}  // namespace gatelang::runtime::providers
