#pragma once

#include <cstddef>
#include <optional>
#include <string>

#include "gatelang/plan.hpp"

namespace gatelang::runtime {

struct PlanError {
  /// `std::nullopt` if the error is not in a step.
  std::optional<std::size_t> step_index;
  std::string message;
};

std::optional<PlanError> find_plan_error(const Plan& plan);
/// Throws std::invalid_argument for the first error in `plan`.
void validate_plan(const Plan& plan);

}  // namespace gatelang::runtime
