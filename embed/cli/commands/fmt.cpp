#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <expected>
#include <filesystem>

#include "command.hpp"
#include "format/format.hpp"
#include "gatelang/errors.hpp"
#include "internal/compiled_rules.hpp"
#include "io/files.hpp"
#include "io/rule_paths.hpp"
#include "rendering/diagnostics.hpp"

namespace gatelang::cli {
namespace {

/// The error is the cause of the failure.
std::expected<void, std::string> replace_file(const std::string& path, std::string_view text) {
  if (!std::filesystem::is_regular_file(path)) return std::unexpected("it is not a regular file");
  try {
    tooling::write_file(path, text);
    return {};
  } catch (const tooling::WriteError& error) {
    return std::unexpected(std::strerror(error.error_number));
  }
}

class FmtCommand : public Command {
 public:
  CommandSpec make_spec() override {
    return {"Format rule files",
            "gatelang fmt rules/ order.guard\n"
            "gatelang fmt --check .\n"
            "gatelang fmt < order.guard",
            {
                {"[PATHS]", &paths_, "Files and directories to rewrite (default: standard input to standard output)"},
                {"--check", &check_, "Only list the files that would change, and exit 1 if there are any"},
            }};
  }

  ExitCode run() override {
    if (paths_.empty() && ::isatty(STDIN_FILENO) != 0) {
      throw Error("name the files or directories to format, as in `gatelang fmt .`, or pipe a rule file in");
    }
    ExitCode exit_code = ExitCode::ok;
    for (const std::string& path : paths_.empty() ? std::vector<std::string>{"-"} : tooling::find_rule_files(paths_)) {
      exit_code = std::max(exit_code, format_file(path));
    }
    return exit_code;
  }

 private:
  ExitCode format_file(const std::string& path) const {
    const std::size_t max_bytes = Limits().rule_file_bytes;
    const std::optional<std::string> text =
        path == "-" ? tooling::read_file_prefix(path, max_bytes) : read_rule_file(path, max_bytes);
    if (!text) return report_error(path, fmt::format("cannot read the file: {}", std::strerror(errno)));
    const auto formatted = tooling::format_rule_file(tooling::get_display_name(path), *text);
    if (!formatted) {
      tooling::print_diagnostics(formatted.error());
      return ExitCode::error;
    }
    if (path == "-" && !check_) {
      tooling::print(*formatted);
      return ExitCode::ok;
    }
    if (*formatted == *text) return ExitCode::ok;
    if (!check_) {
      const auto written = replace_file(path, *formatted);
      if (!written) return report_error(path, "cannot write the file: " + written.error());
    }
    tooling::print(tooling::get_display_name(path) + '\n');
    return check_ ? ExitCode::negative : ExitCode::ok;
  }

  static ExitCode report_error(const std::string& path, std::string message) {
    Diagnostic diagnostic;
    diagnostic.file = path;
    diagnostic.message = std::move(message);
    tooling::print_diagnostics({diagnostic});
    return ExitCode::error;
  }

  std::vector<std::string> paths_;
  bool check_ = false;
};

}  // namespace

std::unique_ptr<Command> make_fmt_command() { return std::make_unique<FmtCommand>(); }

}  // namespace gatelang::cli
