#include "command.hpp"
#include "internal/compiled_rules.hpp"
#include "io/files.hpp"
#include "options/rule_options.hpp"

namespace gatelang::cli {
namespace {

class DumpCommand : public Command {
 public:
  CommandSpec make_spec() override {
    return {"Show the bytecode of a rule file", "gatelang dump order.guard",
            rule_options_.append_to({{"RULES", &rules_path_, "The rule file"}})};
  }

  ExitCode run() override {
    tooling::print(disassemble(HandleAccess::get_data(rule_options_.load_rules(rules_path_))->compilation.program));
    return ExitCode::ok;
  }

 private:
  RuleOptions rule_options_;
  std::string rules_path_;
};

}  // namespace

std::unique_ptr<Command> make_dump_command() { return std::make_unique<DumpCommand>(); }

}  // namespace gatelang::cli
