// The boundaries of the optimiser's plans, which random guards rarely reach.

#include <doctest/doctest.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cstdint>
#include <ranges>
#include <string>
#include <utility>
#include <vector>

#include "gatelang/gatelang.hpp"
#include "internal/handles.hpp"
#include "vm/verifier.hpp"

namespace optimizer_test {
namespace {

using gatelang::Outcome;
using gatelang::runtime::Opcode;

gatelang::Guard compile_output(const std::string& output, const gatelang::Options& options = {}) {
  return gatelang::Rules::compile(fmt::format("guard g v1 {{\n output {}\n}}", output), "test.guard", options).guard();
}

std::string repeat_element(const std::string& element, std::size_t count) {
  return fmt::format("[{}]", fmt::join(std::vector(count, element), ","));
}

TEST_CASE("optimizer: a key or a set member that differs in one byte does not match") {
  for (const std::size_t size : {1, 7, 8, 9, 16, 17, 24, 25, 32, 33, 41, 70}) {
    const std::string name(size, 'k');
    const gatelang::Guard guard = compile_output(fmt::format(R"(strict {{ {0}: "{0}" | "other" }})", name));
    const auto get_outcome = [&](const std::string& key, const std::string& value) {
      return guard.check(fmt::format(R"({{"{}": "{}"}})", key, value)).outcome();
    };
    CHECK(get_outcome(name, name) == Outcome::accepted);
    for (std::size_t index = 0; index <= size; ++index) {
      const std::string changed = std::string(name).replace(index, 1, "x");
      INFO(changed);
      CHECK(get_outcome(changed, name) == Outcome::rejected);
      CHECK(get_outcome(name, changed) == Outcome::rejected);
    }
  }
}

TEST_CASE("optimizer: set members with equal hashes are all accepted") {
  const gatelang::Guard guard = compile_output(R"(["same_prefix_a_same_suffix" | "same_prefix_b_same_suffix"])");
  const std::string answer = R"(["same_prefix_b_same_suffix","same_prefix_a_same_suffix"])";
  CHECK(guard.check(answer).value().json() == answer);
  CHECK(guard.check(R"(["same_prefix_c_same_suffix"])").outcome() == Outcome::rejected);
}

TEST_CASE("optimizer: a list keeps its elements before and after the first one that needs a repair") {
  const gatelang::Guard guard = compile_output("[{ count: int in 0..9 } else drop]");
  const gatelang::Result result = guard.check(R"([{"count": 1}, {"count": 2}, {"count": 10}, {"count": 4}])");
  CHECK(result.value().json() == R"([{"count":1},{"count":2},{"count":4}])");
  REQUIRE(result.findings().size() == 1);
  CHECK(result.findings()[0].path == "$[2]");
}

/// Returns the lowest `Limits::steps` with which the check of `answer` completes.
std::uint64_t measure_steps(const std::string& output, const std::string& answer, bool fast_paths) {
  gatelang::Options options;
  options.fast_paths = fast_paths;
  options.limits.steps_per_byte = 0;
  return *std::ranges::partition_point(std::views::iota(20U, 4096U), [&](std::uint64_t steps) {
    options.limits.steps = steps;
    return compile_output(output, options).check(answer).gate() == gatelang::Gate::limit;
  });
}

TEST_CASE("optimizer: a list's plan is charged for each element") {
  CHECK(measure_steps("[int]", repeat_element("1", 100), true) > 300);
  CHECK(measure_steps("[{ flag: bool }]", repeat_element(R"({"flag": true})", 100), true) > 600);
}

TEST_CASE("optimizer: a check that a plan defers is charged once") {
  const std::string output = "[{ text: string size ..9000 junk off, count: int in 0..1 } else drop]";
  for (const auto& [size, count] : {std::pair<std::size_t, int>{8000, 2}, {9001, 0}}) {
    const std::string answer = fmt::format(R"([{{"text": "{}", "count": {}}}])", std::string(size, 'a'), count);
    CHECK(measure_steps(output, answer, true) <= measure_steps(output, answer, false));
  }
}

TEST_CASE("optimizer: a computed template cannot exceed the memory limit") {
  gatelang::Options options;
  options.limits.memory = 100'000;
  options.limits.memory_per_byte = 0;
  const gatelang::Guard guard =
      gatelang::Rules::compile("given text: string\nguard g v1 { output [{ copy = \"${text}\" }] }", "test.guard",
                               options)
          .guard();
  const auto given = gatelang::Given::parse(fmt::format(R"({{"text": "{}"}})", std::string(10'000, 'a')));
  CHECK(guard.check(repeat_element("{}", 5), given).outcome() == Outcome::accepted);
  CHECK(guard.check(repeat_element("{}", 11), given).code() == "memory");
}

TEST_CASE("optimizer: the verifier checks plans and superinstructions") {
  const gatelang::Guard guard = compile_output("{ count: int in 0..9, flags: [bool] }");
  auto& program = const_cast<gatelang::runtime::Program&>(*gatelang::HandleAccess::get_data(guard)->program);
  REQUIRE(verify_program(program).has_value());
  CHECK(disassemble(program).contains("; check_list"));
  std::string expected;
  SUBCASE("a plan exists") {
    program.list_plans.clear();
    expected = "plan 0 is outside its table";
  }
  SUBCASE("a plan has the fields of its record") {
    program.record_plans.front().fields = {};
    expected = "its plan has 0 fields";
  }
  SUBCASE("a test resumes within its plan") {
    program.record_plans.front().end = program.record_plans.front().tests.front().start;
    expected = "resumes outside its plan";
  }
  SUBCASE("the components of a superinstruction follow it") {
    const auto fused = std::ranges::find(program.code, Opcode::return_record, &gatelang::runtime::Instruction::opcode);
    REQUIRE(fused != program.code.end());
    fused[1] = Opcode::unwind;
    expected = "the components of `return_record`";
  }
  CHECK(verify_program(program).error_or("valid").contains(expected));
}

}  // namespace
}  // namespace optimizer_test
