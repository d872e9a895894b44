#pragma once

// A test run over several rule files, and its text, JSON and JUnit reports.

#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "gatelang/result.hpp"
#include "rendering/terminal.hpp"
#include "testing/coverage.hpp"

namespace gatelang::tooling {

struct TestCase {
  std::string name;
  Diagnostic location;
  std::vector<Diagnostic> failures;
  /// Set for a `test` block that failed after its guard ran.
  std::optional<Result> result;

  bool has_passed() const { return failures.empty(); }
};

struct TestedFile {
  std::string path;
  /// Non-empty if the file did not load.
  std::vector<Diagnostic> errors = {};
  std::vector<TestCase> tests = {};

  std::size_t count_failed_tests() const;
};

class TestRun {
 public:
  /// Runs only the tests whose names contain `filter`.
  explicit TestRun(std::string filter) : filter_(std::move(filter)) {}

  /// Runs the tests in `rules`, which were loaded from `path`.
  void add_file(const std::string& path, const Rules& rules);
  void add_broken_file(const std::string& path, std::vector<Diagnostic> errors);

  const std::vector<TestedFile>& files() const { return files_; }
  std::size_t count_tests() const;
  std::size_t count_failed_tests() const;
  std::size_t count_broken_files() const;

  /// A filtered run does not measure coverage, because the skipped tests would appear as gaps.
  bool has_coverage() const { return filter_.empty(); }
  std::size_t count_coverage_points() const { return coverage_points_.size(); }
  /// The points are ordered by file and offset.
  std::vector<const CoveragePoint*> find_unreached_points() const;

 private:
  std::string filter_;
  std::vector<TestedFile> files_;
  /// Keyed by file identity and offset, because a test in one file can reach a point that another file declares.
  std::map<std::pair<std::string, std::size_t>, CoveragePoint> coverage_points_;
};

/// Returns one line for each test in `file`.
std::string format_test_list(const TestedFile& file, const Styler& styler);
/// Returns each failure with its source excerpt, followed by the result and its findings.
std::string format_test_failure(const TestCase& test, const Styler& styler);
/// Returns the failures, the unreached coverage points and the totals.
std::string format_test_summary(const TestRun& run, const Styler& styler);

std::string format_tests_as_json(const TestRun& run);
std::string format_tests_as_junit(const TestRun& run);

}  // namespace gatelang::tooling
