#include "benchmark/benchmark.hpp"
#include "command.hpp"
#include "io/files.hpp"
#include "options/log_options.hpp"
#include "options/rule_options.hpp"

namespace gatelang::cli {
namespace {

class BenchCommand : public Command {
 public:
  CommandSpec make_spec() override {
    return {"Time a guard on saved answers: text in, result out, on one thread",
            "gatelang bench order.guard answers.jsonl --json",
            rule_options_.append_to(log_options_.append_to({
                {"RULES", &rules_path_, "The rule file"},
                {"--json", &json_, "Print the measurements as JSON"},
                {"--milliseconds N", &milliseconds_, "The minimum measuring time (default: 500)"},
                rule_options_.make_guard_argument(),
            }))};
  }

  ExitCode run() override {
    const Guard guard = rule_options_.load_guard(rules_path_);
    const tooling::LogFormat format = log_options_.make_format();
    tooling::LogReader log(log_options_.paths(), rule_options_.make_options().limits);
    const tooling::Workload workload = tooling::load_workload(guard, log, format, tooling::print_error);
    const tooling::BenchmarkResult result = tooling::run_benchmark(guard, workload, milliseconds_);
    tooling::print(json_ ? tooling::format_benchmark_json(result) : tooling::format_benchmark_text(result));
    return ExitCode::ok;
  }

 private:
  RuleOptions rule_options_;
  LogOptions log_options_;
  std::string rules_path_;
  std::size_t milliseconds_ = 500;
  bool json_ = false;
};

}  // namespace

std::unique_ptr<Command> make_bench_command() { return std::make_unique<BenchCommand>(); }

}  // namespace gatelang::cli
