// `test`, `lint` and `replay`.

#include "bindings.hpp"
#include "reports/host_reports.hpp"
#include "testing/test_run.hpp"
#include "testing/test_runner.hpp"

namespace gatelang::python {
namespace {

template <class Report>
nb::object run_report(Report report) {
  return json_to_python(run_without_gil(report));
}

nb::list list_rule_tests(const Rules& rules) {
  nb::list tests;
  for (const tooling::TestOutcome& test : tooling::list_tests(rules))
    tests.append(nb::make_tuple(text_to_python(test.name), test.span.line()));
  return tests;
}

/// Runs the test called `name` on `line`, and returns its failures as text, which is empty if it passed.
nb::object run_rule_test(const Rules& rules, const std::string& name, std::size_t line) {
  tooling::TestRun run(name);
  run_without_gil([&] { run.add_file({}, rules); });
  std::string text;
  for (const tooling::TestCase& test : run.files().front().tests) {
    if (test.name == name && test.location.line == line) text += tooling::format_test_failure(test, {});
  }
  return text_to_python(text);
}

void check_signals() {
  const GilScope gil = GilScope::acquire();
  if (PyErr_CheckSignals() != 0) nb::raise_python_error();
}

tooling::Thresholds read_thresholds(nb::handle options) {
  const auto read_text = [&](const char* name) { return nb::cast<std::string>(options[name]); };
  const auto read_count = [&](const char* name) {
    return nb::cast<std::optional<std::size_t>>(options[name]).value_or(tooling::Thresholds::no_limit);
  };
  return {read_text("min_ok"),   read_text("min_accepted"), read_text("max_escalated"), read_text("max_filled"),
          read_text("max_cost"), read_count("max_broken"),  read_count("max_changed")};
}

/// `options` has every member of `_replay.ReplayOptions` except `against`, validated.
nb::object replay_logs(const PythonGuard& guard, const std::vector<nb::bytes>& paths, nb::handle given,
                       const PythonGuard* against, const nb::dict& options) {
  const auto calls_host = [](const PythonGuard& candidate) {
    return nb::cast<bool>(candidate.source.attr("calls_host"));
  };
  tooling::ReplayRequest request{.given = to_given(given, guard.given_shapes),
                                 .field = nb::cast<std::string>(options["field"]),
                                 .tool = nb::cast<std::string>(options["tool"]),
                                 .group_by = nb::cast<std::string>(options["group_by"]),
                                 .prices = nb::cast<std::vector<std::string>>(options["prices"]),
                                 .thresholds = read_thresholds(options),
                                 .jobs = nb::cast<std::optional<std::size_t>>(options["jobs"]),
                                 .calls_host = calls_host(guard) || (against != nullptr && calls_host(*against)),
                                 .poll = check_signals};
  for (const nb::bytes& path : paths) request.paths.push_back(to_path(path));
  if (against != nullptr) {
    request.against = against->guard;
    request.against_given = to_given(given, against->given_shapes);
  }
  return run_report([&] { return tooling::report_replay(guard.guard, request); });
}

}  // namespace

void bind_reports(nb::module_& module) {
  module.def("report_tests", [](const Rules& rules, const std::string& filter) {
    return run_report([&] { return tooling::report_tests(rules, filter); });
  });
  module.def("report_lint", [](const Rules& rules, bool explain) {
    return run_report([&] { return tooling::report_lint(rules, explain); });
  });
  module.def("report_replay", replay_logs, "guard"_a, "paths"_a, "given"_a.none(), "against"_a.none(), "options"_a);
  module.def("list_tests", list_rule_tests);
  module.def("run_test", run_rule_test);
}

}  // namespace gatelang::python
