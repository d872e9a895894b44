// `anyOf`, `oneOf`, `not` and `if`, whose subschemas can fail for a valid instance.

#include <fmt/format.h>

#include <algorithm>

#include "emit/schema_emitter.hpp"

namespace gatelang::lang {

using runtime::KindMask;
using runtime::make_kind_mask;

namespace {

/// Returns the kinds that more than one branch can accept.
KindMask compute_overlapping_kinds(const std::vector<const Subschema*>& branches) {
  KindMask seen = 0;
  KindMask overlapping = 0;
  for (const Subschema* branch : branches) {
    overlapping |= seen & branch->possible_kinds;
    seen |= branch->possible_kinds;
  }
  return overlapping;
}

/// Returns the only value that `property` accepts, or absent.
Value get_single_value(const Subschema& property) {
  const Subschema& target = property.resolve_references();
  return target.enum_values && target.enum_values->size() == 1 ? target.enum_values->front() : target.constant;
}

/// If each branch is only a distinct `const`, which is the idiom for an enum with titles, returns those values.
/// Otherwise returns an empty span.
std::span<const Value> collect_branch_constants(const std::vector<const Subschema*>& branches, runtime::Arena& arena) {
  const auto is_constant = [](const Subschema* branch) {
    const Subschema& target = branch->resolve_references();
    const bool has_type = target.kinds != json_kinds;
    return target.constant.is_any(target.kinds) && target.keyword_count == (has_type ? 2 : 1) &&
           (!target.requires_integer || target.constant.is(Kind::integer)) &&
           !target.constant.is_any(make_kind_mask(Kind::list, Kind::object));
  };
  if (!std::ranges::all_of(branches, is_constant)) return {};
  runtime::Budget unlimited_budget;
  runtime::ValueIndex values(branches.size(), arena);
  for (const Subschema* branch : branches) {
    if (values.add(branch->resolve_references().constant, unlimited_budget) != runtime::ValueIndex::npos) return {};
  }
  return values.keys();
}

}  // namespace

/// The marks of `schema` are merged into the instance's only if it passes.
void SchemaEmitter::emit_quiet_check(const Subschema& schema, const InstanceContext& instance, Label failed) {
  const Assembler::Scope scope(assembler_);
  InstanceContext quiet_instance{instance.value, nullptr, failed, true};
  if (instance.marks) {
    quiet_instance.marks = assembler_.reserve_registers();
    assembler_.emit({Opcode::begin_marks, *quiet_instance.marks, instance.value});
  }
  emit_subschema(schema, quiet_instance, {});
  if (instance.marks) assembler_.emit({Opcode::merge_marks, *instance.marks, *quiet_instance.marks});
}

void SchemaEmitter::emit_branches_check(const Subschema& schema, const Branches& branches,
                                        const InstanceContext& instance, std::string_view keyword) {
  if (branches.empty()) return;
  if (const auto values = collect_branch_constants(branches, linker_.program.arena); !values.empty()) {
    set_diagnostic(schema, instance, keyword);
    assembler_.emit({Opcode::check_member, instance.value, 0, 0, linker_.link_key_table(values)});
    return;
  }
  if (compute_overlapping_kinds(branches) == 0) return emit_kind_dispatch(schema, branches, instance, keyword);
  const Assembler::Scope scope(assembler_);
  const bool exclusive = keyword == "oneOf";
  const Register matched = assembler_.reserve_registers();
  const Label multiple_match_label = assembler_.make_label();
  const Label end_label = assembler_.make_label();
  const std::optional<UnionTag> tag = find_union_tag(branches);
  if (tag && tag->is_exclusive) emit_tag_dispatch(*tag, branches, instance, keyword, end_label);
  expressions_.emit_constant(matched, Value::boolean(false));
  for (std::size_t index = 0; index < branches.size(); ++index) {
    const Subschema* branch = branches[index];
    const Subschema::TagProperty* property = tag ? tag->properties[index] : nullptr;
    const bool is_dispatched = property != nullptr && tag->is_exclusive && property->is_required;
    if (is_dispatched && branch->possible_kinds == make_kind_mask(Kind::object)) continue;
    const Label next = assembler_.make_label();
    if (property != nullptr) emit_jump_unless_tag_matches(*property, instance.value, next);
    emit_quiet_check(*branch, instance, next);
    if (exclusive) assembler_.emit({Opcode::jump_if_true, matched}, multiple_match_label);
    // Every passing branch contributes marks, so later branches cannot be skipped.
    exclusive || instance.marks ? expressions_.emit_constant(matched, Value::boolean(true))
                                : assembler_.emit_jump(end_label);
    assembler_.bind_label(next);
  }
  assembler_.emit({Opcode::jump_if_true, matched}, end_label);
  emit_no_branch_failure(schema, branches, instance, keyword);
  assembler_.bind_label(end_label);
  if (!exclusive) return;
  const Assembler::ColdSection cold_section(assembler_, multiple_match_label);
  emit_failure(schema, instance, keyword, {"", " matches more than one schema of `oneOf`"});
}

/// An object with a known tag can match only one branch, so it is checked once. Any other value falls through.
void SchemaEmitter::emit_tag_dispatch(const UnionTag& tag, const Branches& branches, const InstanceContext& instance,
                                      std::string_view keyword, Label end_label) {
  const Assembler::Scope scope(assembler_);
  const Register actual = assembler_.reserve_registers();
  const Register matches = assembler_.reserve_registers();
  const Label unresolved = assembler_.make_label();
  assembler_.emit_jump_if_kind(instance.value, runtime::complement_mask(make_kind_mask(Kind::object)), unresolved);
  assembler_.emit({Opcode::get_field, actual, instance.value, 0, linker_.add_constant(tag.key)});
  assembler_.emit_jump_if_kind(actual, make_kind_mask(Kind::absent), unresolved);
  for (std::size_t index = 0; index < branches.size(); ++index) {
    if (tag.properties[index] == nullptr) continue;
    const Label next = assembler_.make_label();
    assembler_.emit({Opcode::in_set, matches, actual, 0, linker_.link_key_table(tag.properties[index]->values)});
    assembler_.emit({Opcode::jump_if_false, matches}, next);
    emit_subschema(*branches[index], instance, keyword);
    assembler_.emit_jump(end_label);
    assembler_.bind_label(next);
  }
  assembler_.bind_label(unresolved);
}

/// Rejects an object by its tag, before any of its children are checked. A value of another kind falls through.
void SchemaEmitter::emit_jump_unless_tag_matches(const Subschema::TagProperty& tag, Register value, Label mismatch) {
  const Assembler::Scope scope(assembler_);
  const Register actual = assembler_.reserve_registers();
  const Label passed = assembler_.make_label();
  assembler_.emit_jump_if_kind(value, runtime::complement_mask(make_kind_mask(Kind::object)), passed);
  assembler_.emit({Opcode::get_field, actual, value, 0, linker_.add_constant(tag.key)});
  assembler_.emit_jump_if_kind(actual, make_kind_mask(Kind::absent), tag.is_required ? mismatch : passed);
  assembler_.emit({Opcode::in_set, actual, actual, 0, linker_.link_key_table(tag.values)});
  assembler_.emit({Opcode::jump_if_false, actual}, mismatch);
  assembler_.bind_label(passed);
}

/// Requires that at most one branch accepts each kind. That branch's failure is then the keyword's failure.
void SchemaEmitter::emit_kind_dispatch(const Subschema& schema, const Branches& branches,
                                       const InstanceContext& instance, std::string_view keyword) {
  const Label end_label = assembler_.make_label();
  KindMask kinds = 0;
  bool integer_only = false;
  for (const Subschema* branch : branches) {
    const Label next = assembler_.make_label();
    assembler_.emit_jump_if_kind(instance.value, runtime::complement_mask(branch->possible_kinds), next);
    emit_subschema(*branch, instance, keyword);
    assembler_.emit_jump(end_label);
    assembler_.bind_label(next);
    kinds |= branch->possible_kinds;
    integer_only = integer_only || branch->resolve_references().requires_integer;
  }
  emit_failure(schema, instance, keyword, {fmt::format("expected {}, got ", describe_kinds(kinds, integer_only)), ""});
  assembler_.bind_label(end_label);
}

/// Emits the failure of the branch that the instance's kind or tag selects, or a generic failure if there is none.
void SchemaEmitter::emit_no_branch_failure(const Subschema& schema, const Branches& branches,
                                           const InstanceContext& instance, std::string_view keyword) {
  if (instance.quiet) return assembler_.emit_jump(instance.on_failure);
  const KindMask overlapping = compute_overlapping_kinds(branches);
  const Register tag = assembler_.reserve_registers();
  const Register expected = assembler_.reserve_registers();
  const auto is_tag = [](const Subschema::Property& item) { return !get_single_value(*item.schema).is(Kind::absent); };
  for (const Subschema* branch : branches) {
    const Subschema& target = branch->resolve_references();
    const auto exclusive_kinds = static_cast<KindMask>(target.possible_kinds & ~overlapping);
    // A tag is usually an early property, and a search of all properties would be repeated for each reference.
    constexpr std::size_t max_searched_properties = 32;
    const auto searched =
        std::span(target.properties).first(std::min(target.properties.size(), max_searched_properties));
    const auto tagged = std::ranges::find_if(searched, is_tag);
    if (exclusive_kinds == 0 && tagged == searched.end()) continue;
    const Label next = assembler_.make_label();
    assembler_.emit_jump_if_kind(
        instance.value, runtime::complement_mask(exclusive_kinds != 0 ? exclusive_kinds : make_kind_mask(Kind::object)),
        next);
    if (exclusive_kinds == 0) {
      assembler_.emit({Opcode::get_field, tag, instance.value, 0, linker_.add_constant(tagged->key)});
      expressions_.emit_constant(expected, get_single_value(*tagged->schema));
      assembler_.emit({Opcode::jump_compare, CompareFlags::not_equal, 0, tag, expected}, next);
    }
    emit_subschema_call(target, {instance.value, instance.path, instance.on_failure});
    assembler_.bind_label(next);
  }
  emit_failure(schema, instance, keyword, {"", fmt::format(" matches no schema of `{}`", keyword)});
}

void SchemaEmitter::emit_negation_check(const Subschema& schema, const InstanceContext& instance) {
  const Label passed = assembler_.make_label();
  emit_quiet_check(*schema.negated, {instance.value}, passed);
  emit_failure(schema, instance, "not", {"", " matches the schema under `not`"});
  assembler_.bind_label(passed);
}

void SchemaEmitter::emit_condition_check(const Subschema& schema, const InstanceContext& instance) {
  const Label else_label = assembler_.make_label();
  const Label end_label = assembler_.make_label();
  emit_quiet_check(*schema.condition, instance, else_label);
  if (schema.then != nullptr) emit_subschema(*schema.then, instance, "then");
  assembler_.emit_jump(end_label);
  assembler_.bind_label(else_label);
  if (schema.otherwise != nullptr) emit_subschema(*schema.otherwise, instance, "else");
  assembler_.bind_label(end_label);
}

}  // namespace gatelang::lang
