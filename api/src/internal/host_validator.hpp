#pragma once

// A binding's own validation of a value that a guard is about to release, such as that of a Pydantic model.

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "gatelang/guard.hpp"
#include "gatelang/result.hpp"

namespace gatelang {

struct HostValidationFailure {
  /// Keys and decimal list indices from the root. A segment that is not in the value, such as the name of a union's
  /// alternative, is skipped.
  std::vector<std::string> location;
  std::string message;
};

/// Takes the value as JSON, and returns `std::nullopt` if it is valid.
using HostValidator = std::function<std::optional<HostValidationFailure>(std::string_view json)>;

/// Rejects an ok or escalated `result` whose value fails `validator`, with gate `schema` and code `model_validation`.
/// If `validator` throws Error, the gate is `limit` and the code is `host_function`.
void apply_host_validator(const HostValidator& validator, Result& result);

/// Returns a copy of `guard` that applies `validator` to every result. `guard` must have no `on failure` value.
Guard add_host_validator(const Guard& guard, HostValidator validator);

}  // namespace gatelang
