#pragma once

#include <optional>
#include <string_view>

#include "ladder/retry_after.hpp"
#include "providers/response.hpp"

namespace gatelang::runtime {

/// A model call that ended in an exception. Its views point into the arena.
struct FailedCall {
  CallFailure failure;
  RetryHints retry_hints = {};
  /// From the response that the exception carries.
  std::optional<Usage> usage = {};
  /// The model generated a response, so the call used tokens even if `usage` is empty.
  bool used_tokens = false;
  /// The call timed out or lost its connection, with no HTTP status.
  bool is_connection_lost = false;
};

/// Classifies a failed call that the host reports. `status` is the HTTP status, or 0 for a timeout or a lost
/// connection. The result has a view of `retry_after`.
FailedCall make_failed_call(int status, std::string_view detail, std::string_view retry_after, Arena& arena);

/// Classifies an exception that a binding has described as a JSON object. Every member is optional:
///
///     names        the names of its class and base classes, and its system error code
///     message      its message
///     origin       the stack frame that threw it, with its function and file
///     status       its HTTP status
///     host_status  a status that the host chose, or 0 for a timeout; it makes any exception a failed call
///     body         the error body, parsed or as text
///     headers      the response headers, with lower-case names
///     response     the model's response, if the SDK threw because of its content
///     cause        the description of the exception that it wraps
///
/// Returns `std::nullopt` if the exception is not a failed call, so that the binding rethrows it.
/// Throws std::invalid_argument if `description_json` is not JSON.
std::optional<FailedCall> classify_exception(std::string_view description_json, Arena& arena);

}  // namespace gatelang::runtime
