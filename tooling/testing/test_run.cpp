#include "testing/test_run.hpp"

#include <algorithm>

#include "internal/compiled_rules.hpp"
#include "internal/rule_masker.hpp"
#include "io/rule_paths.hpp"
#include "testing/test_runner.hpp"

namespace gatelang::tooling {
namespace {

TestCase to_test_case(TestOutcome outcome, const RuleMasker& masker) {
  TestCase test{masker.mask_message(outcome.name), masker.make_diagnostic({outcome.span, {}}), {}, {}};
  for (const TestOutcome::Failure& failure : outcome.failures)
    test.failures.push_back(masker.make_diagnostic({failure.span, failure.message}));
  if (!test.has_passed()) test.result = std::move(outcome.result);
  return test;
}

}  // namespace

std::size_t TestedFile::count_failed_tests() const {
  return tests.size() - static_cast<std::size_t>(std::ranges::count_if(tests, &TestCase::has_passed));
}

void TestRun::add_file(const std::string& path, const Rules& rules) {
  TestedFile file{path};
  const RuleMasker masker(HandleAccess::get_data(rules)->compilation.unit);
  for (TestOutcome& outcome : run_tests(rules, filter_)) file.tests.push_back(to_test_case(std::move(outcome), masker));
  if (has_coverage()) {
    for (CoveragePoint& point : measure_coverage(rules)) {
      masker.mask_diagnostic(point.diagnostic);
      const std::pair key(get_file_identity(point.diagnostic.file), point.diagnostic.begin);
      CoveragePoint& merged = coverage_points_.try_emplace(key, point).first->second;
      merged.hit_state = std::max(merged.hit_state, point.hit_state);
    }
  }
  files_.push_back(std::move(file));
}

void TestRun::add_broken_file(const std::string& path, std::vector<Diagnostic> errors) {
  files_.push_back({path, std::move(errors)});
}

std::size_t TestRun::count_tests() const {
  std::size_t count = 0;
  for (const TestedFile& file : files_) count += file.tests.size();
  return count;
}

std::size_t TestRun::count_failed_tests() const {
  std::size_t count = 0;
  for (const TestedFile& file : files_) count += file.count_failed_tests();
  return count;
}

std::size_t TestRun::count_broken_files() const {
  return static_cast<std::size_t>(std::ranges::count_if(files_, [](const auto& file) { return !file.errors.empty(); }));
}

std::vector<const CoveragePoint*> TestRun::find_unreached_points() const {
  std::vector<const CoveragePoint*> unreached;
  for (const auto& [key, point] : coverage_points_) {
    if (point.hit_state != CoveragePoint::HitState::fired) unreached.push_back(&point);
  }
  return unreached;
}

}  // namespace gatelang::tooling
