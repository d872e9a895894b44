#include "gatelang/export.hpp"

#include "command.hpp"
#include "io/files.hpp"
#include "options/rule_options.hpp"
#include "rendering/terminal.hpp"

namespace gatelang::cli {
namespace {

class ExportCommand : public Command {
 public:
  CommandSpec make_spec() override {
    return {"Print the JSON Schema to send with a request",
            "gatelang export order.guard --for openai > order.schema.json\n"
            "gatelang export invoices.guard --for anthropic --given invoices.json\n"
            "gatelang export support.guard --tools --for openai > tools.json",
            rule_options_.append_to({
                {"RULES", &rules_path_, "The rule file"},
                {"--for json-schema|openai|anthropic|gemini", &target_, "The schema subset to target"},
                {"--tools", &tools_, "Print a list of tool definitions, one for each guard"},
                {"--given FILE", &given_path_, "The host's data, whose ids become enums"},
                {"--json", &json_, "Print the schema and the checks that it leaves out as one line of JSON"},
                rule_options_.make_guard_argument(),
            })};
  }

  ExitCode run() override {
    const ExportedSchema exported = export_rules();
    tooling::print((json_ ? exported.json() : exported.schema) + '\n');
    if (json_ || exported.local.empty()) return ExitCode::ok;

    tooling::Table table({{}, {}});
    for (const LocalCheck& local : exported.local) table.add_row({local.path, local.check});
    tooling::get_standard_output().flush();
    tooling::print_error("Not in the schema, and still enforced by the guard:\n" +
                         table.render(tooling::Styler::for_stderr()));
    return ExitCode::ok;
  }

 private:
  ExportedSchema export_rules() const {
    if (tools_ && rule_options_.has_guard_name()) throw Error("--tools exports every guard, so it cannot take --guard");
    const ExportOptions options{schema_target(target_), load_given(given_path_), json_ ? 0 : 2};
    try {
      return tools_ ? export_tools(rule_options_.load_rules(rules_path_), options)
                    : export_schema(rule_options_.load_guard(rules_path_), options);
    } catch (const GivenError& error) {
      throw_given_file_error(error, given_path_);
    }
  }

  RuleOptions rule_options_;
  std::string rules_path_;
  std::string target_ = "json-schema";
  std::string given_path_;
  bool tools_ = false;
  bool json_ = false;
};

}  // namespace

std::unique_ptr<Command> make_export_command() { return std::make_unique<ExportCommand>(); }

}  // namespace gatelang::cli
