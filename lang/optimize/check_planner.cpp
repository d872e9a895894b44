#include "optimize/check_planner.hpp"

#include <algorithm>
#include <memory>

#include "formats/schema_formats.hpp"

namespace gatelang::lang {

using runtime::FieldPlan;
using runtime::Instruction;
using runtime::Kind;
using runtime::KindMask;
using runtime::make_kind_mask;
using runtime::Opcode;
using runtime::ScalarPlan;

namespace {

constexpr KindMask all_kinds = runtime::complement_mask(0);
constexpr KindMask absent_kind = make_kind_mask(Kind::absent);
constexpr KindMask string_kind = make_kind_mask(Kind::string);
constexpr KindMask scaled_number_kinds = make_kind_mask(Kind::integer, Kind::decimal);
constexpr runtime::Range unbounded_range{};

/// Returns the plan of one field of `check_kinds`, which rejects a decimal with a large exponent.
ScalarPlan plan_kind_check(const Instruction& check, KindMask kinds) {
  const auto exempt_kinds = static_cast<KindMask>(kinds & ~make_kind_mask(Kind::decimal));
  return {.test = exempt_kinds == kinds ? ScalarPlan::Test::none : ScalarPlan::Test::number,
          .kinds = kinds,
          .exempt_kinds = exempt_kinds,
          .range = &unbounded_range,
          .start = &check};
}

}  // namespace

bool CheckPlanner::is_check(const Instruction* instr, Opcode opcode, const ScalarPlan& plan) const {
  return instr != join_ && instr->opcode == opcode && instr->a == plan.start->a;
}

void CheckPlanner::intersect_range(ScalarPlan& plan, const Instruction& check) {
  const runtime::Range& range = program_.ranges[check.operand];
  plan.range = plan.range == nullptr
                   ? &range
                   : program_.arena.create<runtime::Range>(runtime::Value(), runtime::Value(),
                                                           std::max(plan.range->low_integer, range.low_integer),
                                                           std::min(plan.range->high_integer, range.high_integer));
}

const Instruction* CheckPlanner::plan_text(ScalarPlan& plan, const Instruction* next) {
  const auto plan_string_check = [&] {
    if (!is_check(next, Opcode::check_string, plan)) return;
    if (next->has(runtime::StringFlags::allow_absent) && plan.kinds == all_kinds) plan.exempt_kinds |= absent_kind;
    plan.kinds &= string_kind;
    plan.allows_blank = plan.allows_blank && next->has(runtime::StringFlags::allow_blank);
    if (next->operand != Instruction::no_index) plan.scanner = program_.scanners[next->operand].get();
    ++next;
  };
  const KindMask original_exempt_kinds = plan.exempt_kinds;
  plan_string_check();
  if (plan.kinds != string_kind) return next;
  // A constraint would also run on the absent value that `allow_absent` passes.
  if (plan.scanner == nullptr && plan.exempt_kinds == original_exempt_kinds) {
    while (is_check(next, Opcode::check_size, plan)) intersect_range(plan, *next++);
    if (is_check(next, Opcode::check_pattern, plan)) plan.pattern = program_.patterns[next++->operand].get();
    if (is_check(next, Opcode::check_format, plan)) plan.format = runtime::get_schema_formats()[next++->c].is_valid;
    plan_string_check();
  }
  plan.has_constraints = plan.range != nullptr || plan.pattern != nullptr || plan.format != nullptr;
  if (plan.has_constraints || plan.scanner != nullptr || !plan.allows_blank) plan.test = ScalarPlan::Test::text;
  return next;
}

const Instruction* CheckPlanner::plan_number(ScalarPlan& plan, const Instruction* next) {
  for (; is_check(next, Opcode::check_number, plan); ++next) {
    plan.kinds &= next->has(runtime::NumberFlags::integer) ? make_kind_mask(Kind::integer) : scaled_number_kinds;
    intersect_range(plan, *next);
  }
  const bool is_unbounded = plan.range->low_integer == INT64_MIN && plan.range->high_integer == INT64_MAX;
  if (is_unbounded && is_check(next, Opcode::check_ref, plan)) {
    plan.kinds &= make_kind_mask(Kind::integer);
    return plan_lookup(plan, next);
  }
  if (!is_unbounded || plan.kinds != make_kind_mask(Kind::integer)) plan.test = ScalarPlan::Test::number;
  return next;
}

const Instruction* CheckPlanner::plan_lookup(ScalarPlan& plan, const Instruction* next) {
  // Absent equals null in a lookup, and only the instructions handle that.
  plan.kinds &= runtime::complement_mask(absent_kind);
  if (next->opcode == Opcode::check_member) {
    plan.test = ScalarPlan::Test::member;
    plan.set = &program_.key_tables[next->operand];
  } else {
    plan.test = ScalarPlan::Test::ref;
    plan.operand = next->operand;
    plan.row = next->b;
  }
  return next + 1;
}

std::optional<ScalarPlan> CheckPlanner::plan_scalar(const Instruction*& next) {
  ScalarPlan plan{.kinds = all_kinds, .start = next};
  const Instruction* instr = next;
  join_ = nullptr;
  KindMask coerced_kinds = 0;
  // An optional or nullable value jumps over its checks.
  for (; is_check(instr, Opcode::skip_optional, plan) || is_check(instr, Opcode::jump_if_kind, plan); ++instr) {
    if (join_ != nullptr && join_ != instr->target()) return {};
    join_ = instr->target();
    const bool is_skip = instr->opcode == Opcode::skip_optional;
    if (is_skip && instr->has(runtime::CoerceFlags::coerce)) coerced_kinds = make_kind_mask(Kind::null);
    plan.exempt_kinds |= is_skip ? absent_kind : instr->c;
  }
  while (is_check(instr, Opcode::check_kind, plan)) plan.kinds &= instr++->c;

  if (is_check(instr, Opcode::check_number, plan)) {
    instr = plan_number(plan, instr);
  } else if (is_check(instr, Opcode::check_member, plan) || is_check(instr, Opcode::check_ref, plan)) {
    instr = plan_lookup(plan, instr);
  } else if (is_check(instr, Opcode::check_bool, plan)) {
    plan.kinds &= make_kind_mask(Kind::boolean);
    ++instr;
  } else if (is_check(instr, Opcode::check_date, plan)) {
    plan.kinds &= string_kind;
    plan.test = ScalarPlan::Test::date;
    ++instr;
  } else {
    instr = plan_text(plan, instr);
  }
  if (instr == next || (join_ != nullptr && instr != join_)) return {};
  plan.kinds = (plan.kinds | plan.exempt_kinds) & runtime::complement_mask(coerced_kinds);
  if (plan.test == ScalarPlan::Test::none) plan.exempt_kinds = plan.kinds;
  next = instr;
  return plan;
}

runtime::RecordPlan CheckPlanner::plan_record(const Instruction& unpack) {
  const std::span<const runtime::Value> keys = program_.key_tables[unpack.operand].keys();
  FieldPlan* const fields = program_.arena.allocate_array<FieldPlan>(keys.size());
  for (std::size_t slot = 0; slot < keys.size(); ++slot)
    std::construct_at(fields + slot, FieldPlan{.matcher = runtime::KeyMatcher(keys[slot])});
  const auto is_field = [&](runtime::Register index) { return index >= unpack.b && index < unpack.b + keys.size(); };
  tests_.clear();
  // The kinds are checked before any test runs, so each field is planned once.
  runtime::Register first_unchecked = unpack.b;
  const auto add_scalar = [&](ScalarPlan scalar, runtime::Register index) {
    first_unchecked = static_cast<runtime::Register>(index + 1);
    scalar.slot = static_cast<runtime::Register>(index - unpack.b);
    fields[scalar.slot].kinds = scalar.kinds;
    if (scalar.test != ScalarPlan::Test::none) tests_.push_back(scalar);
  };
  const Instruction* next = unpack.next();
  while (!keys.empty()) {
    if (next->opcode == Opcode::load_constant && !is_field(next->a)) {
      tests_.push_back({.test = ScalarPlan::Test::constant, .row = next->a, .operand = next->operand, .start = next});
      ++next;
    } else if (!is_field(next->a) || next->a < first_unchecked) {
      break;
    } else if (next->opcode == Opcode::check_kinds) {
      for (runtime::Register offset = 0; offset < next->c; ++offset) {
        add_scalar(plan_kind_check(*next, program_.kind_masks[next->operand + offset]),
                   static_cast<runtime::Register>(next->a + offset));
      }
      ++next;
    } else if (const std::optional<ScalarPlan> scalar = plan_scalar(next)) {
      add_scalar(*scalar, scalar->start->a);
    } else {
      break;
    }
  }
  return {{fields, keys.size()}, program_.arena.copy_array(std::span<const ScalarPlan>(tests_)), next};
}

const Instruction* CheckPlanner::find_complete_plan(const runtime::Procedure& procedure) const {
  const Instruction* const entry = program_.code.data() + procedure.entry;
  // An open record first clears the register of its undeclared members, and a plan accepts no such member.
  const bool is_open = entry->opcode == Opcode::load_constant && program_.constants[entry->operand].is(Kind::absent);
  const Instruction& unpack = entry[is_open ? 1 : 0];
  if (unpack.opcode != Opcode::check_record || unpack.a != 0) return nullptr;
  const runtime::RecordPlan& plan = program_.record_plans[unpack.c];
  const Instruction& pack = *plan.end;
  if (pack.opcode != Opcode::make_record || pack.b != unpack.b || pack.operand != unpack.operand) return nullptr;
  const Instruction* last = pack.next();
  if (is_open && last->opcode == Opcode::jump_if_kind && last->a == entry->a && last->c == absent_kind)
    last = last->target();
  return last->opcode == Opcode::return_value && last->a == pack.a ? &unpack : nullptr;
}

std::optional<runtime::ListPlan> CheckPlanner::plan_list(const Instruction& loop_begin) {
  const Instruction& loop_next = *loop_begin.next();
  if (!loop_begin.has(runtime::LoopFlags::collects) || loop_begin.has(runtime::LoopFlags::over_map) ||
      loop_next.opcode != Opcode::loop_next || loop_next.a != loop_begin.a) {
    return {};
  }
  const Instruction* next = loop_next.next();
  // Only the handler of the element reads its checkpoint.
  if (next->opcode == Opcode::checkpoint) ++next;
  if (next->a != loop_next.b) return {};
  runtime::ListPlan plan{.element_cost = loop_next.c};
  if (next->opcode == Opcode::call) {
    const runtime::Procedure& callee = program_.procedures[next++->operand];
    plan.unpack = find_complete_plan(callee);
    if (plan.unpack == nullptr) return {};
    plan.record = program_.record_plans[plan.unpack->c];
    plan.element_cost += callee.cost;
  } else if (const std::optional<ScalarPlan> scalar = plan_scalar(next)) {
    plan.scalar = *scalar;
    plan.scalar.kinds &= runtime::complement_mask(absent_kind);
  } else {
    return {};
  }
  const Instruction& move = *loop_next.target();
  const bool only_collects = next->opcode == Opcode::append && next->a == loop_begin.a && next->b == loop_next.b &&
                             next->target() == &loop_next && move.opcode == Opcode::move && move.b == loop_begin.a + 2;
  return only_collects ? std::optional(plan) : std::nullopt;
}

}  // namespace gatelang::lang
