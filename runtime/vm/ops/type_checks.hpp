#pragma once

// The inlined fast paths of type checks. Coercion and failure are in the .cpp files of this directory.

#include <algorithm>

#include "text/padded_string.hpp"
#include "vm/machine.hpp"

namespace gatelang::runtime {

inline Machine::InstructionPointer Machine::op_skip_optional(const Instruction& instr, Value* regs) {
  if (regs[instr.a].is(Kind::null) && instr.has(CoerceFlags::coerce))
    coerce_value(instr, regs[instr.a], {}, FailureCode::null_as_absent);
  return regs[instr.a].is(Kind::absent) ? instr.target() : instr.next();
}

inline Machine::InstructionPointer Machine::op_check_kind(const Instruction& instr, Value* regs) {
  return regs[instr.a].is_any(instr.c) ? instr.next() : fail_type(instr, regs[instr.a]);
}

inline Machine::InstructionPointer Machine::op_check_kinds(const Instruction& instr, Value* regs) {
  const KindMask* masks = program().kind_masks.data() + instr.operand;
  bool all_match = true;
  for (std::size_t index = 0; index < instr.c; ++index)
    all_match &= regs[instr.a + index].is_any(masks[index]) && !has_large_exponent(regs[instr.a + index]);
  return all_match ? instr.next() : instr.on_failure();
}

inline Machine::InstructionPointer Machine::op_check_string(const Instruction& instr, Value* regs) {
  Value& value = regs[instr.a];
  if (!value.is(Kind::string)) {
    return value.is(Kind::absent) && instr.has(StringFlags::allow_absent) ? instr.next()
                                                                          : check_string_slow_path(instr, value);
  }
  const std::string_view text = value.text();
  const bool starts_visibly = !text.empty() && text[0] > ' ' && text[0] <= '~';
  if (!starts_visibly) [[unlikely]] {
    return check_string_slow_path(instr, value);
  }
  if (instr.operand == Instruction::no_index ||
      !program().scanners[instr.operand]->may_match(text, environment.answer_index))
    return instr.next();
  return check_for_junk(instr, value);
}

inline Machine::InstructionPointer Machine::op_check_number(const Instruction& instr, Value* regs) {
  Value& value = regs[instr.a];
  const Range& range = program().ranges[instr.operand];
  if (value.is(Kind::integer) && range.contains_integer(value.as_integer())) return instr.next();
  if (value.is(Kind::decimal) && !instr.has(NumberFlags::integer) && range.contains_decimal_fast(value))
    return instr.next();
  return check_number_slow_path(instr, value);
}

inline Machine::InstructionPointer Machine::op_check_bool(const Instruction& instr, Value* regs) {
  return regs[instr.a].is(Kind::boolean) ? instr.next() : check_bool_slow_path(instr, regs[instr.a]);
}

inline Machine::InstructionPointer Machine::op_check_member(const Instruction& instr, Value* regs) {
  const Value* member = program().key_tables[instr.operand].find_member(regs[instr.a], budget());
  if (member == nullptr) [[unlikely]] {
    return check_member_slow_path(instr, regs[instr.a]);
  }
  regs[instr.a] = *member;
  return instr.next();
}

inline Machine::InstructionPointer Machine::op_check_ref(const Instruction& instr, Value* regs) {
  const IndexedTable& table = environment.prepared.tables[instr.operand];
  const std::uint32_t row = table.ids.find(regs[instr.a], budget());
  if (row == ValueIndex::npos) [[unlikely]] {
    return fail_ref(instr, regs[instr.a]);
  }
  regs[instr.a] = table.ids.keys()[row];
  regs[instr.b] = table.rows[row];
  return instr.next();
}

inline Machine::InstructionPointer Machine::op_check_pattern(const Instruction& instr, Value* regs) {
  return program().patterns[instr.operand]->test(regs[instr.a].text(), budget()) ? instr.next()
                                                                                 : fail_pattern(instr, regs[instr.a]);
}

inline Machine::InstructionPointer Machine::op_unpack(const Instruction& instr, Value* regs) {
  const Value object = regs[instr.a];
  if (!object.is(Kind::object)) [[unlikely]] {
    return unpack_slow_path(instr, regs);
  }
  // Fast path: models write keys in schema order, possibly omitting some, so one pass over both lists matches them.
  const Member* member = object.members().data();
  const Member* const end = member + object.size();
  Value* field = regs + instr.b;
  for (const Value& key : program().key_tables[instr.operand].keys()) {
    *field++ = member != end && equal_strings(member->key.text(), key.text()) ? member++->value : Value();
  }
  return member == end ? instr.next() : unpack_slow_path(instr, regs);
}

inline Machine::InstructionPointer Machine::op_report_computed_field(const Instruction& instr, Value* regs) {
  if (!regs[instr.a].is(Kind::absent)) record_computed_field(instr, regs[instr.a]);
  return instr.next();
}

inline Machine::InstructionPointer Machine::op_compact(const Instruction& instr, Value* regs) {
  if (std::ranges::any_of(regs[instr.a].items(), [](const Value& item) { return item.is(Kind::absent); })) {
    regs[instr.a] = copy_without_holes(regs[instr.a]);
  }
  return instr.next();
}

}  // namespace gatelang::runtime
