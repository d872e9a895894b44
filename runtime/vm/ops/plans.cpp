// The instructions that run plans. See check_plan.hpp.

#include <algorithm>
#include <span>
#include <utility>
#include <vector>

#include "text/utf8.hpp"
#include "values/date.hpp"
#include "vm/machine.hpp"
#include "vm/ops/control.hpp"

namespace gatelang::runtime {
namespace {

/// Returns false for any text that the junk prefilter cannot rule out, so that only the instruction searches it.
[[gnu::always_inline]] inline bool is_junk_free(const ScalarPlan& plan, std::string_view text,
                                                const Environment& environment) {
  return plan.scanner == nullptr || !plan.scanner->may_match(text, environment.answer_index);
}

/// A failure is refunded, because the instructions that the plan replaces repeat the work.
[[gnu::noinline]] bool test_constrained_text(const ScalarPlan& plan, std::string_view text, Environment& environment) {
  Budget& budget = environment.budget;
  const Budget original_budget = budget;
  const auto has_valid_size = [&] {
    budget.charge_bytes(text.size());
    return plan.range->contains_integer(static_cast<std::int64_t>(count_code_points(text)));
  };
  const auto has_valid_format = [&] {
    budget.charge(text.size());
    return plan.format(text);
  };
  if ((plan.range == nullptr || has_valid_size()) && (plan.pattern == nullptr || plan.pattern->test(text, budget)) &&
      (plan.format == nullptr || has_valid_format()) && is_junk_free(plan, text, environment)) {
    return true;
  }
  budget = original_budget;
  return false;
}

/// The kind of `value` must be in `plan.kinds`. Replaces a set member or an id with its canonical value. `regs` is null
/// if no instruction reads the registers that the plan would store.
[[gnu::always_inline]] inline bool test_scalar(const ScalarPlan& plan, Value& value, Environment& environment,
                                               Value* regs) {
  using Test = ScalarPlan::Test;
  if (value.is_any(plan.exempt_kinds)) return true;
  if (plan.test == Test::text) [[likely]] {
    const std::string_view text = value.text();
    if (!plan.allows_blank && is_blank(text)) return false;
    return plan.has_constraints ? test_constrained_text(plan, text, environment)
                                : is_junk_free(plan, text, environment);
  }
  if (plan.test == Test::number) {
    return value.is(Kind::integer) ? plan.range->contains_integer(value.as_integer())
                                   : plan.range->contains_decimal_fast(value);
  }
  if (plan.test == Test::member) {
    const Value* member = plan.set->find_member(value, environment.budget);
    if (member != nullptr) value = *member;
    return member != nullptr;
  }
  if (plan.test == Test::ref) {
    const IndexedTable& table = environment.prepared.tables[plan.operand];
    const std::uint32_t row = table.ids.find(value, environment.budget);
    if (row == ValueIndex::npos) return false;
    value = table.ids.keys()[row];
    if (regs != nullptr) regs[plan.row] = table.rows[row];
    return true;
  }
  if (plan.test == Test::date) return parse_date(value.text()).has_value();
  if (regs != nullptr) regs[plan.row] = environment.program->constants[plan.operand];
  return true;
}

/// `value` has failed `plan`. Returns true if the plan's first instruction would only repeat the junk prefilter's scan
/// before it searches `value`.
[[gnu::noinline]] bool is_junk_suspected(const ScalarPlan& plan, const Value& value) {
  return plan.test == ScalarPlan::Test::text && !plan.has_constraints && plan.start->opcode == Opcode::check_string &&
         plan.start->operand != Instruction::no_index && !is_blank(value.text());
}

void store_field(Value& output, const FieldPlan&, const Value& value) { output = value; }
void store_field(Member& output, const FieldPlan& field, const Value& value) {
  output.key = field.matcher.key();
  output.value = value;
}

enum class FieldMatch : std::uint8_t { valid, unexpected_kind, unexpected_key };

/// Copies the members of `object`, whose keys must be in the declared order, to one `output` for each field.
template <class Output>
[[gnu::always_inline]] inline FieldMatch match_fields(const RecordPlan& plan, const Value& object, Output* output) {
  const Member* member = object.members().data();
  const Member* const end = member + object.size();
  unsigned has_valid_kinds = 1;
  for (const FieldPlan& field : plan.fields) {
    if (member != end && field.matcher.matches(member->key.text())) [[likely]] {
      has_valid_kinds &= unsigned{field.kinds} >> std::to_underlying(member->value.kind());
      store_field(*output++, field, member++->value);
    } else {
      has_valid_kinds &= field.kinds;
      store_field(*output++, field, Value());
    }
  }
  if (member != end) return FieldMatch::unexpected_key;
  return has_valid_kinds != 0 ? FieldMatch::valid : FieldMatch::unexpected_kind;
}

/// Runs the tests of `plan` on the fields of a list's element. A failure refunds all of them.
[[gnu::always_inline]] inline bool test_members(const RecordPlan& plan, Member* members, Environment& environment) {
  if (plan.tests.empty()) return true;
  const Budget original_budget = environment.budget;
  for (const ScalarPlan& test : plan.tests) {
    if (test_scalar(test, members[test.slot].value, environment, nullptr)) continue;
    environment.budget = original_budget;
    return false;
  }
  return true;
}

/// Maps the members of objects whose keys are reordered or undeclared to fields. The objects of one list usually have
/// the same keys, so the mapping of the last object is reused.
class MemberLayout {
 public:
  explicit MemberLayout(std::vector<std::uint32_t>& scratch) : slots_(scratch) {}

