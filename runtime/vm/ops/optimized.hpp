#pragma once

// The inlined handlers of the optimiser's opcodes. Those that run plans are in plans.cpp.

#include "text/utf8.hpp"
#include "vm/ops/control.hpp"
#include "vm/ops/expressions.hpp"
#include "vm/ops/type_checks.hpp"

namespace gatelang::runtime {

inline Machine::InstructionPointer Machine::op_call_len(const Instruction& instr, Value* regs) {
  if (!regs[instr.b].is(Kind::list)) return op_call_builtin(instr, regs);
  regs[instr.a] = Value::integer(regs[instr.b].size());
  return instr.next();
}

inline Machine::InstructionPointer Machine::op_call_blank(const Instruction& instr, Value* regs) {
  if (!regs[instr.b].is(Kind::string)) return op_call_builtin(instr, regs);
  budget().charge_bytes(regs[instr.b].size());
  regs[instr.a] = Value::boolean(is_blank(regs[instr.b].text()));
  return instr.next();
}

template <Opcode first, Opcode... rest>
inline Machine::InstructionPointer Machine::run_sequence(const Instruction& instr, Value* regs) {
  InstructionPointer next = nullptr;
#define GATELANG_RUN(name, ...) \
  if constexpr (first == Opcode::name) next = op_##name(instr, regs);
  GATELANG_OPCODES(GATELANG_RUN)
  GATELANG_SPECIALIZED_OPCODES(GATELANG_RUN)
#undef GATELANG_RUN
  if constexpr (sizeof...(rest) > 0) {
    if (next == get_sequence_successor(instr, first)) return run_sequence<rest...>(*next, regs);
  }
  return next;
}

#define GATELANG_DEFINE(name, placement, ...)                                                    \
  inline Machine::InstructionPointer Machine::op_##name(const Instruction& instr, Value* regs) { \
    using enum Opcode;                                                                           \
    return run_sequence<__VA_ARGS__>(instr, regs);                                               \
  }
GATELANG_SUPERINSTRUCTIONS(GATELANG_DEFINE)
#undef GATELANG_DEFINE

}  // namespace gatelang::runtime
