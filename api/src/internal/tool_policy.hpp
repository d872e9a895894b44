#pragma once

// The guards of `ToolOptions::rules`, which check a tool's arguments after its schema.

#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>

#include "gatelang/rules.hpp"
#include "source/diagnostics.hpp"

namespace gatelang {

/// Returns the name of the guard for a tool: `qualified_name`, with `_` for each byte that a name cannot contain.
std::string make_policy_guard_name(std::string_view qualified_name);

/// One guard of a policy. It is thread-safe.
class ToolPolicy {
 public:
  /// `exact` turns off the guard's coercion.
  ToolPolicy(Rules rules, std::string_view guard_name, bool exact);

  /// The guard as the rule file declares it, which drops undeclared keys. It validates given data.
  const Guard& get_declared_guard() const { return declared_guard_; }
  /// Returns the variant that checks arguments, which retains undeclared keys. It is emitted on first use.
  const Guard& get_argument_guard() const;
  bool reads_earlier_calls() const { return reads_earlier_calls_; }

  /// Adds an error for each part of the guard that no call of the tool can reach. `schema_guard` checks the tool's
  /// schema, and `is_custom` means that the tool takes free text.
  void validate_against_tool(std::string_view tool_name, const Guard& schema_guard, bool is_custom,
                             lang::DiagnosticSink& diagnostics) const;

  /// Returns the result of both stages. `schema_result` is the result of the tool's schema and must be ok. `given` is
  /// prepared for `get_argument_guard()`, and `byte_count` is the size of the arguments.
  Result check_arguments(Result schema_result, const Given& given, std::size_t byte_count) const;
  /// Sets the guard's version on `schema_result`, and masks its findings with the guard's `without` lists.
  void adopt_schema_result(Result& schema_result, std::string_view arguments) const;

 private:
  Rules rules_;
  Guard declared_guard_;
  bool exact_;
  bool reads_earlier_calls_;
  mutable std::once_flag is_emitted_;
  mutable std::optional<Guard> argument_guard_;
};

}  // namespace gatelang
