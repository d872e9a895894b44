// A subschema's procedure, and the keywords for scalars.

#include <fmt/format.h>

#include <algorithm>

#include "emit/schema_emitter.hpp"
#include "json/value_formatting.hpp"

namespace gatelang::lang {

using runtime::KindMask;
using runtime::make_kind_mask;

std::string describe_kinds(KindMask kinds, bool integer_only) {
  if (kinds == json_kinds && !integer_only) return "a value";
  std::string description;
  for (const auto& [kind, name] : {std::pair{Kind::object, "an object"},
                                   {Kind::list, "a list"},
                                   {Kind::string, "a string"},
                                   {Kind::integer, integer_only ? "an int" : "a number"},
                                   {Kind::boolean, "a bool"},
                                   {Kind::null, "null"}}) {
    if ((kinds & make_kind_mask(kind)) != 0) description.append(description.empty() ? "" : " or ").append(name);
  }
  return description.empty() ? "nothing" : description;
}

void SchemaEmitter::emit_validation(const Subschema& schema, const InstanceContext& instance) {
  const Assembler::Scope scope(assembler_);
  // Validate a copy: checks normalize numbers and set members in place, and the released value must not change.
  InstanceContext copy = instance;
  copy.value = assembler_.reserve_registers();
  assembler_.emit({Opcode::move, copy.value, instance.value});
  emit_subschema(schema, copy, "false");
}

/// `keyword` is the applicator of `schema`. It is the failure's code if `schema` is `false`.
void SchemaEmitter::emit_subschema(const Subschema& schema, const InstanceContext& instance, std::string_view keyword) {
  const Subschema& target = schema.resolve_references();
  if (target.accepts_all()) return;
  if (target.rejects_all())
    return emit_failure(target, instance, keyword, {"the schema allows no value here, but got ", ""});
  // Inlined code is charged even when it does not run, and is duplicated for each reference, so large schemas are
  // called.
  constexpr std::size_t max_inline_depth = 6;
  const bool is_composite = (target.constrained_kinds & make_kind_mask(Kind::list, Kind::object)) != 0 ||
                            target.has_same_instance_subschemas();
  const bool is_large = (target.constrained_kinds & make_kind_mask(Kind::object)) != 0 || &target != &schema;
  if (depth_ > 0 && is_composite && (is_large || depth_ >= max_inline_depth))
    return emit_subschema_call(target, instance);
  emit_keyword_checks(target, instance);
}

void SchemaEmitter::emit_subschema_call(const Subschema& schema, const InstanceContext& instance) {
  const Assembler::Scope scope(assembler_);
  const auto [entry, is_new] =
      procedures_.try_emplace({&schema, instance.quiet, instance.marks.has_value(), instance.collects_failures()});
  if (is_new) {
    entry->second = linker_.add_procedure(schema.name.empty() ? "schema" : schema.name);
    pending_.push_back(entry->first);
  }
  const Register frame = assembler_.reserve_registers(2);
  if (instance.marks) assembler_.emit({Opcode::move, static_cast<Register>(frame + 1), *instance.marks});
  set_diagnostic(schema, instance, {});
  assembler_.emit({Opcode::call, instance.value, frame, 0, entry->second});
}

bool SchemaEmitter::define_next_procedure() {
  if (pending_.empty()) return false;
  const Variant variant = pending_.front();
  pending_.pop_front();
  const auto& [schema, quiet, takes_marks, collects] = variant;
  InstanceContext instance{.on_failure = assembler_.begin_procedure(2), .quiet = quiet, .collects = collects};
  if (takes_marks) instance.marks = 1;
  depth_ = 0;
  emit_keyword_checks(*schema, instance);
  assembler_.end_procedure(0, linker_.program, procedures_.at(variant));
  return true;
}

void SchemaEmitter::emit_keyword_checks(const Subschema& schema, InstanceContext instance) {
  const Assembler::Scope scope(assembler_);
  ++depth_;
  // `unevaluated…` depends only on this schema's marks, not on those of its siblings.
  const std::optional<Register> outer_marks = instance.marks;
  if (schema.unevaluated_items != nullptr || schema.unevaluated_properties != nullptr) {
    instance.marks = assembler_.reserve_registers();
    assembler_.emit({Opcode::begin_marks, *instance.marks, instance.value});
  }
  emit_type_check(schema, instance);
  emit_enum_check(schema, instance);
  for (const auto& [kinds, emit_keywords] : {std::pair{runtime::number_kinds, &SchemaEmitter::emit_number_check},
                                             {make_kind_mask(Kind::string), &SchemaEmitter::emit_string_check},
                                             {make_kind_mask(Kind::list), &SchemaEmitter::emit_list_check},
                                             {make_kind_mask(Kind::object), &SchemaEmitter::emit_object_check}}) {
    if ((kinds & schema.kinds & schema.constrained_kinds) == 0) continue;
    const Label other_kind = assembler_.make_label();
    if (schema.kinds != kinds)
      assembler_.emit_jump_if_kind(instance.value, runtime::complement_mask(kinds), other_kind);
    (this->*emit_keywords)(schema, instance);
    assembler_.bind_label(other_kind);
  }
  for (const Subschema* part : schema.all_of) emit_subschema(*part, instance, "allOf");
  emit_branches_check(schema, schema.any_of, instance, "anyOf");
  emit_branches_check(schema, schema.one_of, instance, "oneOf");
  if (schema.negated != nullptr) emit_negation_check(schema, instance);
  if (schema.condition != nullptr) emit_condition_check(schema, instance);
  if (const Subschema* unevaluated_schema = schema.unevaluated_items)
    emit_unevaluated_check(*unevaluated_schema, instance, Kind::list, "unevaluatedItems");
  if (const Subschema* unevaluated_schema = schema.unevaluated_properties) {
    emit_unevaluated_check(*unevaluated_schema, instance, Kind::object, "unevaluatedProperties");
  }
  if (outer_marks && outer_marks != instance.marks)
    assembler_.emit({Opcode::merge_marks, *outer_marks, *instance.marks});
  --depth_;
}

/// `extra_kinds` also pass. It may be set only if `check_kind` performs the entire check.
void SchemaEmitter::emit_type_check(const Subschema& schema, const InstanceContext& instance, KindMask extra_kinds) {
  if (schema.kinds == json_kinds && !schema.requires_integer && extra_kinds == 0) return;
  set_diagnostic(schema, instance, "type", instance.quiet ? "" : describe_kinds(schema.kinds, schema.requires_integer));
  const Label checked = assembler_.make_label();
  if (!schema.requires_integer || schema.kinds != runtime::number_kinds) {
    assembler_.emit({Opcode::check_kind, instance.value, 0, static_cast<KindMask>(schema.kinds | extra_kinds)});
    if (schema.requires_integer)
      assembler_.emit_jump_if_kind(instance.value, runtime::complement_mask(runtime::number_kinds), checked);
  }
  if (schema.requires_integer) {
    assembler_.emit(
        {Opcode::check_number, NumberFlags::integer, instance.value, 0, 0, Linker::append(linker_.program.ranges, {})});
  }
  assembler_.bind_label(checked);
}

void SchemaEmitter::emit_enum_check(const Subschema& schema, const InstanceContext& instance) {
  const auto emit_membership_check = [&](std::span<const Value> values, std::string_view keyword) {
    if (values.empty())
      return emit_failure(schema, instance, keyword, {"the schema allows no value here, but got ", ""});
    set_diagnostic(schema, instance, keyword);
    assembler_.emit({Opcode::check_member, instance.value, 0, 0, linker_.link_key_table(values)});
  };
  if (schema.enum_values) emit_membership_check(*schema.enum_values, "enum");
  if (!schema.constant.is(Kind::absent)) emit_membership_check({&schema.constant, 1}, "const");
}

void SchemaEmitter::emit_number_check(const Subschema& schema, const InstanceContext& instance) {
  emit_bounds_check(schema, instance, Opcode::check_number, schema.inclusive, "minimum", "maximum");
  emit_failure_if(schema, instance, "exclusiveMinimum", instance.value, CompareFlags::less | CompareFlags::equal,
                  schema.exclusive.min, "more than {}");
  emit_failure_if(schema, instance, "exclusiveMaximum", instance.value, CompareFlags::greater | CompareFlags::equal,
                  schema.exclusive.max, "less than {}");
  if (schema.multiple_of.is(Kind::absent)) return;
  set_diagnostic(schema, instance, "multipleOf");
  assembler_.emit({Opcode::check_multiple, instance.value, 0, 0, linker_.add_constant(schema.multiple_of)});
}

void SchemaEmitter::emit_string_check(const Subschema& schema, const InstanceContext& instance) {
  emit_bounds_check(schema, instance, Opcode::check_size, schema.length, "minLength", "maxLength");
  if (schema.pattern != nullptr) {
    set_diagnostic(schema, instance, "pattern");
    assembler_.emit(
        {Opcode::check_pattern, instance.value, 0, 0, Linker::append(linker_.program.patterns, schema.pattern)});
  }
  if (schema.format) {
    set_diagnostic(schema, instance, "format");
    assembler_.emit({Opcode::check_format, flag_if(schema.allows_naive_time, FormatFlags::allow_naive_time),
                     instance.value, 0, *schema.format});
  }
}

void SchemaEmitter::emit_bounds_check(const Subschema& schema, const InstanceContext& instance, Opcode opcode,
                                      Subschema::Bounds bounds, std::string_view min_keyword,
                                      std::string_view max_keyword) {
  const auto emit_bound_check = [&](std::string_view keyword, Value low, Value high) {
    set_diagnostic(schema, instance, keyword);
    assembler_.emit(
        {opcode, instance.value, 0, 0, Linker::append(linker_.program.ranges, runtime::Range::from_bounds(low, high))});
  };
  if (!bounds.min.is(Kind::absent)) emit_bound_check(min_keyword, bounds.min, {});
  if (!bounds.max.is(Kind::absent)) emit_bound_check(max_keyword, {}, bounds.max);
}

/// `keyword` must outlive the program.
void SchemaEmitter::set_diagnostic(const Subschema& schema, const InstanceContext& instance, std::string_view keyword,
                                   std::string_view expected) {
  assembler_.handler = instance.on_failure;
  assembler_.source = {};
  if (instance.quiet) return;
  const Span span = schema.get_keyword_span(keyword);
  runtime::Arena& arena = linker_.program.arena;
  assembler_.source = {
      arena.create<runtime::DiagnosticInfo>(runtime::DiagnosticInfo{.path = instance.path,
                                                                    .file = span.source->name(),
                                                                    .line = span.line(),
                                                                    .subject = arena.copy_text(expected),
                                                                    .keyword = keyword}),
      span.begin};
}

/// Emits a failure whose message is `message_parts` around the register `quoted`, which defaults to the instance.
void SchemaEmitter::emit_failure(const Subschema& schema, const InstanceContext& instance, std::string_view keyword,
                                 std::vector<std::string> message_parts, std::optional<Register> quoted) {
  set_diagnostic(schema, instance, keyword);
  expressions_.emit_failure(message_parts,
                            {Opcode::fail, FailFlags::has_value, quoted.value_or(instance.value), instance.value});
}

/// Emits a failure if `number` has `relation` to `bound`, unless `bound` is absent. `expected_format` has `{}` for the
/// bound.
void SchemaEmitter::emit_failure_if(const Subschema& schema, const InstanceContext& instance, std::string_view keyword,
                                    Register number, CompareFlags relation, Value bound,
                                    std::string_view expected_format) {
  if (bound.is(Kind::absent)) return;
  const Assembler::Scope scope(assembler_);
  const Label violated_label = assembler_.make_label();
  const Register limit = assembler_.reserve_registers();
  expressions_.emit_constant(limit, bound);
  assembler_.emit({Opcode::jump_compare, relation, 0, number, limit}, violated_label);
  const Assembler::ColdSection cold_section(assembler_, violated_label);
  const std::string expected = fmt::format(fmt::runtime(expected_format), runtime::format_preview(bound));
  emit_failure(schema, instance, keyword, {fmt::format("expected {}, got ", expected), ""}, number);
}

}  // namespace gatelang::lang
