#include "inference/sample_run.hpp"

#include <fmt/format.h>

#include <algorithm>

#include <ranges>
#include "syntax/source_writer.hpp"

namespace gatelang::tooling {
namespace {

/// The answers that have the same outcome and code.
struct AnswerGroup {
  Outcome outcome = Outcome::accepted;
  std::string code;
  std::size_t count = 0;
  std::string_view shortest;
};

std::string format_test(std::string_view guard, const AnswerGroup& group) {
  const std::string code = lang::format_string_literal(group.code);
  std::string title = "a saved answer is accepted as it is";
  std::string extra_condition;
  if (group.outcome == Outcome::repaired) {
    title = fmt::format("a saved answer is repaired: {}", group.code);
    extra_condition = fmt::format(" && any(findings, finding => finding.code == {})", code);
  } else if (group.outcome == Outcome::rejected) {
    title = fmt::format("a saved answer is refused: {}", group.code);
    extra_condition = fmt::format(" && code == {}", code);
  }
  return fmt::format("\ntest {} {} {{\nanswer {}\nexpect outcome == \"{}\"{}\n}}\n", guard,
                     lang::format_string_literal(title), lang::format_raw_string_literal(group.shortest),
                     name(group.outcome), extra_condition);
}

/// The first test has a higher size limit, because a draft needs at least one test.
std::string format_tests(std::string_view guard, std::vector<AnswerGroup> groups) {
  constexpr std::size_t max_first_answer_bytes = 256 << 10;
  constexpr std::size_t max_answer_bytes = 4 << 10;
  constexpr std::size_t max_tests_per_outcome = 2;
  std::ranges::stable_sort(groups, [](const AnswerGroup& lhs, const AnswerGroup& rhs) {
    return lhs.outcome != rhs.outcome ? lhs.outcome < rhs.outcome : lhs.count > rhs.count;
  });
  std::string tests;
  std::map<Outcome, std::size_t> test_counts;
  for (const AnswerGroup& group : groups) {
    if (group.shortest.size() > (tests.empty() ? max_first_answer_bytes : max_answer_bytes)) continue;
    if (++test_counts[group.outcome] <= max_tests_per_outcome) tests += format_test(guard, group);
  }
  return tests;
}

}  // namespace

SampleRunResult run_samples(const Guard& guard, const std::vector<std::string_view>& answers) {
  SampleRunResult run;
  std::map<std::pair<Outcome, std::string>, AnswerGroup> by_reason;
  for (const std::string_view answer : answers) {
    const Result result = guard.check(answer);
    const Outcome outcome = result.outcome();
    const std::string code(outcome == Outcome::repaired ? result.findings().front().code : result.code());
    ++(outcome == Outcome::accepted ? run.accepted_count
       : result.ok()                ? run.repaired_count
                                    : run.rejected_counts[fmt::format("{}: {}", name(result.gate()), code)]);
    AnswerGroup& group = by_reason.try_emplace({outcome, code}, AnswerGroup{outcome, code, 0, answer}).first->second;
    ++group.count;
    if (answer.size() < group.shortest.size()) group.shortest = answer;
  }
  run.tests = format_tests(guard.name(), std::ranges::to<std::vector>(std::views::values(by_reason)));
  return run;
}

}  // namespace gatelang::tooling
