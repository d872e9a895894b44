// Parses the command line, runs one command, and converts an exception to a message and an exit status.

#include <CLI/CLI.hpp>
#include <csignal>

#include "command.hpp"
#include "gatelang/errors.hpp"
#include "io/files.hpp"
#include "options/counts.hpp"
#include "rendering/terminal.hpp"
#include "rendering/text_formatting.hpp"
#include "text/utf8.hpp"

namespace gatelang::cli {
namespace {

struct CommandEntry {
  std::string_view name;
  std::unique_ptr<Command> (*make_command)();
};

constexpr CommandEntry command_entries[] = {
#define GATELANG_COMMAND(name) {#name, make_##name##_command},
#include "commands/list.inc"
#undef GATELANG_COMMAND
};

std::string format_overview() {
  tooling::Table table({{""}, {""}});
  for (const CommandEntry& entry : command_entries)
    table.add_row({std::string(entry.name), entry.make_command()->make_spec().summary});
  return "Gatelang checks a language model's answers against rules.\n\n"
         "Usage: gatelang COMMAND [ARGUMENTS]\n\nCommands:\n" +
         table.render(tooling::Styler()) +
         "\n`gatelang COMMAND --help` shows a command's options and an example.\n"
         "Exit status: 0 ok, 1 a negative result, 2 a usage, rule-file or I/O error.\n";
}

const CommandEntry& find_command(std::string_view name) {
  std::vector<std::string_view> names;
  for (const CommandEntry& entry : command_entries) {
    if (entry.name == name) return entry;
    names.push_back(entry.name);
  }
  throw Error("there is no command " + lang::quote_code(name) + tooling::format_suggestion(name, names) +
              "\nRun `gatelang --help` for the list.");
}

std::string get_option_name(const Argument& argument) { return CLI::detail::split(argument.syntax, ' ').front(); }

void bind_argument(CLI::App& app, const Argument& argument) {
  const std::vector<std::string> tokens = CLI::detail::split(argument.syntax, ' ');
  const bool is_option = tokens[0].starts_with('-');
  const bool is_bracketed = tokens[0].starts_with('[');
  const std::string name = is_bracketed ? tokens[0].substr(1, tokens[0].size() - 2) : tokens[0];
  const std::string help = argument.help;
  CLI::Option* option = std::visit(
      [&]<class Target>(Target* target) {
        if constexpr (std::is_same_v<Target, bool>) {
          return app.add_flag(name, *target, help);
        } else if constexpr (std::is_same_v<Target, std::size_t>) {
          const auto store_count = [=](const std::string& text) { *target = parse_count(text, name); };
          return app.add_option_function<std::string>(name, store_count, help);
        } else {
          return app.add_option(name, *target, help);
        }
      },
      argument.target);
  option->type_name(tokens.size() > 1 ? tokens[1] : "")->required(!is_option && !is_bracketed);
  if (is_option) option->allow_extra_args(false);
  if (tokens.size() > 1 && tokens[1].find('|') != std::string::npos) {
    option->check(CLI::IsMember(CLI::detail::split(tokens[1], '|')).description(""));
  }
}

std::string describe_unexpected_argument(const std::string& extra, const CommandSpec& spec) {
  if (!extra.starts_with("--")) return "unexpected argument " + lang::quote_code(extra);
  std::vector<std::string> names;
  for (const Argument& argument : spec.arguments) names.push_back(get_option_name(argument));
  const std::string name = extra.substr(0, extra.find('='));
  return "there is no option " + lang::quote_code(name) +
         tooling::format_suggestion(name, {names.begin(), names.end()});
}

ExitCode run_command(const CommandEntry& entry, std::vector<std::string> arguments) {
  const std::unique_ptr<Command> command = entry.make_command();
  const CommandSpec spec = command->make_spec();
  CLI::App app(std::string(spec.summary) + ".\n", "gatelang " + std::string(entry.name));
  app.set_help_flag("-h,--help", "Show this help");
  app.footer("Examples:\n  " + CLI::detail::find_and_replace(spec.examples, "\n", "\n  "));
  for (const Argument& argument : spec.arguments) bind_argument(app, argument);
  try {
    std::ranges::reverse(arguments);
    app.parse(arguments);
  } catch (const CLI::CallForHelp&) {
    tooling::print(app.help());
    return ExitCode::ok;
  } catch (const CLI::ParseError& error) {
    std::vector<std::string> extras = app.remaining();
    std::erase(extras, "--");
    const std::string message =
        extras.empty() ? runtime::escape_for_display(error.what()) : describe_unexpected_argument(extras[0], spec);
    throw Error(message + "\nRun `" + app.get_name() + " --help` for the usage.");
  }
  return command->run();
}

ExitCode dispatch_command(const std::vector<std::string>& arguments) {
  if (arguments.empty()) {
    tooling::print_error(format_overview());
    return ExitCode::error;
  }
  const std::string& first = arguments[0];
  if (first == "help" && arguments.size() > 1) return run_command(find_command(arguments[1]), {"--help"});
  if (first == "help" || first == "--help" || first == "-h") {
    tooling::print(format_overview());
  } else if (first == "--version" || first == "-V") {
    tooling::print("gatelang " GATELANG_VERSION "\n");
  } else {
    return run_command(find_command(first), {arguments.begin() + 1, arguments.end()});
  }
  return ExitCode::ok;
}

ExitCode dispatch_and_report(const std::vector<std::string>& arguments) {
  const tooling::Styler styler = tooling::Styler::for_stderr();
  try {
    tooling::reserve_standard_descriptors();
    const ExitCode exit_code = dispatch_command(arguments);
    tooling::get_standard_output().flush();
    return exit_code;
  } catch (const RuleError& error) {
    for (const Diagnostic& diagnostic : error.diagnostics())
      tooling::print_error(tooling::with_trailing_newline(diagnostic.text(styler.use_color)));
  } catch (const std::bad_alloc&) {
    tooling::print_error("gatelang: error: out of memory\n");
  } catch (const std::exception& error) {
    tooling::print_error("gatelang: " + styler.apply(tooling::TextStyle::error, "error:") + " " +
                         tooling::with_trailing_newline(error.what()));
  }
  return ExitCode::error;
}

}  // namespace
}  // namespace gatelang::cli

int main(int argc, char** argv) {
  // With these ignored, a write to a closed pipe or past the file size limit fails with an error that is reported.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  return static_cast<int>(gatelang::cli::dispatch_and_report({argv + 1, argv + argc}));
}
