#include "providers/response.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "json/accessors.hpp"
#include "providers/lost_call.hpp"
#include "providers/members.hpp"
#include "providers/providers.hpp"
#include "providers/usage.hpp"
#include "text/ascii.hpp"
#include "values/equality.hpp"

namespace gatelang::runtime {
namespace {

constexpr std::string_view model_paths[] = {"model", "model_version", "response_metadata.model_name",
                                            "response_metadata.model"};

/// Returns absent if `body` reports no error.
Value find_error_member(Value body) {
  // Gemini may wrap an error body in an array.
  if (fields::get_items(body).size() == 1) body = body.items().front();
  if (fields::get_string(body, "object") == "error") return body;
  if (fields::has_member(body, "error")) return body.find("error");
  return fields::has_member(body, "Error") && fields::has_member(body, "ResponseMetadata") ? body.find("Error")
                                                                                           : Value();
}

Response read_choice(const providers::Provider& provider, Value choice, Arena& arena) {
  providers::ResponseBuilder builder{arena};
  if (!provider.choices_key.empty()) builder.fail_with_error(choice.find("error"));
  provider.read_choice(choice, builder);
  return builder.build();
}

bool is_same_call(const ToolCall& left, const ToolCall& right) {
  Budget unlimited;
  return left.name == right.name && left.name_space == right.name_space && left.kind == right.kind &&
         equal(left.arguments, right.arguments, unlimited);
}

/// Only the host may select among choices, so several choices pass only if they are equal.
Response read_choices(const providers::Provider& provider, std::span<const Value> choices, Arena& arena) {
  if (choices.empty())
    return {.failure = make_call_failure(FailureCode::unfinished, "it has no choice or candidate", arena)};
  const Response first = read_choice(provider, choices.front(), arena);
  if (first.failure) return first;
  for (const Value choice : choices.subspan(1)) {
    const Response next = read_choice(provider, choice, arena);
    if (next.failure) return next;
    if (fields::get_string(first.text) != fields::get_string(next.text) ||
        !std::ranges::equal(first.tool_calls, next.tool_calls, is_same_call)) {
      CallFailure failure =
          make_call_failure(FailureCode::ambiguous, "its choices differ; check them one at a time", arena);
      failure.retry = false;  // A retry would request several choices again.
      return {.failure = failure};
    }
  }
  return first;
}

Response read_body_content(Value body, Arena& arena) {
  if (const Value error = find_error_member(body); !error.is(Kind::absent)) {
    const Value botocore_status = body.find("ResponseMetadata").find("HTTPStatusCode");
    return {.failure =
                make_error_failure(error, botocore_status.is(Kind::integer) ? botocore_status.as_integer() : 0, arena)};
  }
  if (const Value blocked = providers::get_nested_member(body, "prompt_feedback.block_reason");
      !blocked.is_null_or_absent())
    return {.failure = make_call_failure(FailureCode::filtered, fields::get_string(blocked), arena)};
  const providers::Provider* provider = providers::find_provider(body);
  if (provider == nullptr) return {.failure = make_call_failure(FailureCode::unknown_response, {}, arena)};
  if (provider->choices_key.empty()) return read_choice(*provider, body, arena);
  return read_choices(*provider, fields::get_items(body, provider->choices_key), arena);
}

/// Adds the model and the usage, which a failed call has too.
Response read_body(Value body, Arena& arena) {
  Response response = read_body_content(body, arena);
  if (const Value message = providers::find_langchain_message(body); !message.is_null_or_absent()) body = message;
  if (response.model.empty()) response.model = providers::find_first_string(body, model_paths);
  response.usage = read_usage(body);
  return response;
}

bool is_http_envelope(Value value) {
  return value.find("status_code").is(Kind::integer) &&
         (fields::has_member(value, "body") || fields::has_member(value, "request_id"));
}

Response read_http_envelope(Value envelope, Arena& arena) {
  const std::int64_t status = envelope.find("status_code").as_integer();
  if (status / 100 == 2) return read_body(envelope.find("body"), arena);
  return {.failure = make_error_failure(envelope.find("body"), status, arena)};
}

bool is_openai_batch_line(Value line) { return is_http_envelope(line.find("response")); }

Response read_openai_batch_line(Value line, Arena& arena) { return read_http_envelope(line.find("response"), arena); }

bool is_anthropic_batch_line(Value line) {
  return fields::has_member(line, "custom_id") && fields::has_member(line.find("result"), "type");
}

Response read_anthropic_batch_line(Value line, Arena& arena) {
  const Value result = line.find("result");
  const std::string_view type = fields::get_string(result, "type");
  if (type == "succeeded") return read_body(result.find("message"), arena);
  if (type != "errored")
    return {.failure =
                make_call_failure(type == "expired" ? FailureCode::timeout : FailureCode::unknown_error, type, arena)};
  const Value error = result.find("error");
  return {.failure = make_error_failure(fields::has_member(error, "error") ? error.find("error") : error, 0, arena)};
}

bool is_bedrock_batch_line(Value line) { return fields::has_member(line, "modelOutput"); }

Response read_bedrock_batch_line(Value line, Arena& arena) { return read_body(line.find("modelOutput"), arena); }

bool is_vertex_batch_line(Value line) {
  return fields::has_member(line, "processed_time") && fields::has_member(line, "request");
}

bool is_gemini_batch_line(Value line) {
  const Value body = line.find("response");
  return (body.is(Kind::object) && providers::is_gemini(body)) || is_vertex_batch_line(line);
}

Response read_gemini_batch_line(Value line, Arena& arena) {
  if (is_vertex_batch_line(line) && !fields::get_string(line, "status").empty())
    return {.failure = make_error_failure(line.find("status"), 0, arena)};
  return read_body(line.find("response"), arena);
}

/// An object that wraps a provider's body.
struct EnvelopeFormat {
  bool (*matches)(Value value);
  Response (*read)(Value value, Arena& arena);
};

constexpr EnvelopeFormat envelope_formats[] = {
    {is_http_envelope, read_http_envelope},
    {is_openai_batch_line, read_openai_batch_line},
    {is_anthropic_batch_line, read_anthropic_batch_line},
    {is_bedrock_batch_line, read_bedrock_batch_line},
    {is_gemini_batch_line, read_gemini_batch_line},
};

const EnvelopeFormat* find_envelope_format(Value value) {
  const auto* found =
      std::ranges::find_if(envelope_formats, [&](const EnvelopeFormat& format) { return format.matches(value); });
  return found == std::end(envelope_formats) ? nullptr : found;
}

}  // namespace

bool is_call_to(const ToolCall& call, std::string_view tool) {
  if (call.name == tool) return true;
  return !call.name_space.empty() && tool.size() == call.name_space.size() + 1 + call.name.size() &&
         tool.starts_with(call.name_space) && tool[call.name_space.size()] == '.' && tool.ends_with(call.name);
}

bool is_response(Value value) { return has_provider_shape(value) || !find_error_member(value).is(Kind::absent); }

bool has_provider_shape(Value value) {
  return providers::find_provider(value) != nullptr || find_envelope_format(value) != nullptr;
}

Response read_response(Value response, Arena& arena) {
  const EnvelopeFormat* envelope = fields::has_member(response, "error") ? nullptr : find_envelope_format(response);
  return envelope != nullptr ? envelope->read(response, arena) : read_body(response, arena);
}

Value select_answer(Response& response, std::string_view tool, Arena& arena) {
  const auto fail = [&](FailureCode code, std::string_view detail) {
    response.failure = make_call_failure(code, detail, arena);
    return Value();
  };
  if (response.failure) return {};
  if (tool.empty() && !ascii::trim_start(fields::get_string(response.text)).empty()) return response.text;
  if (!tool.empty() && detect_lost_call(response, [&](std::string_view name) { return name == tool; }, arena))
    return {};
  const ToolCall* selected = nullptr;
  for (const ToolCall& call : response.tool_calls) {
    if (!tool.empty() && !is_call_to(call, tool)) continue;
    if (selected != nullptr && !is_same_call(*selected, call))
      return fail(FailureCode::ambiguous, "its tool calls differ");
    selected = &call;
  }
  if (selected != nullptr && tool.empty() && selected->kind == ToolCallKind::built_in)
    return fail(FailureCode::unfinished, fmt::format("it waits for the host to handle a `{}`", selected->name));
  if (selected != nullptr) return selected->arguments;
  if (!tool.empty()) return fail(FailureCode::no_tool_call, tool);
  return response.text.is(Kind::string) ? response.text : fail(FailureCode::empty, {});
}

}  // namespace gatelang::runtime
