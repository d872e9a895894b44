#include <fmt/format.h>

#include <algorithm>

#include "command.hpp"
#include "gatelang/errors.hpp"
#include "io/files.hpp"
#include "io/rule_paths.hpp"
#include "options/rule_options.hpp"
#include "rendering/diagnostics.hpp"
#include "rendering/text_formatting.hpp"
#include "testing/test_run.hpp"

namespace gatelang::cli {
namespace {

class TestCommand : public Command {
 public:
  CommandSpec make_spec() override {
    return {
        "Run the tests in rule files, and show what no test reached",
        "gatelang test\n"
        "gatelang test order.guard --filter total\n"
        "gatelang test rules/ --require-coverage --junit tests.xml",
        rule_options_.append_to({
            {"[PATHS]", &paths_, "Rule files, and directories to search for them (default: the current directory)"},
            {"--filter TEXT", &filter_, "Run only the tests whose names contain this"},
            {"--require-coverage", &require_coverage_, "Fail unless a test reaches each rule, fallback and pattern"},
            {"--junit FILE", &junit_path_, "Also write the results as JUnit XML"},
            {"--json", &json_, "Print the results as one line of JSON"},
        })};
  }

  ExitCode run() override {
    const std::vector<std::string> files = tooling::find_rule_files(paths_);
    validate_options(files);
    tooling::TestRun run(filter_);
    for (const std::string& path : files) {
      run_file(run, path);
      const tooling::TestedFile& file = run.files().back();
      tooling::print_diagnostics(file.errors);
      if (should_print_text()) tooling::print(tooling::format_test_list(file, tooling::Styler::for_stdout()));
    }
    if (run.count_tests() + run.count_broken_files() == 0) throw Error(describe_empty_run(files));
    if (should_print_text()) tooling::print(tooling::format_test_summary(run, tooling::Styler::for_stdout()));
    if (json_) tooling::print(tooling::format_tests_as_json(run));
    reject_overwrite(rule_options_.loaded_paths());
    if (!junit_path_.empty()) tooling::write_file(junit_path_, tooling::format_tests_as_junit(run));
    return get_exit_code(run);
  }

 private:
  bool should_print_text() const { return !json_ && junit_path_ != "-"; }

  void validate_options(const std::vector<std::string>& files) const {
    if (require_coverage_ && !filter_.empty())
      throw Error("--require-coverage needs every test to run, so it cannot be used with --filter");
    if (json_ && junit_path_ == "-") throw Error("--json and --junit cannot both go to standard output");
    reject_overwrite(files);
  }

  void reject_overwrite(const std::vector<std::string>& files) const {
    const auto is_report = [&](const std::string& file) { return tooling::is_same_file(file, junit_path_); };
    if (junit_path_.ends_with(".guard") || std::ranges::any_of(files, is_report)) {
      throw Error(fmt::format("--junit will not overwrite {}, which is a rule file or a schema",
                              lang::quote_code(junit_path_)));
    }
  }

  void run_file(tooling::TestRun& run, const std::string& path) const {
    try {
      run.add_file(path, rule_options_.load_rules(path));
    } catch (const RuleError& error) {
      run.add_broken_file(path, error.diagnostics());
    } catch (const UnregisteredFunctionError& error) {
      Diagnostic diagnostic;
      diagnostic.file = path;
      diagnostic.message = error.what();
      run.add_broken_file(path, {diagnostic});
    }
  }

  std::string describe_empty_run(const std::vector<std::string>& files) const {
    const std::string searched_files =
        files.size() == 1 ? lang::quote_code(files[0]) : tooling::format_count(files.size(), "rule file");
    if (!filter_.empty())
      return fmt::format("no test in {} has {} in its name", searched_files, lang::quote_code(filter_));
    return fmt::format("there is no test in {}\nWrite one like this: test \"it passes\" {{ answer `{{…}}` expect ok }}",
                       searched_files);
  }

  ExitCode get_exit_code(const tooling::TestRun& run) const {
    const std::size_t unreached_count = run.find_unreached_points().size();
    const bool lacks_coverage = require_coverage_ && unreached_count > 0;
    if (lacks_coverage) {
      tooling::get_standard_output().flush();
      tooling::print_error(fmt::format(
          "gatelang: --require-coverage: no test reached {} of {} rules, fallbacks and patterns\n",
          tooling::format_thousands(unreached_count), tooling::format_thousands(run.count_coverage_points())));
    }
    if (run.count_broken_files() > 0) return ExitCode::error;
    return run.count_failed_tests() > 0 || lacks_coverage ? ExitCode::negative : ExitCode::ok;
  }

  RuleOptions rule_options_;
  std::vector<std::string> paths_;
  std::string filter_;
  std::string junit_path_;
  bool require_coverage_ = false;
  bool json_ = false;
};

}  // namespace

std::unique_ptr<Command> make_test_command() { return std::make_unique<TestCommand>(); }

}  // namespace gatelang::cli
