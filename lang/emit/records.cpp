// A record's procedure. The fields are unpacked into registers, where rules read them, and packed again at the end.

#include <algorithm>
#include <set>
#include <vector>

#include "emit/failure_group.hpp"
#include "emit/record_frame.hpp"
#include "ir/type_queries.hpp"

namespace gatelang::lang {

namespace {

void append_variables(std::vector<const Variable*>& variables, const Expr* expr) {
  if (expr != nullptr) std::ranges::copy(collect_free_variables(*expr), std::back_inserter(variables));
}

void append_variables(std::vector<const Variable*>& variables, const Slot& slot) {
  for (const Fallback& fallback : slot.fallbacks) append_variables(variables, fallback.value);
  const Type& type = *slot.type;
  for (const Condition& condition : type.conditions) {
    append_variables(variables, condition.test);
    append_variables(variables, condition.message);
  }
  for (const StringConstraint& constraint : type.constraints) {
    for (const Expr* argument : constraint.arguments) append_variables(variables, argument);
  }
  if (type.formula != nullptr) {
    append_variables(variables, type.formula->input_list);
    append_variables(variables, type.formula->examples);
    append_variables(variables, type.formula->name);
  }
  if (type.one_per != nullptr) append_variables(variables, type.one_per->fill);
  if (type.record != nullptr) std::ranges::copy(type.record->captures, std::back_inserter(variables));
  if (type.element != nullptr) append_variables(variables, *type.element);
  if (type.key != nullptr) append_variables(variables, Slot{type.key});
  for (const Type* alternative : type.alternatives) append_variables(variables, Slot{alternative});
}

/// Returns true if `type` is a scalar whose JSON Schema has a keyword that only the validation of the answer checks.
bool has_untranslated_keywords(const Type& type) {
  if (type.schema == nullptr || type.validates || type.is_dynamic() || !type.is_scalar()) return false;
  const Subschema& schema = type.schema->resolve_references();
  return schema.format || !schema.exclusive.empty() || !schema.multiple_of.is(Kind::absent);
}

}  // namespace

void Emitter::emit_record_check(const Record& record, const CheckContext& context) {
  const bool is_open = record.additional_properties != nullptr || (options_.tool_policy && !context.mode.trusted);
  const bool retains_others = is_open && !context.mode.strict;
  const auto key_count = static_cast<std::size_t>(std::ranges::count(record.fields, false, &Field::is_hidden));
  RecordFrame frame{record, context, assembler_.reserve_registers(key_count + (retains_others ? 1 : 0))};
  const auto others = static_cast<Register>(frame.fields + key_count);
  Register next_register = frame.fields;
  for (const Field& field : record.fields) {
    frame.field_registers.push_back(field.is_hidden ? assembler_.reserve_registers() : next_register++);
    for (const Variable* variable : {field.variable, field.binding})
      frame.declaring_registers.emplace(variable, frame.field_registers.back());
  }
  const std::uint32_t keys = linker_.link_record_keys(record);
  const UnpackFlags unknown_keys = get_unknown_key_flags(context.mode, retains_others);
  if (retains_others) expressions_.emit_constant(others, {});
  set_diagnostic(context, Gate::schema, "an object");
  const Instruction unpack{
      Opcode::unpack, context.mode.get_coerce_flag<UnpackFlags>() | unknown_keys, 0, frame.fields, 0, keys};
  if (context.mode.collects && !retains_others) {
    const Label unpacked_label = assembler_.make_label();
    emit_unpack_with_key_handler(assembler_, unpack, emit_member_handler(frame, {}, {}, unpacked_label));
    assembler_.bind_label(unpacked_label);
  } else {
    assembler_.emit(unpack);
  }
  find_rules_to_recheck(frame);
  reserve_conflict_registers(frame);

  auto rule = record.rules.begin();
  for (std::size_t slot = 0; slot < record.fields.size() || rule != record.rules.end();) {
    if (rule != record.rules.end() && rule->preceding_field_count == slot) {
      emit_rule_check(frame, *rule++);
    } else {
      const std::size_t end = rule != record.rules.end() ? rule->preceding_field_count : record.fields.size();
      slot += emit_field_group_check(frame, std::span(record.fields).subspan(slot, end - slot));
    }
  }
  if (context.mode.collects) emit_record_failure(frame);
  emit_rule_rechecks(frame);
  assembler_.emit({Opcode::make_record, 0, frame.fields, 0, keys});
  if (!retains_others) return;
  const Label merged_label = assembler_.make_label();
  assembler_.emit_jump_if_kind(others, runtime::make_kind_mask(Kind::absent), merged_label);
  if (record.additional_properties != nullptr) emit_check(*record.additional_properties, context.with_register(others));
  assembler_.emit({Opcode::merge_objects, 0, others});
  assembler_.bind_label(merged_label);
}

Label Emitter::emit_member_handler(const RecordFrame& frame, const std::vector<const Variable*>& inputs,
                                   std::span<const Register> outputs, Label resume) {
  if (!frame.context.mode.collects) return frame.context.on_failure;
  // A handler must mark some register. The object in register 0 is not read again after a failure.
  const Label handler =
      assembler_.emit_deferring_handler(outputs.empty() ? std::span(&frame.context.value, 1) : outputs, resume);
  std::set<Register> input_registers;
  for (const Variable* input : inputs) {
    const auto entry = frame.declaring_registers.find(input);
    if (entry != frame.declaring_registers.end() && input_registers.insert(entry->second).second)
      assembler_.emit_jump_if_failed(entry->second, handler);
  }
  return handler;
}

// A record's procedure is in its recovery code only if one of its members has failed.
void Emitter::emit_record_failure(const RecordFrame& frame) {
  const Assembler::RecoverySection recovery_section(assembler_);
  // The answer will not reach its JSON Schema validation, so report now what that would find in this record's scalars.
  for (const Field& field : frame.record.fields) {
    if (!has_untranslated_keywords(*field.type)) continue;
    const Label next = assembler_.make_label();
    const CheckContext context = make_field_context(frame, field);
    assembler_.emit_jump_if_failed(context.value, next);
    assembler_.emit_jump_if_kind(context.value, runtime::make_kind_mask(Kind::absent), next);
    emit_schema_validation(*field.type->schema, context.with_handler(emit_member_handler(frame, {}, {}, next)));
    assembler_.bind_label(next);
  }
  assembler_.handler = frame.context.on_failure;
  assembler_.emit({Opcode::fail_deferred});
}

UnpackFlags Emitter::get_unknown_key_flags(CheckMode mode, bool retains_others) const {
  if (retains_others)
    return UnpackFlags::retain_unknown |
           flag_if(options_.tool_arguments || options_.tool_policy, UnpackFlags::rename_optional);
  if (options_.tool_arguments && !mode.trusted) return UnpackFlags::reject_unknown | UnpackFlags::suggest_nearest;
  if (mode.strict || mode.tentative) return UnpackFlags::reject_unknown;
  if (mode.is_given()) return UnpackFlags::ignore_unknown | UnpackFlags::reject_misspelling;
  return flag_if(mode.trusted, UnpackFlags::ignore_unknown);
}

Emitter::CheckContext Emitter::make_field_context(const RecordFrame& frame, const Field& field) {
  CheckContext context = frame.context.with_register(frame.get_register(field)).with_handler(frame.on_failure);
  context.path = field.is_hidden ? nullptr : make_path_segment(nullptr, field.key);
  context.span = field.span;
  return context;
}

runtime::KindMask Emitter::get_fast_path_mask(const Field& field, CheckMode mode) {
  using runtime::make_kind_mask;
  const Type& type = *field.type;
  if (field.computed != nullptr || !type.conditions.empty() || type.range || type.validates) return 0;
  const runtime::KindMask absent = field.optional ? make_kind_mask(Kind::absent) : 0;
  if (type.is(TypeKind::integer)) return absent | make_kind_mask(Kind::integer);
  // `check_kinds` itself excludes a decimal with a large exponent.
  if (type.is(TypeKind::number)) return absent | make_kind_mask(Kind::integer, Kind::decimal);
  const bool is_any_text = is_unconstrained_string(&type) && type.allow_blank &&
                           apply_type_modifiers(type, mode).junk_scanner == Instruction::no_index;
  return is_any_text || type.is(TypeKind::boolean) ? absent | get_kind_mask(type) : 0;
}

std::size_t Emitter::emit_field_group_check(const RecordFrame& frame, std::span<const Field> fields) {
  std::vector<runtime::KindMask>& masks = linker_.program.kind_masks;
  const auto first = static_cast<std::uint32_t>(masks.size());
  for (const Field& field : fields) {
    const runtime::KindMask kinds = get_fast_path_mask(field, frame.context.mode);
    if (kinds == 0) break;
    masks.push_back(kinds);
  }
  const std::size_t count = masks.size() - first;
  if (count < 2) {
    masks.resize(first);
    emit_field_check(frame, fields.front());
    return 1;
  }
  const Label end_label = assembler_.make_label();
  assembler_.handler = assembler_.make_label();
  assembler_.emit({Opcode::check_kinds, frame.get_register(fields.front()), 0, static_cast<Register>(count), first});
  assembler_.bind_label(end_label);
  const Assembler::ColdSection cold_section(assembler_, assembler_.handler);
  for (const Field& field : fields.first(count)) emit_field_check(frame, field);
  assembler_.emit_jump(end_label);
  return count;
}

void Emitter::emit_field_check(const RecordFrame& frame, const Field& field) {
  std::vector<const Variable*> inputs;
  append_variables(inputs, field.computed);
  if (field.computed == nullptr) {
    append_variables(inputs, field);
  } else {
    for (const Fallback& fallback : field.fallbacks) append_variables(inputs, fallback.value);
  }
  const Label end_label = assembler_.make_label();
  const Register value = frame.get_register(field);
  std::erase_if(inputs, [&](const Variable* input) { return input == field.variable || input == field.binding; });
  frame.on_failure = emit_member_handler(frame, inputs, {&value, 1}, end_label);
  emit_field_body(frame, field);
  assembler_.bind_label(end_label);
}

void Emitter::emit_field_body(const RecordFrame& frame, const Field& field) {
  const CheckContext context = make_field_context(frame, field);
  expressions_.bind_variable(*field.variable, context.value);
  if (field.binding != nullptr) {
    const Register row = assembler_.reserve_registers();
    expressions_.bind_variable(*field.binding, row);
    if (field.optional || !field.type->is(TypeKind::ref)) expressions_.emit_constant(row, {});
  }
  if (field.computed != nullptr) {
    set_diagnostic(context, Gate::schema, {});
    if (!context.mode.trusted && !field.is_hidden) assembler_.emit({Opcode::report_computed_field, context.value});
    return emit_computed_field(frame, field);
  }
  if (!field.optional) return emit_slot_check(field, context, &field);

  CheckContext inner_context = context;
  inner_context.mode = apply_type_modifiers(*field.type, context.mode);
  set_diagnostic(inner_context, Gate::schema, describe_expected(*field.type));
  if (is_unconstrained_string(field.type) && field.fallbacks.empty())
    return emit_string_check(*field.type, inner_context, true);
  const Label skipped = assembler_.make_label();
  const bool accepts_null = (get_kind_mask(*field.type) & runtime::make_kind_mask(Kind::null)) != 0;
  assembler_.emit(
      {Opcode::skip_optional, accepts_null ? CoerceFlags{} : inner_context.mode.get_coerce_flag(), context.value},
      skipped);
  emit_slot_check(field, context, &field);
  assembler_.bind_label(skipped);
}

void Emitter::emit_computed_field(const RecordFrame& frame, const Field& field) {
  const Assembler::Scope scope(assembler_);
  const CheckContext context = make_field_context(frame, field);
  const bool has_handler = !field.fallbacks.empty() && context.mode.repairs != CheckMode::Repairs::none;
  const Label failed = has_handler ? assembler_.make_label() : context.on_failure;
  set_diagnostic(context.with_handler(failed), Gate::rule, field.computed->span.summarize(), field.key.text());
  expressions_.emit_into_register(context.value, *field.computed);
  if (!has_handler) return;
  const Label end_label = assembler_.make_label();
  assembler_.bind_label(end_label);
  const Assembler::ColdSection cold_section(assembler_, failed);
  expressions_.emit_constant(context.value, {});
  emit_fallback_chain(field, context, context.value, end_label, &field);
}

}  // namespace gatelang::lang
