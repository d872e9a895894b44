#pragma once

#include <string_view>
#include <vector>

#include "guards/guard_runner.hpp"
#include "ir/compilation_unit.hpp"
#include "ir/compile_options.hpp"
#include "source/diagnostics.hpp"

namespace gatelang::lang {

/// The output of every compiler stage for one rule file. `program` can run only if `diagnostics` is empty.
struct Compilation {
  DiagnosticSink diagnostics;
  CompilationUnit unit;
  runtime::Program program;
  /// Parallel to `unit.guards`.
  std::vector<runtime::GuardEntry> guards;
};

/// Parses and checks a rule file, continuing after errors, and emits no bytecode. The language server uses it.
void check_rules(std::string_view name, std::string_view text, const CompileOptions& options, Compilation& compilation);
/// Like `check_rules`, and also emits the guards if there are no errors.
void compile_rules(std::string_view name, std::string_view text, const CompileOptions& options,
                   Compilation& compilation);

/// Compiles a JSON Schema to one guard that salvages and repairs. `check_rules` and `compile_rules` also treat their
/// input as a schema if `name` ends in `.json` or `text` starts with `{`.
void compile_schema_guard(std::string_view name, std::string_view text, const CompileOptions& options,
                          Compilation& compilation);
/// Compiles a JSON Schema to one guard that only validates. `compilation.unit` lists the files, but has no guards.
void compile_validator(std::string_view name, std::string_view text, const CompileOptions& options,
                       Compilation& compilation);

}  // namespace gatelang::lang
