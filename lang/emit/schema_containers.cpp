// The keywords of JSON Schema for lists and objects.

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "emit/failure_group.hpp"
#include "emit/schema_emitter.hpp"
#include "json/value_formatting.hpp"

namespace gatelang::lang {

using runtime::make_kind_mask;

namespace {

bool has_effect(const Subschema* schema) { return schema != nullptr && !schema->resolve_references().accepts_all(); }

/// Indexes the keys of `properties`, followed by the other `extra_keys`.
runtime::ValueIndex index_property_keys(const Subschema& schema, std::span<const Value> extra_keys,
                                        runtime::Arena& arena) {
  runtime::Budget unlimited_budget;
  runtime::ValueIndex keys(schema.properties.size() + extra_keys.size(), arena);
  for (const Subschema::Property& property : schema.properties) keys.add(property.key, unlimited_budget);
  for (const Value key : extra_keys) keys.add(key, unlimited_budget);
  return keys;
}

}  // namespace

SchemaEmitter::Loop SchemaEmitter::emit_loop_begin(const InstanceContext& instance, LoopFlags flags) {
  const Register state = assembler_.reserve_registers(3);
  const auto* path = linker_.program.arena.create<runtime::PathSegment>(instance.path, Value(), state);
  assembler_.emit({Opcode::loop_begin, flags, state, instance.value});
  return {state,
          {assembler_.reserve_registers(2), path, instance.on_failure, instance.quiet, instance.collects},
          assembler_.make_label(),
          assembler_.make_label()};
}

/// Binds the loop's head, which loads the next element.
void SchemaEmitter::emit_loop_next(Loop& loop, LoopFlags flags) {
  assembler_.bind_label(loop.head);
  loop.next_instruction = assembler_.emit({Opcode::loop_next, flags, loop.state, loop.element.value}, loop.end);
  if (flags == LoopFlags::over_map)
    assembler_.emit_jump_if_kind(loop.element.value, make_kind_mask(Kind::absent), loop.head);
}

void SchemaEmitter::emit_loop_end(const Loop& loop) {
  assembler_.emit_jump(loop.head);
  assembler_.patch_loop_cost(loop.next_instruction);
  assembler_.bind_label(loop.end);
}

void SchemaEmitter::emit_element_check(const Subschema& schema, const Loop& loop, const InstanceContext& container,
                                       std::string_view keyword) {
  if (schema.rejects_all() && keyword.ends_with("Properties")) {
    return emit_failure(schema, loop.element, keyword, {"", " is not a known field"},
                        static_cast<Register>(loop.element.value + 1));
  }
  emit_subschema(schema, loop.element, keyword);
  if (container.marks) assembler_.emit({Opcode::set_mark, *container.marks, loop.state});
}

SchemaEmitter::InstanceContext SchemaEmitter::make_property_context(const InstanceContext& object, Value key,
                                                                    Register value) {
  return {value, linker_.program.arena.create<runtime::PathSegment>(object.path, key), object.on_failure, object.quiet,
          object.collects};
}

void SchemaEmitter::emit_list_check(const Subschema& schema, const InstanceContext& instance) {
  emit_bounds_check(schema, instance, Opcode::check_size, schema.item_count, "minItems", "maxItems");
  if (!schema.prefix_items.empty() || has_effect(schema.items) || (schema.items != nullptr && instance.marks)) {
    emit_items_check(schema, instance);
  }
  if (schema.contains != nullptr) emit_contains_check(schema, instance);
  if (!schema.unique_items) return;
  set_diagnostic(schema, instance, "uniqueItems");
  assembler_.emit({Opcode::check_unique, instance.value});
}

void SchemaEmitter::emit_items_check(const Subschema& schema, const InstanceContext& instance) {
  const Assembler::Scope scope(assembler_);
  const FailureGroup items(assembler_, expressions_, instance.collects_failures(), instance.on_failure);
  Loop loop = emit_loop_begin(instance, {});
  for (const Subschema* item : schema.prefix_items) {
    assembler_.emit({Opcode::loop_next, loop.state, loop.element.value}, loop.end);
    emit_element_check(*item, loop, instance, "prefixItems");
  }
  if (schema.items == nullptr) return assembler_.bind_label(loop.end);
  loop.element.on_failure = items.emit_handler(loop.head);
  emit_loop_next(loop, {});
  emit_element_check(*schema.items, loop, instance, "items");
  emit_loop_end(loop);
  items.emit_end();
}

void SchemaEmitter::emit_contains_check(const Subschema& schema, const InstanceContext& instance) {
  const Assembler::Scope scope(assembler_);
  const Register count = assembler_.reserve_registers();
  const Register increment = assembler_.reserve_registers();
  expressions_.emit_constant(count, Value::integer(0));
  expressions_.emit_constant(increment, Value::integer(1));
  Loop loop = emit_loop_begin(instance, {});
  loop.element.quiet = true;
  loop.element.on_failure = loop.head;
  emit_loop_next(loop, {});
  emit_element_check(*schema.contains, loop, schema.contains_evaluates_items ? instance : InstanceContext(),
                     "contains");
  assembler_.emit({Opcode::add, count, count, increment});
  emit_loop_end(loop);
  const auto [min_count, max_count] = schema.contains_count;
  emit_failure_if(schema, instance, min_count.is(Kind::absent) ? "contains" : "minContains", count, CompareFlags::less,
                  min_count.is(Kind::absent) ? Value::integer(1) : min_count,
                  "at least {} of the elements to match `contains`");
  emit_failure_if(schema, instance, "maxContains", count, CompareFlags::greater, max_count,
                  "at most {} of the elements to match `contains`");
}

void SchemaEmitter::emit_object_check(const Subschema& schema, const InstanceContext& instance) {
  const bool others_are_rejected =
      (!schema.properties.empty() || !schema.required.empty() || schema.reports_unknown_key) &&
      emit_properties_check(schema, instance);
  if (instance.marks || !schema.pattern_properties.empty() || has_effect(schema.property_names) ||
      (has_effect(schema.additional_properties) && !others_are_rejected)) {
    emit_members_check(schema, instance, others_are_rejected);
  }
  emit_bounds_check(schema, instance, Opcode::check_size, schema.property_count, "minProperties", "maxProperties");
  for (const Subschema::Dependency& dependency : schema.dependencies)
    emit_dependency_check(schema, dependency, instance);
}

/// Emits `properties` and `required`. Returns true if that code also enforces `additionalProperties`.
bool SchemaEmitter::emit_properties_check(const Subschema& schema, const InstanceContext& instance) {
  const Assembler::Scope scope(assembler_);
  const runtime::ValueIndex keys = index_property_keys(schema, schema.required, linker_.program.arena);
  const std::size_t count = keys.keys().size();
  const bool rejects_others = schema.additional_properties != nullptr && schema.additional_properties->rejects_all() &&
                              schema.pattern_properties.empty() && count == schema.properties.size();
  const Register fields = assembler_.reserve_registers(count);
  set_diagnostic(
      schema, instance,
      schema.reports_unknown_key ? get_code_name(runtime::FailureCode::unknown_key) : "additionalProperties");
  const UnpackFlags rejection =
      UnpackFlags::reject_unknown | flag_if(schema.reports_unknown_key, UnpackFlags::suggest_nearest);
  const Instruction unpack{Opcode::unpack,
                           rejects_others ? rejection : UnpackFlags::ignore_unknown,
                           instance.value,
                           fields,
                           0,
                           linker_.link_key_table(keys.keys())};
  const FailureGroup properties(assembler_, expressions_, instance.collects_failures(), instance.on_failure);
  if (rejects_others && instance.collects_failures()) {
    const Label unpacked_label = assembler_.make_label();
    emit_unpack_with_key_handler(assembler_, unpack, properties.emit_handler(unpacked_label));
    assembler_.bind_label(unpacked_label);
  } else {
    assembler_.emit(unpack);
  }

  runtime::Budget unlimited_budget;
  std::vector<bool> required(count);
  for (const Value key : schema.required) required[keys.find(key, unlimited_budget)] = true;
  const Subschema accept_all_schema{.json = Value::boolean(true), .span = schema.get_keyword_span("required")};
  const auto get_property = [&](std::size_t slot) -> const Subschema& {
    return slot < schema.properties.size() ? *schema.properties[slot].schema : accept_all_schema;
  };
  std::vector<std::size_t> slots(count);
  std::iota(slots.begin(), slots.end(), 0);
  // In a branch that may fail, scalars are checked first, so that a mismatch is found before any recursion.
  if (instance.quiet) {
    std::ranges::stable_partition(slots, [&](std::size_t slot) {
      const Subschema& property = get_property(slot);
      return property.accepts_all() || (!property.accepts(Kind::list) && !property.accepts(Kind::object));
    });
  }
  for (const std::size_t slot : slots) {
    InstanceContext property = make_property_context(instance, keys.keys()[slot], static_cast<Register>(fields + slot));
    const Label next = assembler_.make_label();
    property.on_failure = properties.emit_handler(next);
    emit_property_check(get_property(slot), property, required[slot]);
    assembler_.bind_label(next);
  }
  properties.emit_end();
  return rejects_others;
}

void SchemaEmitter::emit_property_check(const Subschema& schema, const InstanceContext& instance, bool required) {
  const Subschema& target = schema.resolve_references();
  const bool has_type = target.kinds != json_kinds && !target.rejects_all();
  // Most properties have only `type`, and need one instruction.
  if (target.keyword_count == (has_type ? 1 : 0) && !required && !target.requires_integer) {
    return emit_type_check(target, instance, make_kind_mask(Kind::absent));
  }
  if (target.keyword_count == 1 && has_type && required) return emit_type_check(target, instance);
  const Label skipped = assembler_.make_label();
  if (required) {
    set_diagnostic(schema, instance, "required",
                   instance.quiet ? "" : describe_kinds(target.possible_kinds, target.requires_integer));
    assembler_.emit({Opcode::check_kind, instance.value, 0, json_kinds});
  } else {
    assembler_.emit_jump_if_kind(instance.value, make_kind_mask(Kind::absent), skipped);
  }
  emit_subschema(schema, instance, "properties");
  assembler_.bind_label(skipped);
}

void SchemaEmitter::emit_members_check(const Subschema& schema, const InstanceContext& instance,
                                       bool others_are_rejected) {
  const Assembler::Scope scope(assembler_);
  const Register is_declared = assembler_.reserve_registers();
  const Register matches = assembler_.reserve_registers();
  const FailureGroup members(assembler_, expressions_, instance.collects_failures(), instance.on_failure);
  Loop loop = emit_loop_begin(instance, LoopFlags::over_map);
  loop.element.on_failure = members.emit_handler(loop.head);
  emit_loop_next(loop, LoopFlags::over_map);
  InstanceContext key = loop.element;
  ++key.value;
  if (schema.property_names != nullptr) emit_subschema(*schema.property_names, key, "propertyNames");
  const runtime::ValueIndex keys = index_property_keys(schema, {}, linker_.program.arena);
  assembler_.emit({Opcode::in_set, is_declared, key.value, 0, linker_.link_key_table(keys.keys())});
  for (const Subschema::PatternProperty& property : schema.pattern_properties) {
    const Label unmatched = assembler_.make_label();
    assembler_.emit(
        {Opcode::match_pattern, matches, key.value, 0, Linker::append(linker_.program.patterns, property.pattern)});
    assembler_.emit({Opcode::jump_if_false, matches}, unmatched);
    assembler_.emit({Opcode::move, is_declared, matches});
    emit_subschema(*property.schema, loop.element, "patternProperties");
    assembler_.bind_label(unmatched);
  }
  const Label evaluated = assembler_.make_label();
  assembler_.emit({Opcode::jump_if_true, is_declared}, evaluated);
  if (schema.additional_properties != nullptr && !others_are_rejected) {
    emit_element_check(*schema.additional_properties, loop, instance, "additionalProperties");
  }
  assembler_.emit_jump(loop.head);
  assembler_.bind_label(evaluated);
  if (instance.marks) assembler_.emit({Opcode::set_mark, *instance.marks, loop.state});
  emit_loop_end(loop);
  members.emit_end();
}

void SchemaEmitter::emit_dependency_check(const Subschema& schema, const Subschema::Dependency& dependency,
                                          const InstanceContext& instance) {
  const Assembler::Scope scope(assembler_);
  const Register found = assembler_.reserve_registers();
  const Label end_label = assembler_.make_label();
  const auto emit_jump_if_missing = [&](Value key, Label target) {
    assembler_.emit({Opcode::get_field, found, instance.value, 0, linker_.add_constant(key)});
    assembler_.emit_jump_if_kind(found, make_kind_mask(Kind::absent), target);
  };
  emit_jump_if_missing(dependency.key, end_label);
  for (const Value key : dependency.required) {
    const Label missing = assembler_.make_label();
    emit_jump_if_missing(key, missing);
    const Assembler::ColdSection cold_section(assembler_, missing);
    emit_failure(schema, instance, dependency.keyword,
                 {fmt::format("{} is missing, which {} needs", runtime::format_preview(key),
                              runtime::format_preview(dependency.key))});
  }
  if (dependency.schema != nullptr) emit_subschema(*dependency.schema, instance, dependency.keyword);
  assembler_.bind_label(end_label);
}

void SchemaEmitter::emit_unevaluated_check(const Subschema& rest, const InstanceContext& instance, Kind kind,
                                           std::string_view keyword) {
  const Assembler::Scope scope(assembler_);
  const Label other_kind = assembler_.make_label();
  const LoopFlags flags = flag_if(kind == Kind::object, LoopFlags::over_map);
  assembler_.emit_jump_if_kind(instance.value, runtime::complement_mask(make_kind_mask(kind)), other_kind);
  Loop loop = emit_loop_begin(instance, flags);
  emit_loop_next(loop, flags);
  assembler_.emit({Opcode::jump_if_marked, *instance.marks, loop.state}, loop.head);
  emit_element_check(rest, loop, instance, keyword);
  emit_loop_end(loop);
  assembler_.bind_label(other_kind);
}

}  // namespace gatelang::lang
