#include "command.hpp"
#include "gatelang/errors.hpp"
#include "io/files.hpp"
#include "io/rule_paths.hpp"
#include "options/rule_options.hpp"
#include "rendering/diagnostics.hpp"
#include "reports/lint_report.hpp"

namespace gatelang::cli {
namespace {

class LintCommand : public Command {
 public:
  CommandSpec make_spec() override {
    return {"Find gaps in rule files that let bad answers pass",
            "gatelang lint\n"
            "gatelang lint invoices.guard --explain",
            rule_options_.append_to({
                {"[PATHS]", &paths_, "Rule files, and directories to search for them (default: the current directory)"},
                {"--explain", &explain_, "Instead, show how each field's failures are handled"},
                {"--json", &json_, "Print one line of JSON"},
            })};
  }

  ExitCode run() override {
    tooling::LintReport report(explain_ ? tooling::LintMode::explain : tooling::LintMode::warnings);
    for (const std::string& path : tooling::find_rule_files(paths_)) {
      try {
        const std::string text = report.add_file(rule_options_.load_rules(path), tooling::Styler::for_stdout());
        if (!json_) tooling::print(text);
      } catch (const RuleError& error) {
        tooling::print_diagnostics(error.diagnostics());
        report.add_broken_file(error.diagnostics());
      }
    }
    if (explain_ && report.empty() && !report.has_broken_files()) throw Error("there is no guard to explain");
    if (json_) {
      tooling::print(report.format_json());
    } else if (!explain_) {
      tooling::print(report.format_summary());
    }
    if (report.has_broken_files()) return ExitCode::error;
    return explain_ || report.empty() ? ExitCode::ok : ExitCode::negative;
  }

 private:
  RuleOptions rule_options_;
  std::vector<std::string> paths_;
  bool explain_ = false;
  bool json_ = false;
};

}  // namespace

std::unique_ptr<Command> make_lint_command() { return std::make_unique<LintCommand>(); }

}  // namespace gatelang::cli
