#include <fmt/format.h>

#include <algorithm>

#include "command.hpp"
#include "gatelang/errors.hpp"
#include "gatelang/tools.hpp"
#include "io/files.hpp"
#include "options/rule_options.hpp"
#include "rendering/tool_call_renderer.hpp"

namespace gatelang::cli {
namespace {

class ToolsCommand : public Command {
 public:
  CommandSpec make_spec() override {
    return {"Guard the tool calls in a response with the tools' definitions",
            "gatelang tools tools.json response.json\n"
            "gatelang tools request.json response.json --exact --json\n"
            "gatelang tools tools.json response.json --rules support.guard --given given.json",
            rule_options_.append_to({
                {"DEFINITIONS", &definitions_path_,
                 "The tools, in the format of OpenAI, Anthropic, Gemini, Bedrock or MCP"},
                {"[RESPONSE]", &response_path_, "The provider's complete response (default: standard input)"},
                {"--rules RULES", &rules_path_, "The policy: a rule file whose guards are named after tools"},
                {"--given FILE", &given_path_, "The host's data for the policy"},
                {"--json", &json_, "Print the results as one line of JSON"},
                {"--exact", &exact_, "Disable coercions"},
                {"--no-junk", &no_junk_, "Do not check the arguments against the junk list"},
            })};
  }

  ExitCode run() override {
    if (definitions_path_ == "-" && response_path_ == "-")
      throw Error("DEFINITIONS and RESPONSE cannot both come from standard input");
    if (given_path_ == "-" && (definitions_path_ == "-" || response_path_ == "-"))
      throw Error("--given cannot come from standard input along with DEFINITIONS or RESPONSE");
    if (rules_path_.empty() && !given_path_.empty()) throw Error("--given has no effect without --rules");
    const Options options = rule_options_.make_options();
    ToolOptions tool_options{options.limits, exact_, !no_junk_, options.schemas};
    if (!rules_path_.empty()) tool_options.rules = rule_options_.load_rules(rules_path_);
    const ToolCalls checked = check_response(load_tools(tool_options), options.limits);
    tooling::print(json_ ? checked.json() + '\n' : tooling::render_tool_calls(checked, tooling::Styler::for_stdout()));
    return checked.ok() ? ExitCode::ok : ExitCode::negative;
  }

 private:
  ToolCalls check_response(const Tools& tools, const Limits& limits) const {
    const Given given = load_given(given_path_);
    try {
      return tools.check_response(tooling::read_file_prefix(response_path_, limits.answer_bytes), given);
    } catch (const GivenError& error) {
      throw_given_file_error(error, given_path_);
    }
  }

  Tools load_tools(const ToolOptions& options) const {
    const std::string text = tooling::read_file(definitions_path_, options.limits.rule_file_bytes);
    try {
      const Tools tools = Tools::compile(text, options);
      const std::vector<std::string_view> names = tools.names();
      const auto is_usable = [&](std::string_view name) { return !tools.definition_error(name); };
      if (std::ranges::none_of(names, is_usable)) throw Error(*tools.definition_error(names.front()));
      return tools;
    } catch (const RuleError&) {
      throw;
    } catch (const Error& error) {
      throw Error(fmt::format("{}: {}", tooling::get_display_name(definitions_path_), error.what()));
    }
  }

  RuleOptions rule_options_;
  std::string definitions_path_;
  std::string response_path_ = "-";
  std::string rules_path_;
  std::string given_path_;
  bool json_ = false;
  bool exact_ = false;
  bool no_junk_ = false;
};

}  // namespace

std::unique_ptr<Command> make_tools_command() { return std::make_unique<ToolsCommand>(); }

}  // namespace gatelang::cli
