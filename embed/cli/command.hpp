#pragma once

// A command describes its arguments as data, so that only main.cpp includes the argument parser.
// To add one, write commands/NAME.cpp modelled on commands/check.cpp.

#include <cstddef>
#include <memory>
#include <string>
#include <variant>
#include <vector>

namespace gatelang::cli {

enum class ExitCode { ok = 0, negative = 1, error = 2 };

struct Argument {
  /// The argument as written in a usage line: `RULES` is required, `[ANSWER]` is optional, `--json` is a flag, and
  /// `--given FILE` takes a value. `--dialect a|b` takes one of the listed values.
  const char* syntax;
  /// Receives the value; its initial value is the default. A vector collects the remaining positional arguments, or
  /// the values of a repeated option.
  std::variant<bool*, std::size_t*, std::string*, std::vector<std::string>*> target;
  const char* help;
};

struct CommandSpec {
  const char* summary;
  /// Example command lines, separated by newlines.
  const char* examples;
  std::vector<Argument> arguments;
};

class Command {
 public:
  virtual ~Command() = default;

  /// Binds the arguments to members, which are assigned before `run` is called.
  virtual CommandSpec make_spec() = 0;
  /// An exception is printed and results in `ExitCode::error`. Throw `gatelang::Error` for a usage error.
  virtual ExitCode run() = 0;
};

#define GATELANG_COMMAND(name) std::unique_ptr<Command> make_##name##_command();
#include "commands/list.inc"
#undef GATELANG_COMMAND

}  // namespace gatelang::cli
