// A union dispatches on the value's kind and then on its tag, so each list or record is checked at most once.

#include <algorithm>

#include "emit/emitter.hpp"
#include "ir/type_queries.hpp"
#include "json/value_formatting.hpp"
#include "schema/tags.hpp"

namespace gatelang::lang {

using runtime::KindMask;
using runtime::make_kind_mask;

namespace {

/// Returns the tag that distinguishes some of the alternatives, provided that they are all objects.
std::optional<UnionTag> find_partial_tag(const std::vector<const Type*>& alternatives) {
  std::vector<const Subschema*> schemas;
  for (const Type* alternative : alternatives) {
    if ((get_kind_mask(*alternative) & make_kind_mask(Kind::list)) != 0) return {};
    schemas.push_back(alternative->schema);
  }
  return find_union_tag(schemas);
}

std::span<const Value> get_tag_values(const UnionTag& tag, runtime::Arena& arena) {
  std::vector<Value> values;
  for (const Subschema::TagProperty* property : tag.properties) {
    if (property != nullptr) values.insert(values.end(), property->values.begin(), property->values.end());
  }
  return copy_distinct_values(values, arena);
}

}  // namespace

void Emitter::emit_union_check(const Type& type, const CheckContext& outer) {
  CheckContext context = outer;
  context.expected = linker_.program.arena.copy_text(describe_expected(type));
  const Label end_label = assembler_.make_label();
  const auto is_null = [](const Type* item) { return item->is(TypeKind::null); };
  if (type.alternatives.size() == 2 && std::ranges::any_of(type.alternatives, is_null)) {
    assembler_.emit_jump_if_kind(context.value, make_kind_mask(Kind::null), end_label);
    emit_check(**std::ranges::find_if_not(type.alternatives, is_null), context);
    return assembler_.bind_label(end_label);
  }

  std::vector<std::pair<KindMask, Label>> groups;
  for (const KindMask kinds : {make_kind_mask(Kind::object), make_kind_mask(Kind::list), runtime::number_kinds,
                               make_kind_mask(Kind::boolean), make_kind_mask(Kind::null)}) {
    if ((get_kind_mask(type) & kinds) == 0) continue;
    assembler_.emit_jump_if_kind(context.value, kinds, groups.emplace_back(kinds, assembler_.make_label()).second);
  }
  assembler_.emit({Opcode::check_kind, context.value, 0, make_kind_mask(Kind::string)});
  const std::vector<const Type*> strings = filter_alternatives(type, make_kind_mask(Kind::string));
  CheckContext attempt = context;
  attempt.mode.collects = false;
  emit_string_alternatives(strings, attempt, end_label);
  for (const auto& [kinds, entry] : groups) {
    if (context.mode.coerces) assembler_.emit({Opcode::jump_if_encoded_json, context.value, 0, kinds}, entry);
  }
  if (std::ranges::count(strings, TypeKind::blank, &Type::kind) == std::ssize(strings))
    assembler_.emit({Opcode::check_kind, context.value});
  assembler_.emit_jump(context.on_failure);

  for (const auto& [kinds, entry] : groups) {
    assembler_.bind_label(entry);
    const std::vector<const Type*> group = filter_alternatives(type, kinds);
    if ((kinds & make_kind_mask(Kind::list, Kind::object)) != 0 && group.size() > 1) {
      const bool is_tagged = kinds == make_kind_mask(Kind::object) && find_discriminator(group);
      is_tagged ? emit_tag_dispatch(group, context, end_label)
                : emit_schema_alternatives(type, group, context, end_label);
      continue;
    }
    for (const Type* alternative : group)
      emit_alternative(*alternative, group.size() == 1 ? context : attempt, end_label);
    assembler_.emit_jump(context.on_failure);
  }
  assembler_.bind_label(end_label);
}

void Emitter::emit_alternative(const Type& type, const CheckContext& context, Label end_label) {
  const Label next = assembler_.make_label();
  emit_check(type, context.with_handler(next));
  assembler_.emit_jump(end_label);
  assembler_.bind_label(next);
}

// Every alternative is tried without coercion before any is tried with it.
void Emitter::emit_string_alternatives(std::vector<const Type*> strings, const CheckContext& context, Label end_label) {
  if (std::erase_if(strings, [](const Type* item) { return item->is(TypeKind::blank) && item->conditions.empty(); }) >
      0) {
    assembler_.emit({Opcode::jump_if_blank, context.value}, end_label);
  }
  CheckContext exact = context;
  exact.mode.coerces = context.mode.coerces && strings.size() == 1;
  // Plain `string` alternatives go last, so that their failure is the one reported.
  const auto first_plain_string = std::stable_partition(strings.begin(), strings.end(),
                                                        [](const Type* item) { return !item->is(TypeKind::string); });
  const auto is_coercible = [](const Type* type) { return type->is(TypeKind::set) || type->is(TypeKind::date); };
  for (const Type* alternative : strings)
    emit_alternative(*alternative, is_coercible(alternative) ? exact : context, end_label);
  if (exact.mode.coerces == context.mode.coerces ||
      std::any_of(first_plain_string, strings.end(), is_unconstrained_string))
    return;
  for (const Type* alternative : strings) {
    if (is_coercible(alternative)) emit_alternative(*alternative, context, end_label);
  }
}

// For lists and untagged records from JSON Schemas. Every schema is tried without repairs before any is tried with
// them.
void Emitter::emit_schema_alternatives(const Type& union_type, const std::vector<const Type*>& alternatives,
                                       const CheckContext& context, Label end_label) {
  const Assembler::Scope scope(assembler_);
  const std::optional<UnionTag> tag = find_partial_tag(alternatives);
  const Register actual_tag = assembler_.reserve_registers(2);
  const auto scratch = static_cast<Register>(actual_tag + 1);
  if (tag) {
    // The tag is coerced in a copy, with nothing reported. An unknown tag is read as absent.
    const Label unknown = assembler_.make_label();
    const Label loaded = assembler_.make_label();
    assembler_.source.diagnostic = nullptr;
    assembler_.handler = unknown;
    runtime::Arena& arena = linker_.program.arena;
    assembler_.emit({Opcode::move, scratch, context.value});
    expressions_.emit_constant(actual_tag, {});
    assembler_.emit({Opcode::unpack, context.mode.get_coerce_flag<UnpackFlags>() | UnpackFlags::ignore_unknown, scratch,
                     actual_tag, 0, linker_.link_key_table(arena.copy_array(std::span<const Value>(&tag->key, 1)))});
    assembler_.emit({Opcode::check_member, context.mode.get_coerce_flag(), actual_tag, 0, 0,
                     linker_.link_key_table(get_tag_values(*tag, arena))});
    assembler_.emit_jump(loaded);
    assembler_.bind_label(unknown);
    expressions_.emit_constant(actual_tag, {});
    assembler_.bind_label(loaded);
  }
  const auto emit_jump_if_other_tag = [&](std::size_t index, Label mismatch) {
    const Subschema::TagProperty* property = tag ? tag->properties[index] : nullptr;
    if (property == nullptr) return;
    const Label passed = assembler_.make_label();
    assembler_.emit_jump_if_kind(actual_tag, make_kind_mask(Kind::absent), property->is_required ? mismatch : passed);
    assembler_.emit({Opcode::in_set, scratch, actual_tag, 0, linker_.link_key_table(property->values)});
    assembler_.emit({Opcode::jump_if_false, scratch}, mismatch);
    assembler_.bind_label(passed);
  };

  for (std::size_t index = 0; index < alternatives.size(); ++index) {
    const Type* alternative = alternatives[index];
    const Label next = assembler_.make_label();
    emit_jump_if_other_tag(index, next);
    schemas_.emit_validation(*alternative->schema, {.value = context.value, .on_failure = next, .quiet = true});
    emit_check(*alternative, context);
    assembler_.emit_jump(end_label);
    assembler_.bind_label(next);
  }
  const Register checkpoint = assembler_.reserve_registers(2);
  CheckContext copy = context.with_register(static_cast<Register>(checkpoint + 1));
  copy.mode.tentative = true;
  copy.mode.collects = false;
  for (std::size_t index = 0; context.mode.coerces && index < alternatives.size(); ++index) {
    const Type* alternative = alternatives[index];
    const Label next = assembler_.make_label();
    assembler_.emit({Opcode::checkpoint, checkpoint, context.value});
    emit_jump_if_other_tag(index, next);
    emit_check(*alternative, copy.with_handler(next));
    schemas_.emit_validation(*alternative->schema, {.value = copy.value, .on_failure = next, .quiet = true});
    assembler_.emit({Opcode::move, context.value, copy.value});
    assembler_.emit_jump(end_label);
    assembler_.bind_label(next);
    emit_rollback(checkpoint);
  }
  if (union_type.schema != nullptr) emit_schema_validation(*union_type.schema, context);
  set_diagnostic(context, Gate::schema, {}, "anyOf");
  expressions_.emit_failure({"", " matches none of the schemas"},
                            {Opcode::fail, FailFlags::has_value, context.value, context.value});
}

void Emitter::emit_tag_dispatch(const std::vector<const Type*>& records, const CheckContext& context, Label end_label) {
  const Assembler::Scope scope(assembler_);
  runtime::Arena& arena = linker_.program.arena;
  const Discriminator tag = find_discriminator(records).value_or(Discriminator());
  const auto link_keys = [&](std::span<const Value> keys) { return linker_.link_key_table(arena.copy_array(keys)); };
  std::vector<Value> all_values;
  for (const auto& values : tag.values) all_values.insert(all_values.end(), values.begin(), values.end());
  const std::uint32_t tag_table = link_keys(all_values);

  // The tag is read from a copy, with nothing reported: the chosen record reads it again and reports any coercion.
  const Register copy = assembler_.reserve_registers();
  const Register tag_value = assembler_.reserve_registers();
  const Label unpack_label = assembler_.make_label();
  const Label found = assembler_.make_label();
  const Label unknown = assembler_.make_label();
  assembler_.source.diagnostic = nullptr;
  assembler_.handler = unpack_label;
  assembler_.emit({Opcode::get_field, tag_value, context.value, 0, linker_.add_constant(tag.key)});
  assembler_.emit_jump_if_kind(tag_value, make_kind_mask(Kind::absent), unpack_label);
  assembler_.bind_label(found);
  assembler_.handler = unknown;
  assembler_.emit({Opcode::check_member, context.mode.get_coerce_flag(), tag_value, 0, 0, tag_table});
  {
    const Assembler::ColdSection cold_section(assembler_, unpack_label);
    assembler_.emit({Opcode::move, copy, context.value});
    expressions_.emit_constant(tag_value, {});
    assembler_.emit({Opcode::unpack, context.mode.get_coerce_flag<UnpackFlags>() | UnpackFlags::ignore_unknown, copy,
                     tag_value, 0, link_keys({&tag.key, 1})});
    assembler_.emit_jump(found);

    assembler_.bind_label(unknown);
    CheckContext tag_context = context;
    tag_context.path = make_path_segment(context.path, tag.key);
    set_diagnostic(tag_context, Gate::schema, runtime::format_alternatives(all_values));
    assembler_.emit({Opcode::check_member, tag_value, 0, 0, tag_table});
    assembler_.emit_jump(context.on_failure);
  }
  for (std::size_t index = 0; index < records.size(); ++index) {
    const Label next = assembler_.make_label();
    if (index + 1 < records.size()) {
      assembler_.emit({Opcode::in_set, copy, tag_value, 0, link_keys(tag.values[index])});
      assembler_.emit({Opcode::jump_if_false, copy}, next);
    }
    emit_check(*records[index], context);
    assembler_.emit_jump(end_label);
    assembler_.bind_label(next);
  }
}

}  // namespace gatelang::lang
