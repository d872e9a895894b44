#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "internal/handles.hpp"
#include "json/writer.hpp"
#include "rendering/text_formatting.hpp"
#include "testing/test_run.hpp"
#include "text/utf8.hpp"

namespace gatelang::tooling {
namespace {

std::string format_test_result(const Result& result, const Styler& styler) {
  constexpr std::size_t max_findings = 20;
  constexpr std::size_t max_value_bytes = 600;
  std::string out =
      fmt::format("  outcome: {}", styler.apply(get_outcome_style(result.outcome()), name(result.outcome())));
  if (!result.ok())
    out += fmt::format(", at the {} gate: {}", name(result.gate()), runtime::escape_for_display(result.code()));
  if (result.outcome() != Outcome::rejected) {
    out += "\n  value:   ";
    runtime::write_preview(out, HandleAccess::unwrap(result.value()), max_value_bytes);
  }
  out += '\n';
  const std::vector<Finding> findings = result.findings();
  const std::size_t shown_count = std::min(findings.size(), max_findings);
  for (const Finding& finding : std::span(findings).first(shown_count)) {
    out += fmt::format("  finding: {} {}: {} [{}: {}]\n", name(finding.action),
                       runtime::escape_for_display(finding.path), runtime::escape_for_display(finding.message),
                       name(finding.gate), runtime::escape_for_display(finding.code));
  }
  const std::uint64_t omitted_count = findings.size() - shown_count + result.findings_omitted();
  return omitted_count == 0
             ? out
             : out + fmt::format("  … and {}; see --json\n", format_count(omitted_count, "more finding"));
}

std::string format_unreached_points(const TestRun& run, const Styler& styler) {
  Table table({{""}, {""}});
  for (const CoveragePoint* point : run.find_unreached_points()) {
    const Diagnostic& location = point->diagnostic;
    const char* note =
        point->hit_state == CoveragePoint::HitState::discarded ? " (fired, but an outer `else` discarded it)" : "";
    table.add_row({fmt::format("{}:{}:{}", runtime::escape_for_display(location.file), location.line, location.column),
                   runtime::escape_for_display(location.message) + note});
  }
  return table.rows().empty()
             ? ""
             : "\n" + styler.apply(TextStyle::warning, "No test reached:") + "\n" + table.render(styler);
}

}  // namespace

std::string format_test_list(const TestedFile& file, const Styler& styler) {
  if (file.tests.empty()) return {};
  std::string out = styler.apply(TextStyle::bold, runtime::escape_for_display(file.path)) + '\n';
  for (const TestCase& test : file.tests) {
    const std::string mark =
        test.has_passed() ? styler.apply(TextStyle::success, "ok  ") : styler.apply(TextStyle::error, "FAIL");
    out += fmt::format("  {} {}\n", mark, runtime::escape_for_display(test.name));
  }
  return out;
}

std::string format_test_failure(const TestCase& test, const Styler& styler) {
  std::string out;
  for (const Diagnostic& failure : test.failures) out += failure.text(styler.use_color, "failed");
  return test.result ? out + format_test_result(*test.result, styler) : out;
}

std::string format_test_summary(const TestRun& run, const Styler& styler) {
  std::string out;
  for (const TestedFile& file : run.files()) {
    for (const TestCase& test : file.tests) {
      if (test.has_passed()) continue;
      out += fmt::format("\n{} {}\n{}", styler.apply(TextStyle::error, "FAIL"), runtime::escape_for_display(test.name),
                         format_test_failure(test, styler));
    }
  }
  out += format_unreached_points(run, styler);
  std::string counts =
      fmt::format("{} passed, {} failed", format_thousands(run.count_tests() - run.count_failed_tests()),
                  format_thousands(run.count_failed_tests()));
  if (run.count_broken_files() > 0)
    counts += fmt::format(", {} did not load", format_count(run.count_broken_files(), "file"));
  out += '\n' +
         styler.apply(run.count_failed_tests() + run.count_broken_files() == 0 ? TextStyle::success : TextStyle::error,
                      counts);
  if (run.count_coverage_points() > 0) {
    out += fmt::format("; reached {} of {} rules, fallbacks and patterns",
                       format_thousands(run.count_coverage_points() - run.find_unreached_points().size()),
                       format_thousands(run.count_coverage_points()));
  }
  return out + '\n';
}

}  // namespace gatelang::tooling
