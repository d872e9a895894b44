// The checks of lists and maps.

#include <algorithm>

#include "emit/emitter.hpp"
#include "emit/failure_group.hpp"
#include "ir/instants.hpp"
#include "ir/type_queries.hpp"

namespace gatelang::lang {

using runtime::make_kind_mask;

namespace {

/// Whether an element of `list` can define a formula that later elements read.
bool has_formula_definitions(const Type& list) {
  const auto is_definition = [](const Field& field) {
    const FormulaType* formula = strip_nullable(*field.type).formula;
    return formula != nullptr && formula->name != nullptr;
  };
  return std::ranges::any_of(flatten_union(*list.element->type), [&](const Type* alternative) {
    const Record* record = resolve_type(*alternative).record;
    return record != nullptr && std::ranges::any_of(record->fields, is_definition);
  });
}

/// Whether `list` is `unique` by the key of its `one per`.
bool is_unique_by_row_id(const Type& list) {
  return list.one_per != nullptr && std::ranges::any_of(list.unique, [&](const UniqueConstraint& unique) {
           return unique.key.is_identical(list.one_per->table->spec.key);
         });
}

}  // namespace

Emitter::Loop Emitter::emit_loop_begin(const CheckContext& context, LoopFlags flags, Label end) {
  const bool is_over_map = has_flag(flags, LoopFlags::over_map);
  Loop loop{assembler_.reserve_registers(3), context.with_register(assembler_.reserve_registers(2)),
            assembler_.make_label(), 0, is_over_map};
  loop.element.path = make_path_segment(context.path, {}, loop.state);
  assembler_.emit(
      {Opcode::loop_begin, flags | LoopFlags::collects | LoopFlags::checks_type, loop.state, context.value});
  assembler_.bind_label(loop.head);
  loop.next_instruction = assembler_.emit(
      {Opcode::loop_next, flag_if(is_over_map, LoopFlags::over_map), loop.state, loop.element.value}, end);
  return loop;
}

void Emitter::emit_loop_end(const Loop& loop, Label end, Register result, AppendFlags flags) {
  assembler_.emit(loop.is_over_map ? Instruction(Opcode::append_member, loop.state, loop.element.value)
                                   : Instruction(Opcode::append, flags, loop.state, loop.element.value),
                  loop.head);
  assembler_.patch_loop_cost(loop.next_instruction);
  assembler_.bind_label(end);
  assembler_.emit({Opcode::move, result, static_cast<Register>(loop.state + 2)});
}

bool Emitter::collects_element_failures(const Type& type, CheckMode mode) {
  return mode.collects && !type.element->has_fallback(Fallback::Kind::drop);
}

void Emitter::emit_list_check(const Type& type, const CheckContext& context) {
  const Label end = assembler_.make_label();
  const FailureGroup elements(assembler_, expressions_, collects_element_failures(type, context.mode),
                              context.on_failure);
  const Loop loop = emit_loop_begin(context, context.mode.get_coerce_flag<LoopFlags>(), end);
  const bool drops =
      context.mode.repairs == CheckMode::Repairs::all && type.element->has_fallback(Fallback::Kind::drop);
  const CheckContext preceding = context.with_register(static_cast<Register>(loop.state + 2));
  // An element that `unique` or `one per` drops must be removed before a later formula can read its name.
  if (has_formula_definitions(type)) {
    const bool is_by_id = is_unique_by_row_id(type);
    if (is_by_id) emit_uniqueness_check(type, preceding, drops);
    if (type.one_per != nullptr) emit_row_pruning(type, preceding);
    if (!is_by_id && drops) emit_uniqueness_check(type, preceding, drops);
  }
  CheckContext element = loop.element.with_handler(elements.emit_handler(loop.head));
  element.preceding_elements = preceding.value;
  emit_slot_check(*type.element, element);
  // `unique` and `one per` report indexes in the original answer, so dropped elements must remain as holes.
  const bool retains_holes = !type.unique.empty() || type.one_per != nullptr;
  emit_loop_end(loop, end, context.value, flag_if(!retains_holes, AppendFlags::skip_absent));
  elements.emit_end();

  // Rows that `one per` will drop are removed first, so that `unique` does not report a valid row as their duplicate.
  if (type.one_per != nullptr && !type.unique.empty() && !is_unique_by_row_id(type)) emit_row_pruning(type, context);
  emit_uniqueness_check(type, context, drops);
  if (type.one_per != nullptr) {
    emit_one_per_check(type, context);
  } else if (drops && retains_holes) {
    assembler_.emit({Opcode::compact, context.value});
  }
  emit_size_check(type, context);
}

void Emitter::emit_uniqueness_check(const Type& type, const CheckContext& context, bool may_drop) {
  for (const UniqueConstraint& unique : type.unique) {
    const std::uint32_t key = unique.key.is(Kind::absent) ? Instruction::no_index : linker_.add_constant(unique.key);
    const Assembler::Scope scope(assembler_);
    const bool has_keys = contains_datetime(type);
    const Register comparison_keys = has_keys ? expressions_.emit_equality_key(context.value, type, type) : Register{0};
    const UniqueFlags flags =
        flag_if(may_drop, UniqueFlags::drop_duplicates) | flag_if(has_keys, UniqueFlags::has_keys);
    assembler_.emit({Opcode::check_unique, flags, context.value, comparison_keys, unique.key_slot, key});
  }
}

// Replaces the rows that `one per` will drop with holes.
void Emitter::emit_row_pruning(const Type& type, const CheckContext& list) {
  const OnePer& one_per = *type.one_per;
  const Assembler::Scope scope(assembler_);
  CheckContext context = list;
  context.span = one_per.span;
  set_diagnostic(context, Gate::schema, {});
  assembler_.emit({Opcode::align_rows, AlignFlags::prune_only, context.value, 0, one_per.key_slot,
                   linker_.link_table(*one_per.table)});
}

void Emitter::emit_one_per_check(const Type& type, const CheckContext& list) {
  const Assembler::Scope scope(assembler_);
  const OnePer& one_per = *type.one_per;
  const std::uint32_t table = linker_.link_table(*one_per.table);
  const Label missing_rows_label = assembler_.make_label();
  const Label complete_label = assembler_.make_label();
  CheckContext context = list;
  context.span = one_per.span;
  set_diagnostic(context.with_handler(missing_rows_label), Gate::schema, {});
  assembler_.emit({Opcode::align_rows, context.value, 0, one_per.key_slot, table});
  assembler_.bind_label(complete_label);

  const Assembler::ColdSection cold_section(assembler_, missing_rows_label);
  assembler_.handler = context.on_failure;
  const Label end = assembler_.make_label();
  const Label append_label = assembler_.make_label();
  const FailureGroup rows(assembler_, expressions_, context.mode.collects && one_per.fill == nullptr,
                          context.on_failure);
  const Loop loop = emit_loop_begin(context, {}, end);
  const Register row = loop.element.value;
  const Register key = assembler_.reserve_registers();
  assembler_.emit_jump_if_kind(row, runtime::complement_mask(make_kind_mask(Kind::absent)), append_label);
  assembler_.emit({Opcode::record_missing_row, loop.state, key, 0, table});
  if (one_per.fill == nullptr || context.mode.repairs == CheckMode::Repairs::none) {
    assembler_.emit_jump(rows.emit_handler(loop.head));
  } else {
    const Register scratch = assembler_.reserve_registers();
    expressions_.bind_variable(*one_per.missing_key, key);
    emit_fallback_value({.span = one_per.span, .value = one_per.fill}, type.element->type,
                        {.value = row, .on_failure = context.on_failure, .mode = CheckMode::for_fallback(true)});
    // Fail if a repair within the fill value has changed its id.
    assembler_.emit({Opcode::get_field, scratch, row, one_per.key_slot, linker_.add_constant(one_per.table->spec.key)});
    assembler_.emit({Opcode::jump_compare, CompareFlags::not_equal, 0, scratch, key}, context.on_failure);
    expressions_.emit_constant(scratch, {});
    emit_report(Action::filled, loop.element, row, scratch);
    emit_probe(&one_per, context.mode);
  }
  assembler_.bind_label(append_label);
  emit_loop_end(loop, end, context.value);
  rows.emit_end();
  emit_uniqueness_check(type, context, false);
  assembler_.emit_jump(complete_label);
}

void Emitter::emit_map_check(const Type& type, const CheckContext& context) {
  const Label end = assembler_.make_label();
  const FailureGroup entries(assembler_, expressions_, collects_element_failures(type, context.mode),
                             context.on_failure);
  const Loop loop = emit_loop_begin(context, context.mode.get_coerce_flag<LoopFlags>() | LoopFlags::over_map, end);
  const Label invalid_entry_label = entries.emit_handler(loop.head);
  // An invalid key has no fallback value, but its entry can be dropped.
  const bool drops =
      context.mode.repairs == CheckMode::Repairs::all && type.element->has_fallback(Fallback::Kind::drop);
  const Label invalid_key_label = drops ? assembler_.make_label() : invalid_entry_label;
  const auto key = static_cast<Register>(loop.element.value + 1);
  assembler_.emit_jump_if_kind(loop.element.value, make_kind_mask(Kind::absent), loop.head);
  emit_slot_check({type.key}, loop.element.with_register(key).with_handler(invalid_key_label));
  emit_slot_check(*type.element, loop.element.with_handler(invalid_entry_label));
  if (drops) {
    const Assembler::ColdSection cold_section(assembler_, invalid_key_label);
    expressions_.emit_constant(key, {});
    emit_report(Action::dropped, loop.element, key, loop.element.value);
    assembler_.emit_jump(loop.head);
  }
  emit_loop_end(loop, end, context.value);
  entries.emit_end();
  if (context.mode.coerces && !type.key->is(TypeKind::string)) assembler_.emit({Opcode::check_unique, context.value});
  emit_size_check(type, context);
}

}  // namespace gatelang::lang
