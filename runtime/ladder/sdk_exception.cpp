#include "ladder/sdk_exception.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <span>
#include <stdexcept>

#include "json/accessors.hpp"
#include "json/reader.hpp"
#include "providers/call_failure.hpp"
#include "providers/error_body.hpp"

namespace gatelang::runtime {
namespace {

// In a name pattern, `*` at the start or the end matches any text.

/// Timeouts and lost connections: Python's classes, those of its HTTP clients, and Node's error codes.
constexpr std::string_view connection_error_patterns[] = {
    "*ConnectionError",
    "*TimeoutError",
    "Timeout",
    "TransportError",
    "HTTPClientError",
    "ChunkedEncodingError",
    "ClientPayloadError",
    "IncompleteRead*",
    "ProtocolError",
    "URLError",
    "ECONN*",
    "ETIMEDOUT",
    "EPIPE",
    "ENOTFOUND",
    "EAI_AGAIN",
    "EHOSTUNREACH",
    "ENETUNREACH",
    "UND_ERR_*",
    "ERR_HTTP2_STREAM_*",
    "ERR_HTTP2_SESSION_ERROR",
    "ERR_STREAM_PREMATURE_CLOSE",
};

/// Exceptions that only wrap the one that describes the failure.
constexpr std::string_view wrapper_patterns[] = {"AI_RetryError", "AI_NoOutputGeneratedError"};

/// With a body and no error status, these are errors that arrived in a stream, after HTTP 200.
constexpr std::string_view provider_error_patterns[] = {
    "APIError",        "ApiError",         "ResponseError",          "EventStreamError",
    "AI_APICallError", "ServiceException", "AI_StreamProviderError", "BedrockRuntimeServiceException",
};

/// An exception with no error status and no error body.
struct ExceptionMapping {
  std::string_view name_pattern;
  std::string_view message_prefix;
  FailureCode code;
  bool used_tokens = false;
};

constexpr ExceptionMapping exception_mappings[] = {
    {"LengthFinishReasonError", "", FailureCode::token_limit, true},
    {"ContentFilterFinishReasonError", "", FailureCode::filtered, true},
    {"AI_NoObjectGeneratedError", "", FailureCode::garbled, true},
    {"AI_InvalidToolInputError", "", FailureCode::garbled, true},
    {"AI_NoSuchToolError", "", FailureCode::garbled, true},
    {"AI_ToolChoiceViolationError", "", FailureCode::no_tool_call, true},
    {"AI_NoOutputGeneratedError", "", FailureCode::unfinished},
    {"AI_EmptyResponseBodyError", "", FailureCode::unfinished},
    {"IncompleteStreamError", "", FailureCode::unfinished},
    {"OpenAIError", "missing finish_reason", FailureCode::unfinished},
    {"OpenAIError", "request ended without sending", FailureCode::unfinished},
    {"OpenAIError", "stream ended without producing", FailureCode::unfinished},
    {"AnthropicError", "request ended without sending", FailureCode::unfinished},
    {"AnthropicError", "stream ended without producing", FailureCode::unfinished},
    {"RuntimeError", "Didn't receive a `response.completed` event", FailureCode::unfinished},
    {"Error", "Did not receive done or success response", FailureCode::unfinished},
    {"APIResponseValidationError", "", FailureCode::unknown_response},
    {"UnknownApiResponseError", "", FailureCode::unknown_response},
    {"AI_InvalidResponseDataError", "", FailureCode::unknown_response},
};

bool has_exception_name(Value exception, std::string_view pattern) {
  return std::ranges::any_of(fields::get_items(exception, "names"), [&](Value item) {
    const std::string_view actual = fields::get_string(item);
    if (pattern.starts_with('*')) return actual.ends_with(pattern.substr(1));
    return pattern.ends_with('*') ? actual.starts_with(pattern.substr(0, pattern.size() - 1)) : actual == pattern;
  });
}

bool has_any_exception_name(Value exception, std::span<const std::string_view> patterns) {
  return std::ranges::any_of(patterns,
                             [&](std::string_view pattern) { return has_exception_name(exception, pattern); });
}

bool is_connection_error(Value exception) {
  if (!exception.is(Kind::object)) return false;
  return has_any_exception_name(exception, connection_error_patterns) || is_connection_error(exception.find("cause"));
}

/// Ollama's Node client throws a base `Error` for an error in a stream, so only its stack frame identifies it.
bool is_ollama_stream_error(Value exception) {
  const std::string_view frame = fields::get_string(exception, "origin");
  return frame.contains("[Symbol.asyncIterator]") && frame.contains("/ollama/dist/");
}

FailedCall classify_error_response(Value exception, std::int64_t status, Arena& arena) {
  const Value error = extract_error(fields::find_first_member(exception, "body", "message"), arena);
  const Value headers = exception.find("headers");
  const RetryHints hints{fields::get_string(headers, "retry-after-ms"), fields::get_string(headers, "retry-after"),
                         error};
  if (status == 0 && classify_error(error, 0) == FailureCode::unknown_error) {
    // The provider had accepted the request, so this is a server error.
    return {make_call_failure(FailureCode::server_error, get_error_message(error), arena), hints};
  }
  return {make_error_failure(error, status, arena), hints};
}

FailedCall apply_exception_mapping(const ExceptionMapping& mapping, Value exception, Arena& arena) {
  FailedCall call{.failure = make_call_failure(mapping.code, fields::get_string(exception, "message"), arena),
                  .used_tokens = mapping.used_tokens};
  if (!fields::has_member(exception, "response")) return call;
  // The SDK rejected this response, so its text is never released.
  const Response response = read_response(exception.find("response"), arena);
  call.usage = response.usage;
  if (response.failure && response.failure->code != FailureCode::unknown_response) call.failure = *response.failure;
  return call;
}

std::optional<FailedCall> classify_description(Value exception, Arena& arena) {
  if (has_any_exception_name(exception, wrapper_patterns) && fields::has_member(exception, "cause")) {
    return classify_description(exception.find("cause"), arena);
  }
  const std::string_view message = fields::get_string(exception, "message");
  const Value status_value = fields::find_first_member(exception, "host_status", "status");
  const std::int64_t status = status_value.is(Kind::integer) ? status_value.as_integer() : 0;
  if (status >= 400 && status < 600) return classify_error_response(exception, status, arena);
  if (fields::has_member(exception, "host_status"))
    return make_failed_call(static_cast<int>(status), message, {}, arena);
  if (is_connection_error(exception)) return make_failed_call(0, message, {}, arena);
  for (const ExceptionMapping& mapping : exception_mappings) {
    if (has_exception_name(exception, mapping.name_pattern) && message.starts_with(mapping.message_prefix)) {
      return apply_exception_mapping(mapping, exception, arena);
    }
  }
  const bool has_error_body = fields::has_member(exception, "body") || status != 0;
  if ((has_error_body && has_any_exception_name(exception, provider_error_patterns)) ||
      is_ollama_stream_error(exception)) {
    return classify_error_response(exception, 0, arena);
  }
  return {};
}

}  // namespace

FailedCall make_failed_call(int status, std::string_view detail, std::string_view retry_after, Arena& arena) {
  const Value error = extract_error(Value::string(arena.copy_text(detail)), arena);
  return {.failure = make_status_failure(status, detail, arena),
          .retry_hints = {.retry_after = retry_after, .error = error},
          .is_connection_lost = status == 0};
}

std::optional<FailedCall> classify_exception(std::string_view description_json, Arena& arena) {
  const ParseResult parsed = JsonReader().read(arena.copy_text(description_json), arena);
  if (!parsed)
    throw std::invalid_argument(fmt::format("the exception's description is not JSON: {}", parsed.error().reason));
  return classify_description(parsed->value, arena);
}

}  // namespace gatelang::runtime
