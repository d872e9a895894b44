#include <fmt/format.h>

#include "command.hpp"
#include "gatelang/formula.hpp"
#include "io/answer_input.hpp"
#include "io/files.hpp"
#include "json/writer.hpp"
#include "options/rule_options.hpp"
#include "rendering/result_renderer.hpp"
#include "results/failure_code.hpp"
#include "text/utf8.hpp"

namespace gatelang::cli {
namespace {

/// Prints a failure of a formula. Throws `error` if the inputs are invalid, which is a usage error.
void report_formula_error(const FormulaError& error, std::string_view prefix = {}) {
  if (error.code() == runtime::get_code_name(runtime::FailureCode::bad_input)) throw error;
  tooling::print_error(runtime::escape_for_display(fmt::format("{}{}: {}", prefix, error.code(), error.what())) + '\n');
}

class EvalCommand : public Command {
 public:
  CommandSpec make_spec() override {
    return {"Run a formula in the sandbox, and print its value as JSON",
            "gatelang eval 'round(kg / m ^ 2, 1)' --inputs '{\"kg\": 70, \"m\": 1.75}'\n"
            "gatelang eval 'years_between(born, today())' --inputs '{\"born\": \"2000-02-29\"}' --today 2024-02-28\n"
            "gatelang eval --rules tool.guard --spec answer.json --inputs '{\"bill\": \"80\"}'",
            rule_options_.append_to({
                {"[FORMULA]", &formula_, "The formula"},
                {"--inputs JSON", &inputs_, "Its inputs, as an object; a string such as 2024-02-29 is a date"},
                {"--rules RULES", &rules_path_, "The rule file that checks --spec"},
                {"--spec ANSWER", &spec_path_, "A model's answer; its released formulas run instead of FORMULA"},
                {"--given FILE", &given_path_, "The host's data for --rules, as a JSON object"},
                rule_options_.make_guard_argument(),
            })};
  }

  ExitCode run() override {
    if (rules_path_.empty() != spec_path_.empty()) throw Error("--rules and --spec must be given together");
    if (formula_.empty() == spec_path_.empty()) throw Error("give either FORMULA, or --rules and --spec");
    return spec_path_.empty() ? evaluate_formula() : evaluate_spec();
  }

 private:
  ExitCode evaluate_spec() const {
    if (given_path_ == "-" && spec_path_ == "-") throw Error("--spec and --given cannot both come from standard input");
    const Guard guard = rule_options_.load_guard(rules_path_);
    const Given given = prepare_given(guard, load_given(given_path_), given_path_);
    const auto [text, result] = tooling::check_answer_file(guard, given, spec_path_);
    if (!result.ok()) {
      tooling::print_error(
          tooling::render_result(result, {tooling::get_display_name(spec_path_), text}, tooling::Styler::for_stderr()));
      return ExitCode::negative;
    }
    const std::vector<Formula> formulas = result.formulas();
    if (formulas.empty()) throw Error(fmt::format("the guard {} released no formula", result.guard()));
    std::string members;
    bool has_failure = false;
    for (const Formula& formula : formulas) {
      const auto evaluation = formula.try_evaluate_json(inputs_);
      if (!evaluation) {
        report_formula_error(evaluation.error(), fmt::format("{}: ", formula.name()));
        has_failure = true;
        continue;
      }
      if (!members.empty()) members += ',';
      runtime::write_json_string(members, formula.name());
      members += ':' + evaluation->value().json();
    }
    if (has_failure) return ExitCode::negative;
    tooling::print('{' + members + "}\n");
    return ExitCode::ok;
  }

  ExitCode evaluate_formula() const {
    const Options rule_options = rule_options_.make_options();
    FormulaOptions options;
    options.limits = rule_options.limits;
    options.today = rule_options.today;
    try {
      tooling::print(Formula::compile_for(formula_, inputs_, options).evaluate_json(inputs_).value().json() + '\n');
      return ExitCode::ok;
    } catch (const FormulaError& error) {
      report_formula_error(error);
      return ExitCode::negative;
    }
  }

  RuleOptions rule_options_;
  std::string rules_path_;
  std::string spec_path_;
  std::string given_path_;
  std::string formula_;
  std::string inputs_ = "{}";
};

}  // namespace

std::unique_ptr<Command> make_eval_command() { return std::make_unique<EvalCommand>(); }

}  // namespace gatelang::cli
