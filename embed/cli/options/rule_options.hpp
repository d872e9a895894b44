#pragma once

#include <string>
#include <vector>

#include "command.hpp"
#include "gatelang/errors.hpp"
#include "gatelang/rules.hpp"

namespace gatelang::cli {

/// The options of the commands that load a rule file.
class RuleOptions {
 public:
  /// Appends `--today` and the options of `append_schema_options_to`.
  std::vector<Argument> append_to(std::vector<Argument> arguments);
  /// Appends `--dialect`, `--formats`, `--no-formats`, `--resolve` and `--limit`.
  std::vector<Argument> append_schema_options_to(std::vector<Argument> arguments);
  /// Returns `--guard`, for a command that works on one guard.
  Argument make_guard_argument();

  bool has_guard_name() const { return !guard_name_.empty(); }

  Options make_options() const;
  Rules load_rules(const std::string& path) const;
  /// Returns the guard that `--guard` names, or the file's first guard.
  Guard load_guard(const std::string& path) const;
  /// The paths of the loaded rule files and schemas, including imports. No output may overwrite them.
  const std::vector<std::string>& loaded_paths() const { return loaded_paths_; }

 private:
  Argument make_today_argument();
  Argument make_limit_argument();

  std::string guard_name_;
  std::string today_;
  std::vector<std::string> limit_settings_;
  std::string dialect_ = "2020-12";
  bool formats_ = false;
  bool no_formats_ = false;
  std::vector<std::string> resolve_mappings_;
  mutable std::vector<std::string> loaded_paths_;
};

/// Parses the `--given` file. Returns empty data if `path` is empty.
Given load_given(const std::string& path);
/// Throws an Error that names the `--given` file `path`, or asks for one if `path` is empty.
[[noreturn]] void throw_given_file_error(const GivenError& error, const std::string& path);
/// Calls `guard.prepare(given)`, and reports an error with `throw_given_file_error`.
Given prepare_given(const Guard& guard, const Given& given, const std::string& path);

}  // namespace gatelang::cli
