#include <fmt/format.h>

#include "command.hpp"
#include "io/files.hpp"
#include "options/rule_options.hpp"
#include "rendering/result_renderer.hpp"
#include "schemas/file_validator.hpp"
#include "source/diagnostics.hpp"

namespace gatelang::cli {
namespace {

class ValidateCommand : public Command {
 public:
  CommandSpec make_spec() override {
    return {"Check JSON against a JSON Schema, exactly: no salvage, coercion or junk list",
            "gatelang validate order.json answer.json\n"
            "gatelang validate order.json answers.jsonl --lines --resolve https://example.com/schemas/=schemas",
            rule_options_.append_schema_options_to({
                {"SCHEMA", &schema_path_, "The JSON Schema, of draft 4 to 2020-12"},
                {"[FILE]", &input_path_, "The JSON to check (default: standard input)"},
                {"--lines", &lines_, "FILE is JSON Lines; print one line of JSON for each"},
                {"--json", &json_, "Print the result as one line of JSON"},
            })};
  }

  ExitCode run() override {
    const tooling::FileValidator validator(schema_path_, rule_options_.make_options());
    if (validator.lacks_schema_keywords()) {
      tooling::print_error(
          fmt::format("warning: {} does not look like a JSON Schema; its unknown keywords are ignored\n",
                      lang::quote_code(validator.get_schema_name())));
    }
    const bool is_valid =
        lines_ ? validator.validate_lines(input_path_, tooling::get_standard_output()) : validate_file(validator);
    return is_valid ? ExitCode::ok : ExitCode::negative;
  }

 private:
  bool validate_file(const tooling::FileValidator& validator) const {
    const auto [text, result] = validator.validate_file(input_path_);
    const tooling::NamedInput input{tooling::get_display_name(input_path_), text};
    tooling::print(json_ ? tooling::format_validation_json(result)
                         : tooling::render_result(result, input, tooling::Styler::for_stdout()));
    return result.ok();
  }

  RuleOptions rule_options_;
  std::string schema_path_;
  std::string input_path_ = "-";
  bool lines_ = false;
  bool json_ = false;
};

}  // namespace

std::unique_ptr<Command> make_validate_command() { return std::make_unique<ValidateCommand>(); }

}  // namespace gatelang::cli
