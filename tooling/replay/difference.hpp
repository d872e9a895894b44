#pragma once

// Compares the results of one answer under two rule files.

#include <string>

#include "results/check_result.hpp"

namespace gatelang::tooling {

/// Returns true if the outcome, the posture or the value differs.
bool results_differ(const runtime::CheckResult& previous, const runtime::CheckResult& current);
/// Describes the finding that appeared or disappeared, or else the first path at which the values differ.
std::string describe_difference(const runtime::CheckResult& previous, const runtime::CheckResult& current);

}  // namespace gatelang::tooling
