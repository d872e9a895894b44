#include "vm/machine.hpp"

#include <doctest/doctest.h>

#include <string>

#include "json/writer.hpp"
#include "runtime/vm/program_builder.hpp"
#include "vm/verifier.hpp"

namespace vm_test {
namespace {

struct MachineFixture {
  Program program;
  gatelang::Limits limits;
  Arena arena;
  CheckResult result;
  Machine machine;
  DiagnosticInfo diagnostic{.file = "test.guard", .line = 7, .subject = "an int"};

  /// Runs the last procedure on the JSON `argument`. Returns the result as JSON, or "failed".
  std::string run_program(std::string_view argument, std::uint64_t max_steps = 100'000) {
    REQUIRE(verify_program(program).error_or("valid") == "valid");
    machine.environment = {
        .program = &program, .arena = &arena, .limits = &limits, .budget = Budget(max_steps), .result = &result};
    const Value input = machine.reader().read(arena.copy_text(argument), arena).value().value;
    const auto output = machine.run(static_cast<std::uint32_t>(program.procedures.size() - 1), {&input, 1});
    if (!output) return "failed";
    std::string json;
    write_json(json, *output);
    return json;
  }

  /// Adds a procedure that checks that each element of its argument is an int in 0..9.
  void add_digit_list_check(NumberFlags flags) {
    program.ranges.push_back(Range::from_bounds(Value::integer(0), Value::integer(9)));
    diagnostic.path = program.arena.create<PathSegment>(nullptr, Value(), Register{1});
    add_procedure(program, 5,
                  {{Opcode::loop_begin, LoopFlags::collects, 1, 0},
                   with_target({Opcode::loop_next, 1, 4, 3}, 3),
                   {Opcode::check_number, flags | NumberFlags::integer, 4, 0, 0, 0},
                   with_target({Opcode::append, 1, 4}, -2),
                   {Opcode::move, 0, 3}},
                  &diagnostic);
  }
};

TEST_CASE_FIXTURE(MachineFixture, "machine: integer arithmetic stays exact after an overflow") {
  add_procedure(program, 1, {{Opcode::add, 0, 0, 0}});
  CHECK(run_program("21") == "42");
  CHECK(run_program("9223372036854775807") == "18446744073709551614");
  CHECK(run_program("true") == "failed");
}

TEST_CASE_FIXTURE(MachineFixture, "machine: a conditional jump requires a bool") {
  program.constants = {Value::integer(1), Value::integer(2)};
  diagnostic.subject = {};
  add_procedure(program, 2,
                {{Opcode::move, 1, 0},
                 with_target({Opcode::jump_if_false, 1}, 2),
                 {Opcode::load_constant, 0, 0, 0, 0},
                 with_target({Opcode::jump_if_true, 1}, 2),
                 {Opcode::load_constant, 0, 0, 0, 1}},
                &diagnostic);
  CHECK(run_program("true") == "1");
  CHECK(run_program("false") == "2");
  CHECK(run_program("null") == "failed");
  CHECK(machine.get_failure_message() == "a condition must be a bool, not null");
}

TEST_CASE_FIXTURE(MachineFixture, "machine: a failure's path joins the caller's path and the loop index") {
  add_digit_list_check({});
  const PathSegment field{nullptr, Value::string(arena.copy_text("digits"))};
  const DiagnosticInfo caller{.path = &field, .file = {}};
  add_procedure(program, 1, {{Opcode::call, 0, 1, 0, 0}}, &caller);
  CHECK(run_program("[1, 2.0]") == "[1,2]");
  REQUIRE(run_program("[1, 2, 10]") == "failed");
  const Finding failure = machine.get_failure();
  CHECK(failure.code == get_code_name(FailureCode::out_of_range));
  CHECK(failure.path == "$.digits[2]");
  CHECK(failure.field == "$.digits[]");
  CHECK(failure.message == "expected 0 to 9, got 10");
  CHECK(failure.line == 7);
  CHECK(result.findings.empty());
}

TEST_CASE_FIXTURE(MachineFixture, "machine: repairs are recorded in order, and counted beyond the limit") {
  limits.findings = 2;
  add_digit_list_check(NumberFlags::coerce | NumberFlags::clamp);
  CHECK(run_program(R"(["3", 12, -1])") == "[3,9,0]");
  REQUIRE(result.findings.size() == 2);
  CHECK(result.findings[0].action == Action::coerced);
  CHECK(result.findings[1].action == Action::clamped);
  CHECK(result.findings[1].path == "$[1]");
  CHECK(result.findings_omitted == 1);
}

TEST_CASE_FIXTURE(MachineFixture, "machine: a handler rolls back nested findings and reports the failure") {
  add_digit_list_check(NumberFlags::coerce);
  program.constants = {Value::null()};
  const DiagnosticInfo caller{.file = {}};
  add_procedure(program, 3,
                {{Opcode::checkpoint, 1, 0},
                 with_handler({Opcode::call, 0, 3, 0, 0}, 2),
                 {Opcode::return_value, 0},
                 {Opcode::rollback, 1},
                 {Opcode::load_constant, 0, 0, 0, 0},
                 {Opcode::report, Action::defaulted, 0, 2}},
                &caller);
  CHECK(run_program(R"(["3", true])") == "null");
  REQUIRE(result.findings.size() == 1);
  CHECK(result.findings[0].action == Action::defaulted);
  CHECK(result.findings[0].path == "$");
  CHECK(result.findings[0].message == "[1]: expected an int, got true");
  CHECK(result.findings[0].was.size() == 2);
}

TEST_CASE_FIXTURE(MachineFixture, "machine: an instruction without a diagnostic records nothing") {
  add_procedure(program, 1, {{Opcode::check_bool, CoerceFlags::coerce}});
  CHECK(run_program(R"("True")") == "true");
  CHECK(run_program("1") == "failed");
  CHECK(result.findings.empty());
  CHECK(machine.get_failure().code.empty());
}

TEST_CASE_FIXTURE(MachineFixture, "machine: each loop iteration is charged") {
  add_digit_list_check({});
  constexpr std::uint64_t required_steps = 7 + 2 * 3;
  CHECK(run_program("[1, 2]", required_steps) == "[1,2]");
  CHECK_THROWS_AS(run_program("[1, 2]", required_steps - 1), LimitExceeded);
}

TEST_CASE_FIXTURE(MachineFixture, "machine: unbounded recursion exceeds the depth limit") {
  add_procedure(program, 1, {{Opcode::call, 0, 1, 0, 0}});
  CHECK_THROWS_WITH_AS(run_program("1", UINT64_MAX), doctest::Contains("nested too deeply"), LimitExceeded);
}

TEST_CASE_FIXTURE(MachineFixture, "disassembler: operands and flags are printed by their types") {
  add_digit_list_check(NumberFlags::clamp);
  CHECK(disassemble(program) == R"(test#0, 5 registers
    0  loop_begin     r1 r0 else 6 [collects]
    1  loop_next      r1 r4 3 -> 4
    2  check_number   r4 0..9 else 6 [integer|clamp]
    3  append         r1 r4 -> 1
    4  move           r0 r3
    5  return_value   r0
    6  unwind
)");
}

}  // namespace
}  // namespace vm_test
