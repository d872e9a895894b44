#pragma once

#include <cstdint>
#include <string_view>

#include "providers/call_failure.hpp"

namespace gatelang::runtime {

/// Returns the error object inside a provider's body, without its wrappers. A string that contains JSON is parsed,
/// even after a prefix such as an SDK's status line; any other string is returned unchanged.
Value extract_error(Value body, Arena& arena);

/// `error` is a result of `extract_error`. `status` is the HTTP status, or 0 if it is unknown.
FailureCode classify_error(Value error, std::int64_t status);
std::string_view get_error_message(Value error);
/// Returns the `retryDelay` of Gemini's `RetryInfo` detail without its unit, in seconds, or an empty string.
std::string_view get_retry_info_seconds(Value error);

}  // namespace gatelang::runtime
