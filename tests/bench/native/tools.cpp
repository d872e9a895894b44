// Loading tool definitions, and checking calls.

#include "gatelang/tools.hpp"

#include "job.hpp"
#include "tool_calls.hpp"

namespace bench {
namespace {

/// A line's content is the definitions.
Job make_tool_loading_job(const Input& input) {
  return {
      make_pass(input.lines, [](const Line& line) { return gatelang::Tools::compile(line.content).names().size(); })};
}

/// A line's given data are arguments for the first tool.
Job make_first_call_job(const Input& input) {
  return {make_pass(input.lines, [](const Line& line) -> std::size_t {
    const gatelang::Tools tools = gatelang::Tools::compile(line.content);
    return tools.check(tools.names().front(), line.given).ok();
  })};
}

/// A line's content is a response.
Job make_tool_calls_job(const Input& input) {
  const auto tools =
      gatelang::Tools::compile(read_tool_definitions(input), {.rules = gatelang::Rules::load(input.rules_path)});
  std::vector<std::pair<std::string_view, gatelang::Given>> responses;
  for (const Line& line : input.lines) responses.emplace_back(line.content, gatelang::Given::parse(line.given));
  return make_verdict_job(
      responses, [tools](const auto& response) { return tools.check_response(response.first, response.second).ok(); });
}

const JobRegistration tool_jobs{{"load_tools", make_tool_loading_job},
                                {"load_and_call_tool", make_first_call_job},
                                {"tool_calls", make_tool_calls_job}};

}  // namespace
}  // namespace bench
