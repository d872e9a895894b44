#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "results/failure_code.hpp"

namespace gatelang::runtime::providers {

struct StopReason {
  std::string_view name;
  /// `std::nullopt` for a normal stop.
  std::optional<FailureCode> code = std::nullopt;
  /// The model stopped to call a tool, so a response without a call has lost one.
  bool requires_tool_call = false;
};

/// The stop reasons of all providers. They share a table because gateways and frameworks forward them unchanged.
std::span<const StopReason> get_stop_reasons();

/// Returns null if `name` is not in `table`.
const StopReason* find_stop_reason(std::string_view name, std::span<const StopReason> table);

}  // namespace gatelang::runtime::providers
