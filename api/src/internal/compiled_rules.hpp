#pragma once

#include <functional>
#include <string>
#include <type_traits>
#include <vector>

#include "compile/compile.hpp"
#include "gatelang/rules.hpp"
#include "internal/handles.hpp"

namespace gatelang {

struct Rules::Data {
  lang::CompileOptions compile_options;
  lang::Compilation compilation;
  std::vector<Guard::Data> guards;
};

using Compiler = void (*)(std::string_view name, std::string_view text, const lang::CompileOptions&,
                          lang::Compilation&);
using CompilerFunction = std::function<std::remove_pointer_t<Compiler>>;
/// Both throw RuleError.
Rules load_rules_with(Compiler compiler, const std::filesystem::path& path, const Options& options);
Rules compile_rules_with(const CompilerFunction& compiler, std::string_view text, std::string_view name,
                         const Options& options);
/// Compiles the guard of a tool's arguments: an undeclared key fails, and `junk` selects the list `ToolArguments`.
/// Throws RuleError.
Guard compile_tool_guard(std::string_view schema_json, const Options& options, bool exact, bool junk);

/// Combines the host's options with the standard library's functions and modules.
lang::CompileOptions make_compile_options(const Options& options);
/// Stops reading once the text exceeds `limit` bytes. Returns `std::nullopt`, with `errno` set, if reading fails.
std::optional<std::string> read_rule_file(const std::string& path, std::size_t limit);
/// Returns `std::nullopt` if `today` is empty. Throws Error if it is not a `YYYY-MM-DD` date.
std::optional<runtime::Days> parse_today(const std::string& today);

}  // namespace gatelang
