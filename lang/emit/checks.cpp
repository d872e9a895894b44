// The check of one value against one type.

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "emit/emitter.hpp"
#include "emit/requirements.hpp"
#include "ir/type_queries.hpp"

namespace gatelang::lang {

using runtime::make_kind_mask;

namespace {

/// Returns true if `type` accepts null and does not accept the string "null".
bool accepts_quoted_null(const Type& type) {
  if (!type.is(TypeKind::union_type)) return type.is(TypeKind::null);
  const std::vector<const Type*> leaves = flatten_union(type);
  const auto accepts_text = [](const Type* leaf) {
    return (get_kind_mask(*leaf) & make_kind_mask(Kind::string)) != 0 && !leaf->is(TypeKind::set) &&
           !leaf->is(TypeKind::date);
  };
  const auto is_null = [](const Type* leaf) { return leaf->is(TypeKind::null) && leaf->conditions.empty(); };
  return std::ranges::any_of(leaves, is_null) && std::ranges::none_of(leaves, accepts_text);
}

}  // namespace

CheckMode Emitter::apply_type_modifiers(const Type& type, CheckMode mode) {
  mode.coerces = mode.coerces && !type.exact;
  mode.strict = mode.strict || type.strict;
  if (type.junk != nullptr && !mode.trusted)
    mode.junk_scanner = linker_.link_scanner(type.junk->apply_to(linker_.get_scanner_patterns(mode.junk_scanner)));
  return mode;
}

void Emitter::emit_check(const Type& type, CheckContext context) {
  const Assembler::Scope scope(assembler_);
  context.mode = apply_type_modifiers(type, context.mode);
  set_diagnostic(context, Gate::schema,
                 context.expected.empty() ? describe_expected(type) : std::string(context.expected));
  if (context.mode.coerces && accepts_quoted_null(type)) {
    emit_nullable_check(type, context);
  } else {
    emit_kind_check(type, context);
  }
  if (type.validates) emit_schema_validation(*type.schema, context);
  for (const Condition& condition : type.conditions) emit_condition_check(condition, context);
}

void Emitter::emit_schema_validation(const Subschema& schema, const CheckContext& context) {
  schemas_.emit_validation(
      schema, {context.value, context.path, context.on_failure, context.mode.quiet, context.mode.collects});
}

// The coercion runs only after every alternative has failed, so it adds no cost for a valid value.
void Emitter::emit_nullable_check(const Type& type, const CheckContext& context) {
  const Label failed = assembler_.make_label();
  const Label passed = assembler_.make_label();
  {
    const Assembler::Scope scope(assembler_);
    assembler_.handler = failed;
    emit_kind_check(type, context.with_handler(failed));
  }
  assembler_.bind_label(passed);
  const Assembler::ColdSection cold_section(assembler_, failed);
  assembler_.emit({Opcode::coerce_null, context.value}, passed);
  assembler_.emit_jump(context.on_failure);
}

void Emitter::emit_kind_check(const Type& type, const CheckContext& context) {
  const Register value = context.value;
  switch (type.kind) {
    case TypeKind::unknown:
    case TypeKind::any:
      assembler_.emit({Opcode::check_kind, value, 0, get_kind_mask(type)});
      if (context.mode.junk_scanner != Instruction::no_index)
        assembler_.emit({Opcode::check_junk, value, 0, 0, context.mode.junk_scanner});
      break;
    case TypeKind::null: assembler_.emit({Opcode::check_kind, value, 0, make_kind_mask(Kind::null)}); break;
    case TypeKind::blank: {
      const Label passed = assembler_.make_label();
      assembler_.emit({Opcode::jump_if_blank, value}, passed);
      assembler_.emit({Opcode::check_kind, value});
      assembler_.bind_label(passed);
      break;
    }
    case TypeKind::boolean: assembler_.emit({Opcode::check_bool, context.mode.get_coerce_flag(), value}); break;
    case TypeKind::integer:
    case TypeKind::number: emit_number_check(type, context); break;
    case TypeKind::string: emit_string_check(type, context, false); break;
    case TypeKind::date: assembler_.emit({Opcode::check_date, context.mode.get_coerce_flag(), value}); break;
    case TypeKind::set:
      assembler_.emit(
          {Opcode::check_member, context.mode.get_coerce_flag(), value, 0, 0, linker_.link_key_table(type.members)});
      break;
    case TypeKind::list: emit_list_check(type, context); break;
    case TypeKind::map: emit_map_check(type, context); break;
    case TypeKind::union_type: emit_union_check(type, context); break;
    case TypeKind::ref: emit_ref_check(type, context); break;
    case TypeKind::formula: emit_formula_check(*type.formula, context); break;
    case TypeKind::record:
    case TypeKind::recursion: emit_type_call(type, context); break;
  }
}

void Emitter::emit_string_check(const Type& type, const CheckContext& context, bool may_be_absent) {
  const StringFlags flags = context.mode.get_coerce_flag<StringFlags>() |
                            flag_if(type.allow_blank, StringFlags::allow_blank) |
                            flag_if(may_be_absent, StringFlags::allow_absent);
  // The junk scan runs last, so that a string that violates its size or pattern fails at the schema gate.
  const bool has_constraints = !type.patterns.empty() || type.size || !type.constraints.empty();
  assembler_.emit({Opcode::check_string, flags, context.value, 0, 0,
                   has_constraints ? Instruction::no_index : context.mode.junk_scanner});
  for (const StringConstraint& constraint : type.constraints) emit_string_constraint(type, constraint, context);
  emit_size_check(type, context);
  for (const auto& pattern : type.patterns) {
    assembler_.emit({Opcode::check_pattern, context.value, 0, 0, Linker::append(linker_.program.patterns, pattern)});
  }
  // A quote is the host's text, and a query is code.
  const bool is_prose = std::ranges::all_of(
      type.constraints, [](const StringConstraint& item) { return item.kind == StringConstraint::Kind::free_text; });
  if (has_constraints && is_prose && context.mode.junk_scanner != Instruction::no_index) {
    assembler_.emit({Opcode::check_string, flags, context.value, 0, 0, context.mode.junk_scanner});
  }
}

void Emitter::emit_string_constraint(const Type& type, const StringConstraint& constraint,
                                     const CheckContext& context) {
  const auto register_count = static_cast<Register>(constraint.arguments.size() + 1);
  const Register first = assembler_.reserve_registers(register_count);
  Register next = first;
  for (const Expr* argument : constraint.arguments) expressions_.emit_into_register(next++, *argument);
  const std::uint32_t index = Linker::append(linker_.program.string_validators, constraint.validator);
  if (constraint.argument_validator != nullptr) constraints_to_prepare_.emplace(index, &constraint);
  const ValidationFlags flags =
      context.mode.get_coerce_flag<ValidationFlags>() | flag_if(context.redact != nullptr, ValidationFlags::redact);
  const bool has_probe =
      constraint.kind == StringConstraint::Kind::free_text && !find_probe_code(context.redact, context.mode).empty();
  const Register original = has_probe ? assembler_.reserve_registers() : Register{0};
  if (has_probe) assembler_.emit({Opcode::move, original, context.value});
  assembler_.emit({Opcode::validate_string, flags, context.value, first, register_count, index});
  if (has_probe) {
    // Only a redaction changes the text.
    const Label unchanged = assembler_.make_label();
    assembler_.emit({Opcode::jump_compare, CompareFlags::equal, 0, original, context.value}, unchanged);
    emit_probe(context.redact, context.mode);
    assembler_.bind_label(unchanged);
  }
  if (type.binding != nullptr && constraint.kind == StringConstraint::Kind::quote)
    assembler_.emit({Opcode::move, expressions_.get_register(*type.binding), next});
}

void Emitter::emit_number_check(const Type& type, const CheckContext& context) {
  const NumberFlags flags = context.mode.get_coerce_flag<NumberFlags>() |
                            flag_if(type.is(TypeKind::integer), NumberFlags::integer) |
                            flag_if(type.has_native_range, NumberFlags::native_range);
  const std::uint32_t range = Linker::append(linker_.program.ranges, type.range.value_or(runtime::Range()));
  const auto emit_range_check = [&](bool clamps) {
    assembler_.emit({Opcode::check_number, flags | flag_if(clamps, NumberFlags::clamp), context.value, 0, 0, range});
  };
  if (find_probe_code(context.clamp, context.mode).empty()) return emit_range_check(context.clamp != nullptr);

  // A value has been clamped if it fails the check without `clamp` and passes it with `clamp`.
  const Label failed = assembler_.make_label();
  const Label passed = assembler_.make_label();
  const Label handler = std::exchange(assembler_.handler, failed);
  emit_range_check(false);
  assembler_.handler = handler;
  assembler_.bind_label(passed);
  const Assembler::ColdSection cold_section(assembler_, failed);
  emit_range_check(true);
  emit_probe(context.clamp, context.mode);
  assembler_.emit_jump(passed);
}

void Emitter::emit_size_check(const Type& type, const CheckContext& context) {
  if (type.size)
    assembler_.emit({Opcode::check_size, context.value, 0, 0, Linker::append(linker_.program.ranges, *type.size)});
}

void Emitter::emit_ref_check(const Type& type, const CheckContext& context) {
  if (get_kind_mask(type) == runtime::number_kinds) emit_number_check(get_primitive_type(TypeKind::number), context);
  const Register row =
      type.binding != nullptr ? expressions_.get_register(*type.binding) : assembler_.reserve_registers();
  assembler_.emit({Opcode::check_ref, context.value, row, 0, linker_.link_table(*type.table)});
}

void Emitter::emit_formula_check(const FormulaType& formula, const CheckContext& context) {
  constexpr Register part_count = 4;
  const Register parts = assembler_.reserve_registers(part_count);
  Register target = parts;
  for (const Expr* part : {formula.input_list, formula.examples, formula.name})
    part != nullptr ? expressions_.emit_into_register(target++, *part) : expressions_.emit_constant(target++, {});
  emit_preceding_elements(target, context);
  assembler_.emit({Opcode::check_string, context.value});
  assembler_.emit({Opcode::check_formula, context.value, parts, part_count,
                   Linker::append(linker_.program.formulas, formula.validator)});
}

void Emitter::emit_condition_check(const Condition& condition, const CheckContext& context) {
  expressions_.bind_variable(*condition.it, context.value);
  set_diagnostic(context, Gate::schema, condition.test->span.summarize(),
                 condition.type_name.empty() ? get_code_name(runtime::FailureCode::condition) : condition.type_name);
  if (condition.type_name.empty() || condition.message != nullptr || context.mode.quiet)
    return expressions_.emit_assertion(*condition.test, condition.message);

  // The condition of a named type defines a format, so the message starts with the type's name.
  const Label violated_label = assembler_.make_label();
  expressions_.emit_branch(*condition.test, false, violated_label);
  const Assembler::ColdSection cold_section(assembler_, violated_label);
  const Span test = condition.test->span;
  const std::string prefix = fmt::format("expected a valid {}, got ", condition.type_name);
  const Instruction fail{Opcode::fail, FailFlags::has_value, context.value, context.value};
  if (test.source->is_standard()) return expressions_.emit_failure({prefix, ""}, fail);
  expressions_.emit_failure({prefix, fmt::format(", for which {} is false", test.summarize())}, fail,
                            {prefix, "; " + describe_requirement(*condition.test)});
}

}  // namespace gatelang::lang
