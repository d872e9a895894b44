// The reference implementations of instructions that have a fast path.

#include <algorithm>
#include <utility>

#include "vm/machine.hpp"

namespace gatelang::runtime {

void Program::disable_fast_paths() {
  replaced_opcodes.resize(code.size());
  for (Instruction& instr : code) {
    switch (instr.opcode) {
      case Opcode::check_kinds:
        instr = {Opcode::jump, 0, 0, 0, static_cast<std::uint32_t>(instr.handler_offset)};
        break;
      case Opcode::check_string:
      case Opcode::check_number:
      case Opcode::check_member:
      case Opcode::check_pattern:
      case Opcode::check_junk:
      case Opcode::unpack:
      case Opcode::jump_compare:
      case Opcode::get_field:
      case Opcode::get_element:
      case Opcode::match_pattern:
        replaced_opcodes[get_address(instr)] = instr.opcode;
        instr.opcode = Opcode::run_reference;
        break;
      default: break;
    }
  }
}

Machine::InstructionPointer Machine::op_run_reference(const Instruction& instr, Value* regs) {
  const auto matches_pattern = [&](Value text) {
    return program().patterns[instr.operand]->test_without_fast_paths(text.text(), budget());
  };
  switch (program().get_original_opcode(instr)) {
    case Opcode::check_string: return check_string_slow_path(instr, regs[instr.a]);
    case Opcode::check_number: return check_number_slow_path(instr, regs[instr.a]);
    case Opcode::check_member: {
      const std::span<const Value> members = program().key_tables[instr.operand].keys();
      Budget unlimited_budget;
      const auto found =
          std::ranges::find_if(members, [&](Value member) { return equal(member, regs[instr.a], unlimited_budget); });
      if (regs[instr.a].is(Kind::absent) || found == members.end()) return check_member_slow_path(instr, regs[instr.a]);
      regs[instr.a] = *found;
      return instr.next();
    }
    case Opcode::check_pattern:
      return matches_pattern(regs[instr.a]) ? instr.next() : fail_pattern(instr, regs[instr.a]);
    case Opcode::check_junk: return op_check_junk(instr, regs);
    case Opcode::unpack: return unpack_slow_path(instr, regs);
    case Opcode::jump_compare: return compare_slow_path(instr, regs);
    case Opcode::get_field:
      return select_child(instr, regs[instr.a], regs[instr.b], program().constants[instr.operand]);
    case Opcode::get_element: return select_child(instr, regs[instr.a], regs[instr.b], regs[instr.c]);
    case Opcode::match_pattern:
      if (!regs[instr.b].is(Kind::string)) return op_match_pattern(instr, regs);
      regs[instr.a] = Value::boolean(matches_pattern(regs[instr.b]));
      return instr.next();
    default: std::unreachable();
  }
}

}  // namespace gatelang::runtime
