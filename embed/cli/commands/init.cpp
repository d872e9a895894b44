#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "command.hpp"
#include "gatelang/errors.hpp"
#include "inference/draft.hpp"
#include "io/files.hpp"
#include "options/log_options.hpp"
#include "source/diagnostics.hpp"
#include "syntax/source_writer.hpp"

namespace gatelang::cli {
namespace {

class InitCommand : public Command {
 public:
  CommandSpec make_spec() override {
    std::vector<Argument> arguments = log_options_.append_to({
        {"--name NAME", &name_, "The guard's name (default: the file's name)"},
        {"--output FILE", &output_path_, "Write a new file (default: standard output)"},
        {"--ignore-rare PERCENT", &rare_percent_,
         "Treat a kind of value that is rarer than this in its field as a model error"},
    });
    std::erase_if(arguments, [](const Argument& item) { return std::string_view(item.syntax).starts_with("--given"); });
    return {"Draft a guard and its first tests from saved answers",
            "gatelang init answers.jsonl --output ticket.guard\n"
            "gatelang init answers.jsonl --name ticket --ignore-rare 5",
            std::move(arguments)};
  }

  ExitCode run() override {
    validate_options();
    const tooling::GuardDraft draft =
        tooling::draft_guard(log_options_.paths(), log_options_.make_format(), get_guard_name(), rare_percent_);
    tooling::write_file(output_path_, draft.rules);
    tooling::print_error(draft.summary);
    return ExitCode::ok;
  }

 private:
  void validate_options() const {
    if (rare_percent_ > 50) throw Error(fmt::format("--ignore-rare must be from 0 to 50, got {}", rare_percent_));
    if (!name_.empty() && !lang::is_identifier(name_)) {
      throw Error(fmt::format("--name must be letters, digits and `_`, starting with a letter, got {}",
                              lang::quote_code(name_)));
    }
    std::error_code ignored;
    if (output_path_ != "-" && std::filesystem::is_regular_file(output_path_, ignored)) {
      throw Error(fmt::format("{} exists already; name a new file, or remove it", lang::quote_code(output_path_)));
    }
  }

  std::string get_guard_name() const {
    if (!name_.empty()) return name_;
    std::string stem =
        std::filesystem::path(output_path_ != "-" ? output_path_ : log_options_.paths().front()).stem().string();
    if (stem != "-") std::ranges::replace(stem, '-', '_');
    return lang::is_identifier(stem) ? stem : "answer";
  }

  LogOptions log_options_;
  std::string name_;
  std::string output_path_ = "-";
  std::size_t rare_percent_ = 0;
};

}  // namespace

std::unique_ptr<Command> make_init_command() { return std::make_unique<InitCommand>(); }

}  // namespace gatelang::cli
