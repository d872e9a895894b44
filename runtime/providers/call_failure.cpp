#include "providers/call_failure.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <string>

#include "providers/error_body.hpp"
#include "text/utf8.hpp"

namespace gatelang::runtime {
namespace {

struct CallFailureInfo {
  FailureCode code;
  bool retry;
  std::string_view message;
};

constexpr CallFailureInfo call_failure_table[] = {
    {FailureCode::token_limit, false, "the call reached a token limit"},
    {FailureCode::refused, false, "the model refused"},
    {FailureCode::filtered, false, "the provider's filter blocked the call"},
    {FailureCode::unfinished, true, "the response is incomplete"},
    {FailureCode::garbled, true, "the provider could not parse the model's output"},
    {FailureCode::unknown_stop, false, "the stop reason is not known to mean success"},
    {FailureCode::timeout, true, "the call timed out or lost its connection"},
    {FailureCode::rate_limited, true, "the provider's rate limit is exceeded"},
    {FailureCode::quota_exhausted, false, "the account's quota or credit is exhausted"},
    {FailureCode::server_error, true, "the provider failed"},
    {FailureCode::request_error, false, "the provider did not accept the request"},
    {FailureCode::unknown_response, false, "this is not a response of a known provider"},
    {FailureCode::no_tool_call, true, "the model did not call the tool"},
    {FailureCode::empty, true, "the response has no text and no tool call"},
    {FailureCode::ambiguous, true, "the response has more than one answer"},
};

std::string format_status(std::int64_t status, std::string_view detail) {
  if (status == 0) return std::string(detail);
  return fmt::format("HTTP {}{}{}", status, detail.empty() ? "" : ", ", detail);
}

}  // namespace

CallFailure make_call_failure(FailureCode code, std::string_view detail, Arena& arena) {
  constexpr std::size_t max_detail_length = 200;
  CallFailure failure{get_gate(code), code, "the call failed"};
  if (const auto* info = std::ranges::find(call_failure_table, code, &CallFailureInfo::code);
      info != std::end(call_failure_table)) {
    failure.message = info->message;
    failure.retry = info->retry;
  }
  if (!detail.empty())
    failure.message =
        arena.copy_text(fmt::format("{}: {}", failure.message, escape_for_display(detail, max_detail_length)));
  return failure;
}

CallFailure make_error_failure(Value body, std::int64_t status, Arena& arena) {
  const Value error = extract_error(body, arena);
  return make_call_failure(classify_error(error, status), format_status(status, get_error_message(error)), arena);
}

CallFailure make_status_failure(int status, std::string_view detail, Arena& arena) {
  if (status == 0) return make_call_failure(FailureCode::timeout, detail, arena);
  const Value error = extract_error(Value::string(arena.copy_text(detail)), arena);
  const std::string_view message = get_error_message(error);
  return make_call_failure(classify_error(error, status), format_status(status, message.empty() ? detail : message),
                           arena);
}

}  // namespace gatelang::runtime
