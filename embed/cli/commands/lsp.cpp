#include <poll.h>
#include <unistd.h>

#include <filesystem>

#include "command.hpp"
#include "internal/compiled_rules.hpp"
#include "io/files.hpp"
#include "lsp/server.hpp"

namespace gatelang::cli {
namespace {

/// Reading a pipe or a device could block the server, or consume the client's messages.
std::optional<std::string> read_regular_rule_file(const std::string& path) {
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(path, ignored)) return {};
  return read_rule_file(path, Limits().rule_file_bytes);
}

bool has_pending_input() {
  pollfd input = {STDIN_FILENO, POLLIN, 0};
  return ::poll(&input, 1, 0) > 0;
}

class LspCommand : public Command {
 public:
  CommandSpec make_spec() override {
    return {"Run the language server for an editor, on standard input and output",
            "gatelang lsp",
            {{"--stdio", &stdio_, "Has no effect; some editors pass it"}}};
  }

  ExitCode run() override {
    tooling::lsp::Server server(read_regular_rule_file);
    tooling::InputFile input("-");
    std::string block(std::size_t{64} << 10, '\0');
    while (!server.has_exited()) {
      const std::size_t count = input.read(block.data(), block.size());
      tooling::get_standard_output().write_and_flush(server.receive({block.data(), count}));
      if (count == 0 || !has_pending_input())
        tooling::get_standard_output().write_and_flush(server.publish_diagnostics());
      if (count == 0) break;
    }
    return server.was_shut_down() ? ExitCode::ok : ExitCode::negative;
  }

 private:
  bool stdio_ = false;
};

}  // namespace

std::unique_ptr<Command> make_lsp_command() { return std::make_unique<LspCommand>(); }

}  // namespace gatelang::cli
