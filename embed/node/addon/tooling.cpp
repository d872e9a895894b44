// `test`, `lint` and `replay`. Each returns a tape of the report.

#include "tooling.hpp"

#include <string>

#include "options.hpp"
#include "reports/host_reports.hpp"

namespace gatelang::node {
namespace {

napi_value run_tests(NapiEnv js, const Arguments& args) {
  return js.make_json_tape(tooling::report_tests(js.get_handle_payload<Rules>(args[0]), js.get_string(args[1])));
}

napi_value lint_rules(NapiEnv js, const Arguments& args) {
  return js.make_json_tape(tooling::report_lint(js.get_handle_payload<Rules>(args[0]), js.get_bool(args[1])));
}

/// The second argument is the request that lib/tooling.js and `Guard.replay` build.
napi_value replay_log_files(NapiEnv js, const Arguments& args) {
  const auto get_option = [&](const char* key) { return js.get_property(args[1], key); };
  const auto get_text = [&](const char* key) { return js.get_string(get_option(key)); };
  const auto get_count = [&](const char* key) -> std::optional<std::size_t> {
    if (js.is_undefined(get_option(key))) return std::nullopt;
    return static_cast<std::size_t>(js.get_int64(get_option(key)));
  };
  tooling::ReplayRequest request{
      .paths = js.get_strings(get_option("paths")),
      .given = read_given(js, get_option("given")),
      .field = get_text("field"),
      .tool = get_text("tool"),
      .group_by = get_text("groupBy"),
      .against_given = read_given(js, get_option("againstGiven")),
      .prices = js.get_strings(get_option("prices")),
      .thresholds = {.min_ok = get_text("minOk"),
                     .min_accepted = get_text("minAccepted"),
                     .max_escalated = get_text("maxEscalated"),
                     .max_filled = get_text("maxFilled"),
                     .max_cost = get_text("maxCost"),
                     .max_broken = get_count("maxBroken").value_or(tooling::Thresholds::no_limit),
                     .max_changed = get_count("maxChanged").value_or(tooling::Thresholds::no_limit)},
      .jobs = get_count("jobs"),
      .calls_host = js.get_bool(get_option("callsHost"))};
  if (napi_value against = get_option("against"); !js.is_undefined(against))
    request.against = js.get_handle_payload<Guard>(against);
  return js.make_json_tape(tooling::report_replay(js.get_handle_payload<Guard>(args[0]), request));
}

constexpr ExportedFunction tooling_table[] = {
    {"runTests", run_tests},
    {"lintRules", lint_rules},
};
constexpr ExportedFunction replay_table[] = {{"replayLog", replay_log_files}};

}  // namespace

std::span<const ExportedFunction> get_tooling_exports() { return tooling_table; }
std::span<const ExportedFunction> get_replay_exports() { return replay_table; }

}  // namespace gatelang::node
