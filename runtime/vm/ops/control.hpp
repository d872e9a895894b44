#pragma once

// The inlined handlers of calls, jumps and loops.

#include "vm/machine.hpp"

namespace gatelang::runtime {

inline constexpr Instruction stop_instruction{};

inline Machine::InstructionPointer Machine::op_stop(const Instruction& instr, Value*) { return &instr; }

inline Machine::InstructionPointer Machine::op_call(const Instruction& instr, Value* regs) {
  const Procedure& callee = program().procedures[instr.operand];
  budget().charge(callee.cost);
  if (is_call_too_deep()) [[unlikely]] {
    throw_call_depth_exceeded();
  }
  const auto base = static_cast<std::size_t>(regs - stack_.registers.data());
  if (base + instr.b + callee.register_count > stack_.registers.size()) grow_stack(instr.b + callee.register_count);
  stack_.frames.push_back({&instr, base});
  // The argument is read after the calls above. A copy that lives across them is spilled, and its reload stalls.
  stack_.current[instr.b] = stack_.current[instr.a].copy_as_scalars();
  stack_.current += instr.b;
  return program().code.data() + callee.entry;
}

inline Machine::InstructionPointer Machine::op_return_value(const Instruction& instr, Value* regs) {
  if (stack_.frames.empty()) {
    result_ = regs[instr.a].copy_as_scalars();
    return &stop_instruction;
  }
  const CallStack::Frame caller = stack_.frames.back();
  stack_.frames.pop_back();
  stack_.current = stack_.registers.data() + caller.base;
  stack_.current[caller.call->a] = regs[instr.a].copy_as_scalars();
  return caller.call->next();
}

inline Machine::InstructionPointer Machine::op_unwind(const Instruction&, Value*) {
  if (stack_.frames.empty()) {
    result_.reset();
    return &stop_instruction;
  }
  const CallStack::Frame caller = stack_.frames.back();
  stack_.frames.pop_back();
  stack_.current = stack_.registers.data() + caller.base;
  return caller.call->on_failure();
}

inline Machine::InstructionPointer Machine::op_jump(const Instruction& instr, Value*) { return instr.target(); }

inline Machine::InstructionPointer Machine::op_jump_if_true(const Instruction& instr, Value* regs) {
  if (!regs[instr.a].is(Kind::boolean)) [[unlikely]] {
    return fail_condition(instr, regs[instr.a]);
  }
  return regs[instr.a].as_bool() ? instr.target() : instr.next();
}

inline Machine::InstructionPointer Machine::op_jump_if_false(const Instruction& instr, Value* regs) {
  if (!regs[instr.a].is(Kind::boolean)) [[unlikely]] {
    return fail_condition(instr, regs[instr.a]);
  }
  return regs[instr.a].as_bool() ? instr.next() : instr.target();
}

inline Machine::InstructionPointer Machine::op_jump_if_kind(const Instruction& instr, Value* regs) {
  return regs[instr.a].is_any(instr.c) ? instr.target() : instr.next();
}

inline Machine::InstructionPointer Machine::op_jump_compare(const Instruction& instr, Value* regs) {
  const Value& left = regs[instr.b];
  const Value& right = regs[instr.c];
  if (left.is(Kind::string) && right.is(Kind::string) && left.size() <= max_short_string_size &&
      (instr.flags == Relation::equal || instr.flags == Relation::not_equal)) {
    return equal_strings(left.text(), right.text()) == (instr.flags == Relation::equal) ? instr.target() : instr.next();
  }
  constexpr KindMask scaled_kinds = make_kind_mask(Kind::integer, Kind::decimal);
  if (!left.is_any(scaled_kinds) || !right.is_any(scaled_kinds) || left.exponent() != right.exponent())
    return compare_slow_path(instr, regs);
  const int ordering = 1 + int{left.as_integer() > right.as_integer()} - int{left.as_integer() < right.as_integer()};
  return ((instr.flags >> ordering) & 1) != 0 ? instr.target() : instr.next();
}

inline Machine::InstructionPointer Machine::op_loop_begin(const Instruction& instr, Value* regs) {
  const Value source = regs[instr.b].copy_as_scalars();
  if (!source.is(Kind::list) || instr.has(LoopFlags::over_map)) return begin_loop_slow_path(instr, regs);
  regs[instr.a] = source;
  regs[instr.a + 1] = Value::integer(-1);
  if (instr.has(LoopFlags::collects)) regs[instr.a + 2] = Value::list(arena().allocate_array<Value>(source.size()), 0);
  return instr.next();
}

inline Machine::InstructionPointer Machine::op_loop_next(const Instruction& instr, Value* regs) {
  const Value source = regs[instr.a];
  const std::int64_t index = regs[instr.a + 1].as_integer() + 1;
  if (index >= source.size()) return instr.target();
  budget().charge(instr.c);
  regs[instr.a + 1] = Value::integer(index);
  if (instr.has(LoopFlags::over_map)) {
    const Member& member = source.members()[static_cast<std::size_t>(index)];
    regs[instr.b] = member.value;
    regs[instr.b + 1] = member.key;
  } else {
    regs[instr.b] = source.items()[static_cast<std::size_t>(index)];
  }
  return instr.next();
}

inline Machine::InstructionPointer Machine::op_append(const Instruction& instr, Value* regs) {
  // The output is not shared until the loop ends, and its capacity is the size of the source.
  const std::span<const Value> output = regs[instr.a + 2].items();
  const_cast<Value*>(output.data())[output.size()] = regs[instr.b].copy_as_scalars();
  const bool is_skipped = instr.has(AppendFlags::skip_absent) && regs[instr.b].is(Kind::absent);
  regs[instr.a + 2] = Value::list(output.data(), output.size() + (is_skipped ? 0 : 1));
  return instr.target();
}

inline Machine::InstructionPointer Machine::op_checkpoint(const Instruction& instr, Value* regs) {
  regs[instr.a] = Value::integer(static_cast<std::int64_t>(recorder_.get_finding_count()));
  regs[instr.a + 1] = regs[instr.b].copy_as_scalars();
  return instr.next();
}

}  // namespace gatelang::runtime
