#include <fmt/format.h>

#include <filesystem>

#include "command.hpp"
#include "gatelang/errors.hpp"
#include "host_types/host_types.hpp"
#include "io/files.hpp"
#include "options/rule_options.hpp"

namespace gatelang::cli {
namespace {

class TypesCommand : public Command {
 public:
  CommandSpec make_spec() override {
    return {"Print the types of each guard's output and given data, for a host's language",
            "gatelang types order.guard --for python > order_types.py\n"
            "gatelang types order.guard --for python --check order_types.py",
            rule_options_.append_to({
                {"RULES", &rules_path_, "The rule file"},
                {"--for python|typescript|cpp", &language_, "The host's language"},
                {"--check FILE", &saved_path_, "Print nothing, and exit with status 1 if FILE is out of date"},
            })};
  }

  ExitCode run() override {
    if (language_.empty()) throw Error("--for is required: python, typescript or cpp");
    const std::string source = tooling::generate_host_types(rule_options_.load_rules(rules_path_), language_,
                                                            std::filesystem::path(rules_path_).filename().string());
    if (saved_path_.empty()) {
      tooling::print(source);
      return ExitCode::ok;
    }
    const std::optional<std::size_t> line = tooling::find_stale_line(tooling::read_file(saved_path_), source);
    if (!line) return ExitCode::ok;
    tooling::print_error(fmt::format("{}:{}: out of date; generate it again with `gatelang types {} --for {}`\n",
                                     tooling::get_display_name(saved_path_), *line,
                                     tooling::get_display_name(rules_path_), language_));
    return ExitCode::negative;
  }

 private:
  RuleOptions rule_options_;
  std::string rules_path_;
  std::string language_;
  std::string saved_path_;
};

}  // namespace

std::unique_ptr<Command> make_types_command() { return std::make_unique<TypesCommand>(); }

}  // namespace gatelang::cli