  bool matches(std::span<const Member> members) const {
    return !members_.empty() && std::ranges::equal(members, members_, [](const Member& lhs, const Member& rhs) {
      return equal_strings(lhs.key.text(), rhs.key.text()) && lhs.value.is(Kind::absent) == rhs.value.is(Kind::absent);
    });
  }

  /// Returns true if every key of `members` is in `keys`.
  bool assign(std::span<const Member> members, const KeyTable& keys, Budget& budget) {
    members_ = members;
    slots_.clear();
    for (const Member& member : members) slots_.push_back(keys.find(member.key, budget));
    return std::ranges::count(slots_, ValueIndex::npos) == 0;
  }

  /// `members` must match this layout. Returns true if every field has a kind that `plan` accepts.
  bool copy_fields(const RecordPlan& plan, std::span<const Member> members, Member* output) const {
    for (std::size_t slot = 0; slot < plan.fields.size(); ++slot) store_field(output[slot], plan.fields[slot], Value());
    for (std::size_t index = 0; index < members.size(); ++index) {
      if (slots_[index] != ValueIndex::npos) output[slots_[index]].value = members[index].value;
    }
    return std::ranges::all_of(plan.fields,
                               [&](const FieldPlan& field) { return output++->value.is_any(field.kinds); });
  }

 private:
  std::span<const Member> members_;
  std::vector<std::uint32_t>& slots_;
};

}  // namespace

Machine::InstructionPointer Machine::op_check_record(const Instruction& instr, Value* regs) {
  const RecordPlan& plan = program().record_plans[instr.c];
  Value* const fields = regs + instr.b;
  const FieldMatch match =
      regs[instr.a].is(Kind::object) ? match_fields(plan, regs[instr.a], fields) : FieldMatch::unexpected_key;
  if (match != FieldMatch::valid) [[unlikely]]
    return match == FieldMatch::unexpected_key ? unpack_slow_path(instr, regs) : instr.next();
  for (const ScalarPlan& test : plan.tests) {
    if (!test_scalar(test, fields[test.slot], environment, regs)) [[unlikely]]
      return is_junk_suspected(test, fields[test.slot]) ? check_for_junk(*test.start, fields[test.slot]) : test.start;
  }
  return plan.end;
}

std::size_t Machine::check_records(const ListPlan& list, std::span<const Value> items, Value* output) {
  // The stores below cannot alias a copy, so its members stay in registers.
  const RecordPlan plan = list.record;
  for (std::size_t index = 0; index < items.size(); ++index) {
    if (!items[index].is(Kind::object)) return index;
    Member* const members = arena().allocate_array<Member>(plan.fields.size());
    const FieldMatch match = match_fields(plan, items[index], members);
    if (match == FieldMatch::unexpected_key) [[unlikely]]
      return index + check_reordered_records(list, items.subspan(index), output + index, members);
    if (match != FieldMatch::valid || !test_members(plan, members, environment)) return index;
    budget().charge(list.element_cost);
    output[index] = Value::object(members, plan.fields.size());
  }
  return items.size();
}

std::size_t Machine::check_reordered_records(const ListPlan& list, std::span<const Value> items, Value* output,
                                             Member* members) {
  const RecordPlan& plan = list.record;
  const Instruction& unpack = *list.unpack;
  // Without coercion, an ignored key makes no finding, and whether it is a misspelling depends only on the layout.
  const auto can_ignore_keys = [&](Value object) {
    if (!unpack.has(UnpackFlags::ignore_unknown) || unpack.has(UnpackFlags::coerce)) return false;
    scratch_registers_.resize(unpack.b + plan.fields.size());
    scratch_registers_[unpack.a] = object;
    return unpack_slow_path(unpack, scratch_registers_.data()) == unpack.next();
  };
  MemberLayout layout(member_slots_);
  for (std::size_t index = 0; index < items.size(); ++index) {
    if (!items[index].is(Kind::object)) return index;
    const std::span<const Member> actual = items[index].members();
    if (!layout.matches(actual) && !layout.assign(actual, program().key_tables[unpack.operand], budget()) &&
        !can_ignore_keys(items[index])) {
      return index;
    }
    if (index > 0) members = arena().allocate_array<Member>(plan.fields.size());
    if (!layout.copy_fields(plan, actual, members) || !test_members(plan, members, environment)) return index;
    budget().charge(list.element_cost + actual.size());
    output[index] = Value::object(members, plan.fields.size());
  }
  return items.size();
}

Machine::InstructionPointer Machine::op_check_list(const Instruction& instr, Value* regs) {
  if (!regs[instr.b].is(Kind::list)) return op_loop_begin(instr, regs);
  const ListPlan& plan = program().list_plans[instr.c];
  const std::span<const Value> items = regs[instr.b].items();
  Value* const output = arena().allocate_array<Value>(items.size());
  std::size_t count = 0;
  if (plan.unpack == nullptr) {
    for (; count < items.size(); ++count) {
      Value& item = output[count] = items[count];
      if (!item.is_any(plan.scalar.kinds) || !test_scalar(plan.scalar, item, environment, nullptr)) break;
      budget().charge(plan.element_cost);
    }
  } else if (!is_call_too_deep()) {
    count = check_records(plan, items, output);
  }
  const Instruction& loop_next = *instr.next();
  if (count == items.size()) [[likely]] {
    const Instruction& move = *loop_next.target();
    regs[move.a] = Value::list(output, count);
    return move.next();
  }
  regs[instr.a] = Value::list(items.data(), items.size());
  regs[instr.a + 1] = Value::integer(static_cast<std::int64_t>(count) - 1);
  regs[instr.a + 2] = Value::list(output, count);
  return &loop_next;
}

}  // namespace gatelang::runtime
