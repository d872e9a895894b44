#include "command.hpp"
#include "gatelang/errors.hpp"
#include "io/answer_input.hpp"
#include "io/files.hpp"
#include "options/rule_options.hpp"
#include "rendering/result_renderer.hpp"

namespace gatelang::cli {
namespace {

class CheckCommand : public Command {
 public:
  CommandSpec make_spec() override {
    return {"Guard one answer, and show what was rejected or repaired",
            "gatelang check order.guard answer.txt\n"
            "gatelang check invoices.guard response.json --response --given invoices.json --json",
            rule_options_.append_to({
                {"RULES", &rules_path_, "The rule file"},
                {"[ANSWER]", &answer_path_, "The text that the model wrote (default: standard input)"},
                {"--given FILE", &given_path_, "The host's data, as a JSON object"},
                {"--json", &json_, "Print the result as one line of JSON"},
                {"--response", &is_response_, "ANSWER is a provider's complete response"},
                {"--tool NAME", &tool_, "Guard the arguments of this tool's call; implies --response"},
                rule_options_.make_guard_argument(),
            })};
  }

  ExitCode run() override {
    if (given_path_ == "-" && answer_path_ == "-")
      throw Error("the answer and --given cannot both come from standard input");
    const Guard guard = rule_options_.load_guard(rules_path_);
    const Given given = prepare_given(guard, load_given(given_path_), given_path_);
    return is_response_ || !tool_.empty() ? check_response(guard, given) : check_text(guard, given);
  }

 private:
  ExitCode check_text(const Guard& guard, const Given& given) const {
    const tooling::CheckedFile checked = tooling::check_answer_file(guard, given, answer_path_);
    return print_result(checked.result, {tooling::get_display_name(answer_path_), checked.text});
  }

  ExitCode check_response(const Guard& guard, const Given& given) const {
    const std::string json = tooling::read_file(answer_path_);
    const Result result = guard.check_response(json, given, tool_);
    return print_result(result, {"the answer", json_ ? "" : tooling::extract_response_answer(json, tool_)});
  }

  ExitCode print_result(const Result& result, const tooling::NamedInput& answer) const {
    tooling::print(json_ ? result.json() + '\n'
                         : tooling::render_result(result, answer, tooling::Styler::for_stdout()));
    return result.ok() ? ExitCode::ok : ExitCode::negative;
  }

  RuleOptions rule_options_;
  std::string rules_path_;
  std::string answer_path_ = "-";
  std::string given_path_;
  std::string tool_;
  bool json_ = false;
  bool is_response_ = false;
};

}  // namespace

std::unique_ptr<Command> make_check_command() { return std::make_unique<CheckCommand>(); }

}  // namespace gatelang::cli
