#pragma once

// The inlined handlers of expressions. Their slow paths are in expressions.cpp.

#include "values/number.hpp"
#include "values/small_arithmetic.hpp"
#include "vm/machine.hpp"

namespace gatelang::runtime {

inline bool are_both_integers(Value left, Value right) { return left.is(Kind::integer) && right.is(Kind::integer); }

/// Returns false, and stores nothing, if `result` is absent.
[[gnu::always_inline]] inline bool store_small(const Instruction& instr, Value* regs, Value result) {
  if (result.is(Kind::absent)) return false;
  regs[instr.a] = result;
  return true;
}

inline Machine::InstructionPointer Machine::op_load_constant(const Instruction& instr, Value* regs) {
  regs[instr.a] = program().constants[instr.operand];
  return instr.next();
}

inline Machine::InstructionPointer Machine::op_move(const Instruction& instr, Value* regs) {
  regs[instr.a] = regs[instr.b].copy_as_scalars();
  return instr.next();
}

inline Machine::InstructionPointer Machine::op_load_given(const Instruction& instr, Value* regs) {
  regs[instr.a] = environment.prepared.givens[instr.operand];
  return instr.next();
}

inline Machine::InstructionPointer Machine::op_set_given(const Instruction& instr, Value* regs) {
  environment.prepared.givens[instr.operand] = regs[instr.a].copy_as_scalars();
  return instr.next();
}

inline Machine::InstructionPointer Machine::op_add(const Instruction& instr, Value* regs) {
  std::int64_t sum = 0;
  if (!are_both_integers(regs[instr.b], regs[instr.c]) ||
      __builtin_add_overflow(regs[instr.b].as_integer(), regs[instr.c].as_integer(), &sum)) {
    return store_small(instr, regs, try_add_small<1>(regs[instr.b], regs[instr.c])) ? instr.next()
                                                                                    : add_or_concatenate(instr, regs);
  }
  regs[instr.a] = Value::integer(sum);
  return instr.next();
}

inline Machine::InstructionPointer Machine::op_subtract(const Instruction& instr, Value* regs) {
  std::int64_t difference = 0;
  if (!are_both_integers(regs[instr.b], regs[instr.c]) ||
      __builtin_sub_overflow(regs[instr.b].as_integer(), regs[instr.c].as_integer(), &difference)) {
    return store_small(instr, regs, try_add_small<-1>(regs[instr.b], regs[instr.c]))
               ? instr.next()
               : apply_arithmetic(instr, regs, subtract, "-");
  }
  regs[instr.a] = Value::integer(difference);
  return instr.next();
}

inline Machine::InstructionPointer Machine::op_multiply(const Instruction& instr, Value* regs) {
  return store_small(instr, regs, try_multiply_small(regs[instr.b], regs[instr.c]))
             ? instr.next()
             : apply_arithmetic(instr, regs, multiply, "*");
}

inline Machine::InstructionPointer Machine::op_divide(const Instruction& instr, Value* regs) {
  return apply_arithmetic(instr, regs, divide, "/");
}
inline Machine::InstructionPointer Machine::op_remainder(const Instruction& instr, Value* regs) {
  return apply_arithmetic(instr, regs, remainder, "%");
}
inline Machine::InstructionPointer Machine::op_power(const Instruction& instr, Value* regs) {
  return apply_arithmetic(instr, regs, power, "**");
}

inline Machine::InstructionPointer Machine::op_get_field(const Instruction& instr, Value* regs) {
  const Value key = program().constants[instr.operand];
  if (!regs[instr.b].is(Kind::object)) return select_child(instr, regs[instr.a], regs[instr.b], key);
  regs[instr.a] = find_member_value(regs[instr.b], key, instr.c);
  return instr.next();
}

inline Machine::InstructionPointer Machine::op_get_element(const Instruction& instr, Value* regs) {
  // Fast path: a checked set member is pointer-identical to the record key of the same name.
  constexpr std::size_t max_scanned_members = 16;
  if (regs[instr.b].is(Kind::object) && regs[instr.b].size() <= max_scanned_members) {
    // There is no early exit, because that branch would be unpredictable.
    const Member* found = nullptr;
    const std::int64_t address = regs[instr.c].as_integer();
    for (const Member& member : regs[instr.b].members()) found = member.key.as_integer() == address ? &member : found;
    if (found != nullptr && found->key.is_identical(regs[instr.c])) {
      regs[instr.a] = found->value.copy_as_scalars();
      return instr.next();
    }
  }
  return select_child(instr, regs[instr.a], regs[instr.b], regs[instr.c]);
}

inline Machine::InstructionPointer Machine::op_make_record(const Instruction& instr, Value* regs) {
  const std::span<const Value> keys = program().key_tables[instr.operand].keys();
  auto* members = arena().allocate_array<Member>(keys.size());
  const Value* fields = regs + instr.b;
  for (std::size_t slot = 0; slot < keys.size(); ++slot) {
    members[slot].key = keys[slot];
    members[slot].value = fields[slot].copy_as_scalars();
  }
  regs[instr.a] = Value::object(members, keys.size());
  return instr.next();
}

}  // namespace gatelang::runtime
