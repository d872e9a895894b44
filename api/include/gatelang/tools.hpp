#pragma once

// Checks a model's tool calls against the definitions that were sent to it.

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "gatelang/guard.hpp"
#include "gatelang/limits.hpp"
#include "gatelang/result.hpp"
#include "gatelang/rules.hpp"
#include "gatelang/schema_options.hpp"

namespace gatelang {

class ToolStream;

struct ToolOptions {
  Limits limits = {};
  /// Turns off coercion, so that `"3"` is not read as 3.
  bool exact = false;
  /// Checks the arguments' keys and free strings against the junk list `ToolArguments`.
  bool junk = true;
  SchemaOptions schemas = {};
  /// The policy: the guard that is named after a tool checks each of its calls, after the tool's schema.
  std::optional<Rules> rules = {};
};

struct ToolCall {
  /// Both are copied from the response. `id` is empty if the provider sent none.
  std::string id;
  std::string name;
  /// Its value is the arguments. A tool that does not exist has the code `unknown_tool`.
  Result result;
  /// The namespace or toolset that the call names, or empty.
  std::string name_space = {};
};

/// The checked calls of one response.
struct ToolCalls {
  /// Set if the response was truncated, refused or unreadable. It then has no calls.
  std::optional<Result> failure;
  /// In the response's order. A response that is only text has none.
  std::vector<ToolCall> calls;

  /// True if there is no failure and every call is ok.
  bool ok() const;
  /// `{"ok", "failure", "calls": [{"id", "name", "result"}]}`, on one line.
  std::string json() const;
};

/// Compiled tool definitions. It is immutable, cheap to copy, and thread-safe.
///
///     const gatelang::Tools tools = gatelang::Tools::compile(definitions);
///     const gatelang::ToolCalls checked = tools.check_response(response);
///     for (const gatelang::ToolCall& call : checked.calls) {
///       if (call.result.ok()) run(call.name, call.result.value());
///     }
class Tools {
 public:
  /// Takes JSON: one definition, a list of them, or an object with the list under `tools`, in the formats of OpenAI,
  /// Anthropic, Gemini, Bedrock or MCP. Throws Error for any other text. A tool's schema is compiled on
  /// first use, and an unusable one rejects only that tool's calls, with the code `bad_definition`. Throws RuleError if
  /// a guard of `options.rules` names no tool, or has a field that its tool's schema does not allow.
  static Tools compile(std::string_view definitions, const ToolOptions& options = {});

  /// A member of a namespace is named `namespace.name`, here and in the functions below.
  std::vector<std::string_view> names() const;
  /// Compiles the tool now, and returns the reason if its definition is unusable.
  std::optional<std::string> definition_error(std::string_view name) const;

  /// Checks one call, whose arguments are JSON text, or a custom tool's free text. `given` is the host's data
  /// for the policy; GivenError is thrown if it is invalid for any of the policy's guards.
  Result check(std::string_view name, std::string_view arguments, const Given& given = {}) const;
  /// Checks every call in a provider's response, as JSON. Each call that is ok or escalated is appended to the given
  /// `earlier_calls` for the calls after it.
  ToolCalls check_response(std::string_view json, const Given& given = {}) const;
  /// Starts the check of a streamed response. Include gatelang/tool_stream.hpp to call it. Throws GivenError.
  ToolStream stream(const Given& given = {}) const;

  struct Data;

 private:
  friend struct HandleAccess;
  explicit Tools(std::shared_ptr<const Data> data) : data_(std::move(data)) {}

  std::shared_ptr<const Data> data_;
};

}  // namespace gatelang
