#include "reports/host_reports.hpp"

#include <algorithm>
#include <thread>

#include "gatelang/errors.hpp"
#include "internal/compiled_rules.hpp"
#include "reports/lint_report.hpp"
#include "reports/replay_report.hpp"
#include "reports/replay_setup.hpp"
#include "source/diagnostics.hpp"
#include "testing/test_run.hpp"

namespace gatelang::tooling {
namespace {

PreparedGuard prepare_replayed_guard(const Guard& guard, const Given& given) {
  const bool has_given = HandleAccess::get_data(given) != nullptr;
  return {guard, has_given ? guard.prepare(given) : Given(), has_given};
}

}  // namespace

std::string report_tests(const Rules& rules, const std::string& filter) {
  const std::string path(HandleAccess::get_data(rules)->compilation.unit.files.front().source->name());
  TestRun run(filter);
  run.add_file(path, rules);
  if (run.count_tests() == 0) {
    throw Error("there is no test in " + lang::quote_code(path) +
                (filter.empty() ? "" : " with " + lang::quote_code(filter) + " in its name"));
  }
  return format_tests_as_json(run);
}

std::string report_lint(const Rules& rules, bool explain) {
  LintReport report(explain ? LintMode::explain : LintMode::warnings);
  report.add_file(rules, {});
  return report.format_json();
}

std::string report_replay(const Guard& guard, const ReplayRequest& request) {
  if (request.paths.empty()) throw Error("replay: `paths` must name at least one log file");
  if (request.jobs == 0U) throw Error("replay: `jobs` must be at least 1, got 0");
  ReplayOptions options{
      prepare_replayed_guard(guard, request.given), std::nullopt, {request.field, request.tool, {}}, {}};
  if (request.against) options.previous = prepare_replayed_guard(*request.against, request.against_given);
  options.group_field = request.group_by;
  configure_replay(options, request.thresholds, request.prices);

  LogReader log(request.paths, *HandleAccess::get_data(guard)->limits);
  const std::size_t thread_count =
      request.calls_host ? 1 : request.jobs.value_or(std::max(1U, std::thread::hardware_concurrency()));
  const std::thread::id calling_thread = std::this_thread::get_id();
  const ReplayStatistics statistics = replay_log(options, log, thread_count, [&](const WorkItem&) {
    if (request.poll && std::this_thread::get_id() == calling_thread) request.poll();
  });
  return format_json_report(summarize_replay(statistics, options, request.thresholds));
}

}  // namespace gatelang::tooling
