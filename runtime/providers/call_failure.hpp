#pragma once

#include <cstdint>
#include <string_view>

#include "providers/response.hpp"
#include "results/failure_code.hpp"

namespace gatelang::runtime {

/// `code` determines the gate, the message and `retry`. `detail` may be any bytes; an escaped prefix of it is appended.
CallFailure make_call_failure(FailureCode code, std::string_view detail, Arena& arena);
/// `body` is a provider's error body or its `error` member. `status` is the HTTP status, or 0 if it is not known.
CallFailure make_error_failure(Value body, std::int64_t status, Arena& arena);

}  // namespace gatelang::runtime
