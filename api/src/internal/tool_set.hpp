#pragma once

// The definitions behind `Tools`. A host may build them for each request, and a response calls few of them, so each
// is compiled on first use.

#include <deque>
#include <expected>
#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>

#include "gatelang/rules.hpp"
#include "gatelang/tools.hpp"
#include "internal/tool_policy.hpp"
#include "tool_definitions/definitions.hpp"

namespace gatelang {

struct Tools::Data {
  /// A tool's guard, or the reason that its definition is unusable.
  using CompiledTool = std::expected<Guard, std::string>;

  struct Tool {
    lang::ToolDefinition definition;
    /// `namespace.name`, or the name alone.
    std::string qualified_name;
    /// Null if no guard is named after the tool.
    const ToolPolicy* policy = nullptr;
    mutable std::once_flag is_compiled = {};
    mutable std::optional<CompiledTool> compiled = {};
  };

  /// Throws Error.
  Data(std::string_view definitions, const ToolOptions& tool_options);

  /// Both return null if there is no such tool.
  const Tool* find_tool(std::string_view name_space, std::string_view name) const;
  const Tool* find_tool(std::string_view qualified_name) const;
  const CompiledTool& compile_tool(const Tool& tool) const;
  /// Returns the guard that reports the failures that belong to no tool.
  const Guard& get_response_guard() const;

  ToolOptions options;
  /// In the order of the definitions.
  std::deque<Tool> tools;
  /// One for each guard of `options.rules`.
  std::deque<ToolPolicy> policies;

 private:
  void add_tool(lang::ToolDefinition definition);
  /// Throws RuleError.
  void attach_policies(const Rules& rules);

  runtime::Arena arena_;
  std::map<std::string_view, Tool*> tools_by_name_;
  mutable std::once_flag has_response_guard_;
  mutable std::optional<Guard> response_guard_;
};

/// The levels of nesting around a schema in a definition, or around arguments in a response.
inline constexpr std::size_t tool_envelope_depth = 8;

/// Receives a call's qualified tool name and its result, which it may turn into a rejection.
using ToolResultHook = std::function<void(std::string_view qualified_name, Result& result)>;
/// Like `Tools::check_response`, and calls `hook`, if it is set, on each call of a declared tool before the call is
/// appended to `earlier_calls`.
ToolCalls check_tool_response(const Tools& tools, std::string_view json, const Given& given,
                              const ToolResultHook& hook);

std::string qualify_tool_name(std::string_view name_space, std::string_view name);

}  // namespace gatelang
