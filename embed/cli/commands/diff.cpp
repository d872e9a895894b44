#include <algorithm>

#include "command.hpp"
#include "internal/compiled_rules.hpp"
#include "io/files.hpp"
#include "options/rule_options.hpp"
#include "reports/diff_report.hpp"

namespace gatelang::cli {
namespace {

class DiffCommand : public Command {
 public:
  CommandSpec make_spec() override {
    return {"List the changes to each guard's contract, and whether they are breaking",
            "gatelang diff released/order.guard order.guard\n"
            "gatelang diff released/order.guard order.guard --json",
            rule_options_.append_to({
                {"OLD", &old_path_, "The old version of the rule file"},
                {"NEW", &new_path_, "The new version of the rule file"},
                {"--json", &json_, "Print the changes as one line of JSON"},
            })};
  }

  ExitCode run() override {
    const Rules old_rules = rule_options_.load_rules(old_path_), new_rules = rule_options_.load_rules(new_path_);
    const std::vector<tooling::GuardDiff> diffs = tooling::diff_rule_files(
        HandleAccess::get_data(old_rules)->compilation.unit, HandleAccess::get_data(new_rules)->compilation.unit);
    tooling::print(json_ ? tooling::format_diff_json(diffs)
                         : tooling::format_diff_text(diffs, tooling::Styler::for_stdout()));
    return std::ranges::all_of(diffs, &tooling::GuardDiff::is_allowed) ? ExitCode::ok : ExitCode::negative;
  }

 private:
  RuleOptions rule_options_;
  std::string old_path_;
  std::string new_path_;
  bool json_ = false;
};

}  // namespace

std::unique_ptr<Command> make_diff_command() { return std::make_unique<DiffCommand>(); }

}  // namespace gatelang::cli
