#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "providers/call_failure.hpp"
#include "providers/response.hpp"
#include "providers/stop_reasons.hpp"

namespace gatelang::runtime::providers {

/// Collects one choice of any provider's response. Only the first failure is reported.
struct ResponseBuilder {
  void fail(FailureCode code, std::string_view detail);
  /// Does nothing if `error` is absent or null.
  void fail_with_error(Value error);
  /// Providers add new stop reasons, so a `name` that is not in `table` is a failure.
  void classify_stop_reason(std::string_view name, std::span<const StopReason> table = get_stop_reasons());
  /// For the provider's reason that a gateway reports next to its own. Only a known failure counts.
  void classify_native_stop_reason(std::string_view name);
  /// For a framework's own reason. If that is empty or `other`, `native_name` decides.
  void classify_normalized_stop_reason(std::string_view name, std::string_view native_name);

  void add_text(Value text);
  /// `reasoning` is a string, or a list of parts that have a `text`.
  void add_reasoning(Value reasoning);
  /// Adds a string, or a part whose `type` is text, reasoning or a refusal. Other parts are skipped.
  void add_content_part(Value part);
  /// `content` is a string or a list of parts.
  void add_content(Value content);
  void add_tool_call(const ToolCall& call);

  Response build();

  Arena& arena;
  std::optional<CallFailure> failure = {};
  /// Set only where the serving model is not the one that the body names.
  std::string_view model = {};
  /// The stop reason, if it says that the model called a tool.
  std::string_view tool_stop_reason = {};
  std::vector<std::string_view> text_parts = {};
  std::vector<std::string_view> reasoning_parts = {};
  std::vector<ToolCall> tool_calls = {};
};

}  // namespace gatelang::runtime::providers
