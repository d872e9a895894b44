#pragma once

#include <optional>
#include <string>

#include "results/check_result.hpp"

namespace gatelang::runtime {

/// Returns the text to send back to the model, or `std::nullopt` if `result` is ok or the call failed. Findings may
/// quote the model, so they appear only as JSON strings.
std::optional<std::string> format_feedback(const CheckResult& result);

}  // namespace gatelang::runtime
