// The slow path of `unpack`: keys that are out of order, in a variant spelling or undeclared.

#include <algorithm>
#include <utility>
#include <vector>

#include "json/value_formatting.hpp"
#include "vm/machine.hpp"

namespace gatelang::runtime {

bool Machine::decode_json_string(const Instruction& instr, Value& value, Kind expected_kind) {
  if (!value.is(Kind::string)) return false;
  budget().charge_bytes(value.size());
  budget().charge(stack_.frames.size());
  const std::size_t max_depth = environment.limits->answer_depth;
  const ParseResult parsed = reader_.read(
      value.text(), arena(), max_depth - std::min(max_depth, compute_value_depth(program(), stack_, instr)));
  if (has_error(parsed, JsonErrorKind::too_deep)) {
    throw LimitExceeded(LimitKind::depth,
                        fmt::format("JSON inside a string nests the answer more than {} deep", max_depth));
  }
  if (!parsed || !parsed->value.is(expected_kind)) return false;
  coerce_value(instr, value, parsed->value, FailureCode::string_to_json);
  return true;
}

Machine::InstructionPointer Machine::unpack_slow_path(const Instruction& instr, Value* regs) {
  if (!regs[instr.a].is(Kind::object) &&
      !(instr.has(UnpackFlags::coerce) && decode_json_string(instr, regs[instr.a], Kind::object)))
    return fail_type(instr, regs[instr.a]);
  const std::span<const Member> members = regs[instr.a].members();
  const KeyTable& key_table = program().key_tables[instr.operand];
  Value* fields = regs + instr.b;
  std::fill_n(fields, key_table.keys().size(), Value());
  budget().charge(members.size());

  const bool inspects_unknown = !instr.has(UnpackFlags::ignore_unknown) || instr.has(UnpackFlags::reject_misspelling);
  std::vector<const Member*>& unknown_members = unknown_members_;
  unknown_members.clear();
  for (const Member& member : members) {
    const std::uint32_t slot = key_table.find(member.key, budget());
    if (slot != ValueIndex::npos) {
      fields[slot] = member.value;
    } else if (!member.value.is(Kind::absent) && (inspects_unknown || instr.has(UnpackFlags::coerce))) {
      unknown_members.push_back(&member);
    }
  }
  if (!unknown_members.empty() && instr.has(UnpackFlags::coerce)) rename_keys(instr, fields, unknown_members);
  if (unknown_members.empty() || !inspects_unknown) return instr.next();

  if (instr.has(UnpackFlags::retain_unknown)) {
    Member* const output = arena().allocate_array<Member>(unknown_members.size());
    std::ranges::transform(unknown_members, output, [](const Member* member) { return *member; });
    fields[key_table.keys().size()] = Value::object(output, unknown_members.size());
    return instr.next();
  }
  if (instr.has(UnpackFlags::reject_unknown)) {
    for (const Member* member : unknown_members) {
      const auto describe = [&] { return describe_unknown_key(instr, member->key); };
      recorder_.record_failure(instr, FailureCode::unknown_key, member->value, describe, ChildSegment{member->key});
      if (!instr.has(UnpackFlags::report_all) || !recorder_.report_unhandled_failure()) break;
    }
    return instr.on_failure();
  }
  if (reject_misplaced_value(instr, fields, unknown_members)) return instr.on_failure();
  if (instr.has(UnpackFlags::ignore_unknown)) return instr.next();
  for (const Member* member : unknown_members) {
    const auto describe = [&] { return describe_unknown_key(instr, member->key); };
    recorder_.record_finding(instr, FailureCode::unknown_key, Action::dropped, member->value, {}, describe,
                             ChildSegment{member->key});
  }
  return instr.next();
}

void Machine::rename_keys(const Instruction& instr, Value* fields, std::vector<const Member*>& unknown_members) {
  const KeyTable& key_table = program().key_tables[instr.operand];
  // Both stay empty, and allocate nothing, unless a key is a variant spelling.
  std::vector<std::uint32_t> slots;
  std::vector<std::uint32_t> match_counts;
  for (std::size_t index = 0; index < unknown_members.size(); ++index) {
    const std::uint32_t slot = key_table.find_in_any_spelling(unknown_members[index]->key.text(), budget());
    if (slot == ValueIndex::npos) continue;
    slots.resize(unknown_members.size(), ValueIndex::npos);
    match_counts.resize(key_table.keys().size());
    slots[index] = slot;
    ++match_counts[slot];
  }
  for (std::size_t index = 0; index < slots.size(); ++index) {
    const std::uint32_t slot = slots[index];
    if (slot == ValueIndex::npos || match_counts[slot] > 1 || !fields[slot].is(Kind::absent)) continue;
    // If undeclared keys are allowed, the object is already valid unless it lacks a required field.
    if (instr.has(UnpackFlags::retain_unknown) && !instr.has(UnpackFlags::rename_optional) &&
        key_table.get_role(slot) == KeyRole::optional)
      continue;
    const Member& member = *std::exchange(unknown_members[index], nullptr);
    fields[slot] = member.value;
    const Value key = key_table.keys()[slot];
    const auto describe = [&] {
      return fmt::format("read the key {} as {}", format_preview(member.key), format_preview(key));
    };
    recorder_.record_finding(instr, FailureCode::key_case, Action::coerced, member.key, key, describe,
                             ChildSegment{key, true});
  }
  std::erase(unknown_members, nullptr);
}

Machine::InstructionPointer Machine::op_merge_objects(const Instruction& instr, Value* regs) {
  const std::span<const Member> fields = regs[instr.a].members();
  const std::span<const Member> others = regs[instr.b].members();
  auto* merged = arena().allocate_array<Member>(fields.size() + others.size());
  std::ranges::copy(others, std::ranges::copy(fields, merged).out);
  regs[instr.a] = Value::object(merged, fields.size() + others.size());
  return instr.next();
}

void Machine::record_computed_field(const Instruction& instr, Value actual) {
  recorder_.record_finding(instr, FailureCode::computed_field, Action::dropped, actual, {},
                           [] { return "the guard computes this field, so what the model wrote is not used"; });
}

}  // namespace gatelang::runtime
