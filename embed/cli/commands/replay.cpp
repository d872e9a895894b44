#include <algorithm>
#include <thread>

#include "command.hpp"
#include "gatelang/errors.hpp"
#include "options/log_options.hpp"
#include "options/rule_options.hpp"
#include "replay/progress.hpp"
#include "replay/replayer.hpp"
#include "reports/replay_files.hpp"
#include "reports/replay_report.hpp"
#include "reports/replay_setup.hpp"

namespace gatelang::cli {
namespace {

class ReplayCommand : public Command {
 public:
  CommandSpec make_spec() override {
    return {"Guard a log of saved answers, and report the rates",
            "gatelang replay order.guard answers.jsonl --html report.html --min-ok 95%\n"
            "gatelang replay order.guard answers.jsonl --against old/order.guard\n"
            "gunzip -c answers.jsonl.gz | gatelang replay order.guard --each",
            rule_options_.append_to(append_thresholds_to(log_options_.append_to({
                {"RULES", &rules_path_, "The rule file"},
                {"--each", &each_, "Print one result for each line, as JSON, instead of the report"},
                {"--json", &json_, "Print the report as JSON"},
                {"--group-by FIELD", &group_field_,
                 "Also report the outcomes for each value of a key or path in the lines"},
                {"--html FILE", &html_path_, "Also write the report as one page with charts"},
                {"--rejected FILE", &rejected_path_,
                 "Copy the lines whose answers are not usable to a file, unchanged: secrets are not masked"},
                {"--force", &force_, "Let --rejected replace a file that is not empty"},
                {"--against OLD_RULES", &old_rules_path_, "Show the answers whose outcome or value was different"},
                {"--price MODEL=IN,OUT", &prices_,
                 "Prices per million tokens; add ,CACHE_READ[,CACHE_WRITE]; * is any other model"},
                {"--jobs N", &job_count_, "Threads; the output is the same for any number (default: all cores)"},
                rule_options_.make_guard_argument(),
            })))};
  }

  ExitCode run() override {
    const tooling::ReplayOptions options = make_replay_options();
    tooling::LogReader log(log_options_.paths(), rule_options_.make_options().limits);
    if (int{each_ || json_} + int{html_path_ == "-"} + int{rejected_path_ == "-"} > 1) {
      throw Error("only one output can go to standard output: --each or --json, `--html -`, or `--rejected -`");
    }
    tooling::ReplayFiles files({html_path_, rejected_path_, force_}, collect_input_paths());

    const tooling::ReplayStatistics statistics = run_replay(options, log, files);
    const tooling::ReplaySummary summary = tooling::summarize_replay(statistics, options, thresholds_);
    files.commit(summary);
    print_report(summary);
    return std::ranges::all_of(summary.thresholds, &tooling::ThresholdResult::is_met) ? ExitCode::ok
                                                                                      : ExitCode::negative;
  }

 private:
  std::vector<Argument> append_thresholds_to(std::vector<Argument> arguments) {
    arguments.insert(
        arguments.end(),
        {
            {"--min-ok SHARE", &thresholds_.min_ok, "Exit 1 if fewer answers are usable; 95% or 0.95"},
            {"--min-accepted SHARE", &thresholds_.min_accepted, "Exit 1 if fewer answers pass with no repair"},
            {"--max-escalated SHARE", &thresholds_.max_escalated, "Exit 1 if more answers need a person's approval"},
            {"--max-filled SHARE", &thresholds_.max_filled,
             "Exit 1 if `fill` added more of the rows of usable answers"},
            {"--max-cost AMOUNT", &thresholds_.max_cost, "Exit 1 if a usable answer costs more"},
            {"--max-broken N", &thresholds_.max_broken, "Exit 1 if more lines are broken"},
            {"--max-changed N", &thresholds_.max_changed, "Exit 1 if more answers change under --against"},
        });
    return arguments;
  }

  tooling::ReplayOptions make_replay_options() const {
    if (job_count_ == 0) throw Error("--jobs must be at least 1, got 0");
    const Guard guard = rule_options_.load_guard(rules_path_);
    const tooling::LogFormat format = log_options_.make_format();
    const auto prepare_guard = [&](const Guard& loaded_guard) {
      const std::string& path = log_options_.given_path();
      return tooling::PreparedGuard{
          loaded_guard, path.empty() ? Given() : prepare_given(loaded_guard, format.given, path), !path.empty()};
    };
    tooling::ReplayOptions options{prepare_guard(guard), std::nullopt, format, {}, each_, !rejected_path_.empty()};
    if (!old_rules_path_.empty()) options.previous = prepare_guard(load_old_guard(guard.name()));
    options.group_field = group_field_;
    options.measures_abort_savings = should_print_report() || !html_path_.empty();
    tooling::configure_replay(options, thresholds_, prices_);
    return options;
  }

  /// Returns the old file's guard `name`, or its only guard, which may have been renamed since.
  Guard load_old_guard(std::string_view name) const {
    const Rules old_rules = rule_options_.load_rules(old_rules_path_);
    return old_rules.guard(old_rules.guard_names().size() == 1 ? "" : name);
  }

  std::vector<std::string> collect_input_paths() const {
    std::vector<std::string> paths = log_options_.paths();
    paths.push_back(log_options_.given_path());
    paths.insert(paths.end(), rule_options_.loaded_paths().begin(), rule_options_.loaded_paths().end());
    return paths;
  }

  bool should_print_report() const { return !each_ && html_path_ != "-" && rejected_path_ != "-"; }

  tooling::ReplayStatistics run_replay(const tooling::ReplayOptions& options, tooling::LogReader& log,
                                       tooling::ReplayFiles& files) const {
    tooling::limit_heap_retention();
    tooling::ProgressBar progress(should_print_report() || !tooling::is_stdout_terminal(), log.total_bytes());
    return tooling::replay_log(options, log, job_count_, [&](const tooling::WorkItem& item) {
      // Flush each batch, so that a reader can follow a growing log.
      tooling::get_standard_output().write_and_flush(item.results);
      files.append_rejected_lines(item.rejected_lines);
      progress.update(item.batch);
    });
  }

  void print_report(const tooling::ReplaySummary& summary) const {
    if (should_print_report()) {
      tooling::print(json_ ? tooling::format_json_report(summary)
                           : tooling::format_text_report(summary, tooling::Styler::for_stdout()));
    }
    if (json_ || !should_print_report()) tooling::print_error(tooling::format_replay_warnings(summary));
  }

  RuleOptions rule_options_;
  LogOptions log_options_;
  tooling::Thresholds thresholds_;
  std::string rules_path_;
  std::string old_rules_path_;
  std::string group_field_;
  std::string html_path_;
  std::string rejected_path_;
  std::vector<std::string> prices_;
  std::size_t job_count_ = std::max(1U, std::thread::hardware_concurrency());
  bool each_ = false;
  bool json_ = false;
  bool force_ = false;
};

}  // namespace

std::unique_ptr<Command> make_replay_command() { return std::make_unique<ReplayCommand>(); }

}  // namespace gatelang::cli
