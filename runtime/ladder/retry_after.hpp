#pragma once

#include <chrono>
#include <cstdint>
#include <string_view>

#include "values/value.hpp"

namespace gatelang::runtime {

/// Everything in a failed call's response that can request a delay before a retry.
struct RetryHints {
  /// The `retry-after-ms` header of OpenAI and Azure.
  std::string_view retry_after_ms = {};
  /// The `Retry-After` header: seconds, or an HTTP date.
  std::string_view retry_after = {};
  /// A result of `extract_error`.
  Value error = {};
};

/// Returns the delay of the first valid hint, or zero if there is none. `now` is in seconds since 1970.
std::chrono::milliseconds compute_retry_delay(const RetryHints& hints, std::int64_t now);

}  // namespace gatelang::runtime
