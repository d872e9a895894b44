#include "command.hpp"
#include "io/files.hpp"
#include "options/rule_options.hpp"
#include "rendering/terminal.hpp"
#include "schemas/import_file.hpp"
#include "text/utf8.hpp"

namespace gatelang::cli {
namespace {

class ImportCommand : public Command {
 public:
  CommandSpec make_spec() override {
    return {"Write a rule file from a JSON Schema", "gatelang import order.json > order.guard",
            rule_options_.append_schema_options_to({
                {"SCHEMA", &schema_path_, "The JSON Schema, 2020-12 or draft 7, or - for standard input"},
                {"--name NAME", &name_, "The guard's name (default: the file's name)"},
            })};
  }

  ExitCode run() override {
    const lang::ImportResult imported = tooling::import_schema_file(schema_path_, name_, rule_options_.make_options());
    tooling::print(imported.rules);
    if (imported.unsupported.empty()) return ExitCode::ok;

    tooling::Table table({{}, {}});
    for (const lang::ImportResult::UnsupportedConstraint& constraint : imported.unsupported)
      table.add_row({constraint.path, runtime::escape_for_display(constraint.description)});
    tooling::get_standard_output().flush();
    tooling::print_error("Not expressed in the rules:\n" + table.render(tooling::Styler::for_stderr()) +
                         "To enforce all of the schema, use it as a type: `output schema \"FILE\"`.\n");
    return ExitCode::ok;
  }

 private:
  RuleOptions rule_options_;
  std::string schema_path_;
  std::string name_;
};

}  // namespace

std::unique_ptr<Command> make_import_command() { return std::make_unique<ImportCommand>(); }

}  // namespace gatelang::cli
