#include "vm/verifier.hpp"

#include <doctest/doctest.h>

#include <string>

#include "runtime/vm/program_builder.hpp"

namespace vm_test {
namespace {

/// Verifies a procedure with four registers, in a program with one constant, one range, two kind masks and one key
/// table of two keys. Returns the violation, or "valid".
std::string verify_body(std::vector<Instruction> body, const DiagnosticInfo* diagnostic = nullptr) {
  Program program;
  const Value keys[] = {Value::integer(1), Value::integer(2)};
  program.constants.push_back(Value::null());
  program.ranges.emplace_back();
  program.kind_masks = {number_kinds, number_kinds};
  program.key_tables.emplace_back(keys, program.arena);
  add_procedure(program, 4, std::move(body), diagnostic);
  return verify_program(program).error_or("valid");
}

TEST_CASE("verifier: a violation names the procedure, the instruction and the limit") {
  CHECK(verify_body({{Opcode::move, 3, 0}, {Opcode::move, 0, 4}}) ==
        "test#0: instruction 1: `move`: 1 registers from r4 exceed the frame of 4");
}

TEST_CASE("verifier: each limit is accepted at its boundary and rejected beyond it") {
  const struct {
    Instruction valid;
    Instruction invalid;
    const char* expected;
  } cases[] = {
      {{Opcode::checkpoint, 2}, {Opcode::checkpoint, 3}, "2 registers from r3"},
      {{Opcode::loop_begin, 1}, {Opcode::loop_begin, 2}, "3 registers from r2"},
      {{Opcode::make_list, 0, 1, 3}, {Opcode::make_list, 0, 1, 4}, "4 registers from r1"},
      {{Opcode::unpack, 0, 2, 0, 0}, {Opcode::unpack, UnpackFlags::retain_unknown, 0, 2, 0, 0}, "3 registers from r2"},
      {with_target({Opcode::loop_next, 0, 3}, 1), with_target({Opcode::loop_next, LoopFlags::over_map, 0, 3}, 1),
       "2 registers from r3"},
      {{Opcode::call, 0, 4, 0, 0}, {Opcode::call, 0, 5, 0, 0}, "from r5"},
      {{Opcode::call, 0, 4, 0, 0}, {Opcode::call, 0, 4, 0, 1}, "operand 1 is outside its table of 1"},
      {{Opcode::load_constant, 0, 0, 0, 0}, {Opcode::load_constant, 0, 0, 0, 1}, "operand 1 is outside"},
      {{Opcode::check_string}, {Opcode::check_junk}, "is outside its table of 0"},
      {{Opcode::check_kinds, 0, 0, 2, 0}, {Opcode::check_kinds, 0, 0, 2, 1}, "operand 1 is outside its table of 2"},
      {{Opcode::move}, {Opcode::move, 0, 0, 0, 0}, "operand 0 is outside"},
      {{Opcode::move}, {Opcode::move, 0, 0, 1}, "field c is 1; the maximum is 0"},
      {{Opcode::check_kind, 0, 0, 1023}, {Opcode::check_kind, 0, 0, 1024}, "field c is 1024"},
      {{Opcode::check_format}, {Opcode::check_format, 0, 0, 1000}, "field c is 1000"},
      {with_target(Opcode::jump, 2), with_target(Opcode::jump, 3), "target 3 is outside"},
      {with_target(Opcode::jump, 1), with_target(Opcode::jump, -1), "target -1 is outside"},
      {with_target(Opcode::jump, 1), with_target(Opcode::jump, 0), "it is its own target"},
      {with_handler(Opcode::check_bool, 2), with_handler(Opcode::check_bool, 3), "handler 3 is outside"},
      {{Opcode::check_bool, CoerceFlags::coerce},
       {Opcode::check_bool, CoerceFlags{2}},
       "flags are 2; the maximum is 1"},
      {{Opcode::report, gatelang::Action::downgraded}, {Opcode::report, gatelang::Action{99}}, "flags are 99"},
      {{Opcode::move}, {Opcode::stop}, "opcode 0 is invalid"},
      {{Opcode::move}, {Opcode{200}}, "opcode 200 is invalid"},
      {{Opcode::move}, {Opcode::run_reference}, "no entry in `replaced_opcodes`"},
  };
  for (const auto& test : cases) {
    const std::string violation = verify_body({test.invalid});
    INFO(std::string(test.expected), " in ", violation);
    CHECK(verify_body({test.valid}) == "valid");
    CHECK(violation.contains(test.expected));
  }
}

TEST_CASE("verifier: the registers that a diagnostic reads are within the frame") {
  const std::string_view parts[] = {"first ", ", second ", ""};
  const DiagnosticInfo message{.file = {}, .message_parts = parts};
  CHECK(verify_body({{Opcode::fail, 2}}, &message) == "valid");
  CHECK(verify_body({{Opcode::fail, 3}}, &message).contains("2 registers from r3"));
  const DiagnosticInfo no_message{.file = {}};
  CHECK(verify_body({{Opcode::fail}}, &no_message).contains("has no message"));
  const PathSegment element{nullptr, {}, 2};
  const DiagnosticInfo in_loop{.path = &element, .file = {}};
  CHECK(verify_body({{Opcode::check_bool}}, &in_loop).contains("3 registers from r2"));
}

TEST_CASE("verifier: the structure of the program") {
  Program program;
  program.ranges.emplace_back();
  add_procedure(program, 1, {{Opcode::check_number, 0, 0, 0, 0}});
  REQUIRE(verify_program(program).has_value());
  std::string expected;
  SUBCASE("a procedure cannot run past its end") {
    program.code.back() = Opcode::move;
    expected = "past the end";
  }
  SUBCASE("a procedure is within the code") {
    ++program.procedures[0].size;
    expected = "not a non-empty range";
  }
  SUBCASE("a declared procedure is defined") {
    program.procedures.emplace_back();
    expected = "#1: its 0 instructions";
  }
  SUBCASE("the source map parallels the code") {
    program.source_map.pop_back();
    expected = "2 entries for 3 instructions";
  }
  SUBCASE("an instruction without its fast path has the operands of its original opcode") {
    program.disable_fast_paths();
    REQUIRE(verify_program(program).has_value());
    program.ranges.clear();
    expected = "`check_number`: operand 0";
  }
  CHECK(verify_program(program).error_or("valid").contains(expected));
}

}  // namespace
}  // namespace vm_test
