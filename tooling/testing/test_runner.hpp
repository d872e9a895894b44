#pragma once

#include <string>
#include <vector>

#include "internal/compiled_rules.hpp"

namespace gatelang::tooling {

/// The result of one `test` block, or of one junk pattern's `catches` and `spares`.
struct TestOutcome {
  struct Failure {
    lang::Span span;
    std::string message;
  };

  std::string name;
  lang::Span span;
  std::vector<Failure> failures = {};
  /// Set for a `test` block whose guard ran.
  std::optional<Result> result = {};
};

/// Runs the main file's tests whose names contain `filter`: its junk patterns, then its `test` blocks, in source order.
/// The returned spans point into `rules`.
std::vector<TestOutcome> run_tests(const Rules& rules, std::string_view filter = {});

/// Returns the name and span of each test that `run_tests` would run.
std::vector<TestOutcome> list_tests(const Rules& rules);

/// Checks the answer of `test` without evaluating its expectations. Throws Error if the test's data is invalid.
void check_test_answer(const lang::TestDeclaration& test, CheckSession& session);

}  // namespace gatelang::tooling
