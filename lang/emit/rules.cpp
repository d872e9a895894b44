// The rules of a record, with their warnings, escalations and downgrades.

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <vector>

#include "emit/record_frame.hpp"

namespace gatelang::lang {
namespace {

VariableSet collect_assigned_variables(const Record& record, const Rule& rule) {
  VariableSet assigned_variables;
  for (const Rule::Assignment& assignment : rule.assignments) {
    assigned_variables.merge(collect_dependent_variables(record, record.fields[assignment.field]));
  }
  return assigned_variables;
}

/// Returns true if a violation of `rule` is only reported. A fallback value cannot report an escalation, so it fails.
bool is_reported_only(const Rule& rule, CheckMode mode) { return rule.warns || (rule.escalates && !mode.quiet); }

Action get_reported_action(const Rule& rule) { return rule.warns ? Action::warned : Action::escalated; }

}  // namespace

void Emitter::reserve_conflict_registers(RecordFrame& frame) {
  if (frame.context.mode.repairs == CheckMode::Repairs::none) return;
  std::map<std::uint32_t, const Rule*> first_rules;
  for (const Rule& rule : frame.record.rules) {
    for (const Rule::Assignment& assignment : rule.assignments) {
      const Rule* first_rule = first_rules.try_emplace(assignment.field, &rule).first->second;
      if (first_rule == &rule || frame.assigning_rules.contains(assignment.field)) continue;
      expressions_.emit_constant(frame.assigning_rules[assignment.field] = assembler_.reserve_registers(), {});
    }
  }
}

void Emitter::find_rules_to_recheck(RecordFrame& frame) {
  if (frame.context.mode.repairs == CheckMode::Repairs::none) return;
  VariableSet assigned_later;
  for (auto rule = frame.record.rules.rbegin(); rule != frame.record.rules.rend(); ++rule) {
    if (reads_any_variable(*rule->test, assigned_later))
      frame.rules_to_recheck[&*rule] =
          is_reported_only(*rule, frame.context.mode) ? assembler_.reserve_registers() : Register{0};
    assigned_later.merge(collect_assigned_variables(frame.record, *rule));
  }
  if (frame.rules_to_recheck.empty()) return;
  frame.any_assigned = assembler_.reserve_registers();
  expressions_.emit_constant(frame.any_assigned, Value::boolean(false));
}

void Emitter::emit_rule_assertion(const RecordFrame& frame, const Rule& rule, Label violated_label) {
  const Assembler::Scope scope(assembler_);
  CheckContext context = frame.context.with_handler(violated_label);
  context.span = rule.span;
  set_diagnostic(context, Gate::rule, rule.test->span.summarize(), get_probe_code(options_.coverage, &rule, rule.name));
  expressions_.emit_assertion(*rule.test, rule.message);
}

void Emitter::emit_rule_check(const RecordFrame& frame, const Rule& rule) {
  std::vector<const Variable*> inputs;
  const auto add_inputs = [&](const Expr* expr) {
    if (expr != nullptr) std::ranges::copy(collect_free_variables(*expr), std::back_inserter(inputs));
  };
  add_inputs(rule.test);
  add_inputs(rule.message);
  for (const Rule::Assignment& assignment : rule.assignments) add_inputs(assignment.replacement.value);
  // If a downgrade cannot run, the fields that it would change have no known value.
  const VariableSet assigned_variables = collect_assigned_variables(frame.record, rule);
  std::vector<Register> outputs;
  for (const Field& field : std::span(frame.record.fields).first(rule.preceding_field_count)) {
    if (!assigned_variables.contains(field.variable)) continue;
    outputs.push_back(frame.get_register(field));
    inputs.push_back(field.variable);
  }
  const Label end_label = assembler_.make_label();
  frame.on_failure = emit_member_handler(frame, inputs, outputs, end_label);
  emit_rule_body(frame, rule);
  assembler_.bind_label(end_label);
}

void Emitter::emit_rule_body(const RecordFrame& frame, const Rule& rule) {
  const bool allows_repairs = frame.context.mode.repairs != CheckMode::Repairs::none;
  const bool is_reported = is_reported_only(rule, frame.context.mode);
  if (is_reported && !allows_repairs) return;
  if (!is_reported && (rule.assignments.empty() || !allows_repairs))
    return emit_rule_assertion(frame, rule, frame.on_failure);

  const auto recheck_entry = frame.rules_to_recheck.find(&rule);
  const auto set_reported = [&](bool reported) {
    if (is_reported && recheck_entry != frame.rules_to_recheck.end())
      expressions_.emit_constant(recheck_entry->second, Value::boolean(reported));
  };
  const Label violated_label = assembler_.make_label();
  const Label end_label = assembler_.make_label();
  emit_rule_assertion(frame, rule, violated_label);
  set_reported(false);
  assembler_.bind_label(end_label);
  const Assembler::ColdSection cold_section(assembler_, violated_label);
  set_reported(true);
  is_reported ? emit_report(get_reported_action(rule), frame.context, 0, 0) : emit_downgrade(frame, rule);
  assembler_.emit_jump(end_label);
}

void Emitter::emit_assigned_value(const RecordFrame& frame, const Rule::Assignment& assignment, Register target) {
  if (assignment.replacement.kind == Fallback::Kind::drop) return expressions_.emit_constant(target, {});
  emit_fallback_value(assignment.replacement, frame.record.fields[assignment.field].type,
                      {.value = target, .on_failure = frame.on_failure, .mode = CheckMode::for_fallback(true)});
}

// Fails the record if an earlier rule has assigned `field` a value other than that in `now`.
void Emitter::emit_conflict_check(const RecordFrame& frame, const Rule& rule, const Field& field, Register now) {
  const auto entry = frame.assigning_rules.find(frame.record.get_slot(field));
  if (entry == frame.assigning_rules.end()) return;
  const Assembler::Scope scope(assembler_);
  CheckContext context = make_field_context(frame, field);
  context.span = rule.span;
  set_diagnostic(context, Gate::rule, {}, get_probe_code(options_.coverage, &rule, rule.name));
  const Label compatible = assembler_.make_label();
  assembler_.emit_jump_if_kind(entry->second, runtime::make_kind_mask(Kind::absent), compatible);
  assembler_.emit({Opcode::jump_compare, CompareFlags::equal, 0, now, context.value}, compatible);
  const Register quoted = assembler_.reserve_registers(3);
  Register target = quoted;
  for (const Register source : {entry->second, context.value, now}) assembler_.emit({Opcode::move, target++, source});
  expressions_.emit_failure({"conflicting downgrades: the rule ", " makes this field ",
                             fmt::format(", but the rule \"{}\" makes it ", rule.name), ""},
                            {Opcode::fail, quoted});
  assembler_.bind_label(compatible);
}

void Emitter::emit_downgrade(const RecordFrame& frame, const Rule& rule) {
  const Register now = assembler_.reserve_registers();
  for (const Rule::Assignment& assignment : rule.assignments) {
    const Field& field = frame.record.fields[assignment.field];
    const CheckContext context = make_field_context(frame, field);
    if (field.binding != nullptr) expressions_.emit_constant(expressions_.get_register(*field.binding), {});
    emit_assigned_value(frame, assignment, now);
    emit_conflict_check(frame, rule, field, now);
    emit_report(Action::downgraded, context, now, context.value);
    assembler_.emit({Opcode::move, context.value, now});
  }
  for (const Rule::Assignment& assignment : rule.assignments) {
    if (const auto entry = frame.assigning_rules.find(assignment.field); entry != frame.assigning_rules.end())
      expressions_.emit_constant(entry->second, Value::string(linker_.program.arena.copy_text(rule.name)));
  }
  const VariableSet assigned_variables = collect_assigned_variables(frame.record, rule);
  for (const Field& field : std::span(frame.record.fields).first(rule.preceding_field_count)) {
    if (field.computed != nullptr && assigned_variables.contains(field.variable)) emit_computed_field(frame, field);
  }
  if (!frame.rules_to_recheck.empty()) expressions_.emit_constant(frame.any_assigned, Value::boolean(true));
}

// A downgrading rule that is false is still satisfied if its fields already have the values that it would assign.
void Emitter::emit_rule_recheck(const RecordFrame& frame, const Rule& rule) {
  const bool is_reported = is_reported_only(rule, frame.context.mode);
  if (!is_reported && rule.assignments.empty()) return emit_rule_assertion(frame, rule, frame.on_failure);
  const Label violated_label = assembler_.make_label();
  const Label end_label = assembler_.make_label();
  if (is_reported) assembler_.emit({Opcode::jump_if_true, frame.rules_to_recheck.at(&rule)}, end_label);
  emit_rule_assertion(frame, rule, violated_label);
  assembler_.bind_label(end_label);
  const Assembler::ColdSection cold_section(assembler_, violated_label);
  if (is_reported) emit_report(get_reported_action(rule), frame.context, 0, 0);
  const Register expected = assembler_.reserve_registers();
  for (const Rule::Assignment& assignment : rule.assignments) {
    emit_assigned_value(frame, assignment, expected);
    assembler_.emit(
        {Opcode::jump_compare, CompareFlags::not_equal, 0, expected, frame.field_registers[assignment.field]},
        frame.on_failure);
  }
  assembler_.emit_jump(end_label);
}

void Emitter::emit_rule_rechecks(const RecordFrame& frame) {
  frame.on_failure = frame.context.on_failure;
  if (frame.rules_to_recheck.empty()) return;
  const Label recheck_label = assembler_.make_label();
  const Label checked_label = assembler_.make_label();
  assembler_.emit({Opcode::jump_if_true, frame.any_assigned}, recheck_label);
  assembler_.bind_label(checked_label);
  const Assembler::ColdSection cold_section(assembler_, recheck_label);
  for (const Rule& earlier_rule : frame.record.rules) {
    if (frame.rules_to_recheck.contains(&earlier_rule)) emit_rule_recheck(frame, earlier_rule);
  }
  assembler_.emit_jump(checked_label);
}

}  // namespace gatelang::lang
