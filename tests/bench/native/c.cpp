// The product, through the shared C library.

#include <gatelang.h>

#include <memory>
#include <stdexcept>

#include "job.hpp"
#include "tool_calls.hpp"

namespace bench {
namespace {

template <class Handle>
std::shared_ptr<Handle> make_shared_handle(Handle* handle) {
  if (handle == nullptr) throw std::runtime_error("the C library refused the rules or the data");
  return {handle, gatelang_free};
}

struct CAnswer {
  std::shared_ptr<gatelang_guard> guard;
  std::string_view text;
  std::shared_ptr<gatelang_given> given = {};

  gatelang_result* check() const { return gatelang_check(guard.get(), text.data(), text.size(), given.get(), nullptr); }
};

Job make_c_job(const Input& input) {
  const auto rules = make_shared_handle(gatelang_load(input.rules_path.c_str(), nullptr, nullptr));
  std::vector<CAnswer> answers;
  for (const Line& line : input.lines) {
    answers.push_back(
        {make_shared_handle(gatelang_guard_named(rules.get(), line.guard.c_str(), nullptr)), line.content});
    if (line.given.empty()) continue;
    answers.back().given = make_shared_handle(gatelang_given_parse(line.given.data(), line.given.size(), nullptr));
  }
  const auto is_ok = [](const CAnswer& answer) {
    gatelang_result* result = answer.check();
    const bool ok = gatelang_result_ok(result);
    gatelang_free(result);
    return ok;
  };
  const auto as_json = [answers](std::size_t line) -> std::string {
    const auto json =
        make_shared_handle(gatelang_result_json(make_shared_handle(answers[line].check()).get(), nullptr));
    return gatelang_text_view(json.get()).data;
  };
  return {make_pass(answers, is_ok), as_json};
}

Job make_c_tool_calls_job(const Input& input) {
  const auto options = make_shared_handle(gatelang_options_new(nullptr));
  gatelang_options_set_rules(
      options.get(), make_shared_handle(gatelang_load(input.rules_path.c_str(), nullptr, nullptr)).get(), nullptr);
  const std::string definitions = read_tool_definitions(input);
  const auto tools =
      make_shared_handle(gatelang_tools_compile(definitions.data(), definitions.size(), options.get(), nullptr));
  std::vector<CAnswer> responses;
  for (const Line& line : input.lines)
    responses.push_back({nullptr, line.content,
                         make_shared_handle(gatelang_given_parse(line.given.data(), line.given.size(), nullptr))});
  return make_verdict_job(responses, [tools](const CAnswer& response) {
    const auto json = make_shared_handle(gatelang_tools_check_response(
        tools.get(), response.text.data(), response.text.size(), response.given.get(), nullptr));
    return std::string_view(gatelang_text_view(json.get()).data).starts_with(R"({"ok":true)");
  });
}

const JobRegistration c_jobs{{"c", make_c_job}, {"c_tool_calls", make_c_tool_calls_job}};

}  // namespace
}  // namespace bench
