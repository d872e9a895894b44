// Runs the calls that pass, and tells the model why the others did not. Start it from the project's root.

#include <fstream>
#include <gatelang/tools.hpp>
#include <iostream>
#include <sstream>

namespace {

std::string read_file(const std::string& name) {
  std::ostringstream text;
  text << std::ifstream("examples/tool-calls/" + name).rdbuf();
  return text.str();
}

}  // namespace

int main() {
  const gatelang::Tools tools = gatelang::Tools::compile(read_file("tools.json"));
  const gatelang::ToolCalls checked = tools.check_response(read_file("response.json"));
  if (checked.failure) {
    std::cerr << "no call may run: " << checked.failure->code() << '\n';
    return 1;
  }
  for (const gatelang::ToolCall& call : checked.calls) {
    if (call.result.ok()) {
      std::cout << "run " << call.name << ' ' << call.result.value().json() << '\n';
    } else {
      std::cout << "answer with an error: " << call.result.findings().back().message << '\n';
    }
  }
}
