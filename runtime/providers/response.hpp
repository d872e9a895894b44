#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "memory/arena.hpp"
#include "results/check_result.hpp"
#include "values/value.hpp"

namespace gatelang::runtime {

/// The reason that a model call produced no answer to check.
struct CallFailure {
  Gate gate = Gate::call;
  FindingCode code;
  std::string_view message;
  bool retry = false;
};

enum class ToolCallKind : std::uint8_t {
  /// `arguments` is a string of JSON or an object, as the provider sends it.
  function,
  /// `arguments` is a string of free text.
  custom,
  /// An item that the host must execute or approve. `name` is the item's type, such as `shell_call`, and `arguments`
  /// is an object that describes the action.
  built_in,
};

struct ToolCall {
  std::string_view id;
  std::string_view name;
  Value arguments;
  /// OpenAI's `namespace` or Anthropic's `toolset_name`; empty if there is none.
  std::string_view name_space = {};
  ToolCallKind kind = ToolCallKind::function;
};

/// The provider-independent content of a response. Its views point into the parsed body or the arena.
struct Response {
  std::optional<CallFailure> failure = {};
  /// The answer without the reasoning: a string, or absent if there are only tool calls or the call failed.
  Value text = {};
  std::span<const ToolCall> tool_calls = {};
  /// The reasoning that the provider returned in separate fields. It is never part of the answer.
  std::span<const std::string_view> reasoning = {};
  std::string_view model = {};
  std::optional<Usage> usage = {};
  /// For statistics only: the text and the calls of a response that failed, or null.
  const Response* unusable_content = nullptr;
};

/// Returns true if `value` has the shape of a provider's response or error body.
bool is_response(Value value);
/// Like `is_response`, but an `error` member alone is not sufficient.
bool has_provider_shape(Value value);
/// Reads any provider's response. An unknown shape is a failure with the code `unknown_response`.
Response read_response(Value response, Arena& arena);
/// `tool` is `name` or `namespace.name`.
bool is_call_to(const ToolCall& call, std::string_view tool);
/// Returns the arguments of the call to `tool` (`name` or `namespace.name`). If `tool` is empty, returns the text, or
/// without text the only call's arguments. Returns absent and sets `response.failure` if there is no such answer.
Value select_answer(Response& response, std::string_view tool, Arena& arena);
/// Classifies a failed call that the host reports. `status` is the HTTP status, or 0 for a timeout or a lost
/// connection.
CallFailure make_status_failure(int status, std::string_view detail, Arena& arena);

}  // namespace gatelang::runtime
