#include "host_types/module_builder.hpp"

#include <algorithm>
#include <cmath>

#include "emit/nested_types.hpp"
#include "host_types/source_text.hpp"
#include "internal/compiled_rules.hpp"
#include "internal/given_shape.hpp"
#include "ir/type_queries.hpp"
#include "values/number.hpp"

namespace gatelang::tooling::host_types {
namespace {

/// The capitalised names that Python reserves, or that the generated code itself uses.
constexpr const char* reserved_type_names[] = {"Any",     "Decimal",   "Exclude", "Extract", "False",
                                               "Literal", "Never",     "None",    "Omit",    "NotRequired",
                                               "True",    "TypedDict", "Iterable"};

bool has_safe_integer_range(const lang::Type& type) {
  const auto is_safe = [](runtime::Value bound) { return bound.is_number() && std::abs(to_double(bound)) < 0x1p53; };
  return type.range && is_safe(type.range->low) && is_safe(type.range->high);
}

bool declares_computed_field(const lang::Type& type) {
  return type.record != nullptr && std::ranges::any_of(type.record->fields, [](const lang::Field& field) {
           return field.computed != nullptr && !field.is_hidden;
         });
}

/// Refined copies of a type have the same identity.
std::vector<const void*> get_type_identity(const lang::Type& type) {
  if (type.is(lang::TypeKind::union_type)) return {type.alternatives.begin(), type.alternatives.end()};
  return {type.element != nullptr ? type.element : lang::TypeUsage::get_identity(type)};
}

std::string get_member_doc(lang::Span span) {
  return span.source != nullptr ? span.source->get_doc_comment(span.begin) : std::string();
}

}  // namespace

Module build_module(const Rules& rules, std::string_view file_name) { return ModuleBuilder(rules, file_name).build(); }

ModuleBuilder::ModuleBuilder(const Rules& rules, std::string_view file_name)
    : rules_(rules),
      unit_(HandleAccess::get_data(rules)->compilation.unit),
      docs_(unit_),
      module_{std::string(file_name)} {
  for (const char* name : reserved_type_names) names_.reserve_name(name);
  for (const lang::Record* record : unit_.records) {
    for (const lang::Field& field : record->fields) {
      variable_fields_.emplace(field.variable, &field);
      if (field.binding != nullptr) variable_fields_.emplace(field.binding, &field);
    }
  }
}

Module ModuleBuilder::build() {
  for (const lang::GuardDeclaration* guard : unit_.guards)
    module_.guards.push_back({guard->name, docs_.get_comment(*guard), reserve_guard_prefix(guard->name), {}});
  for (std::size_t index = 0; index < unit_.guards.size(); ++index) {
    const lang::GuardDeclaration& declaration = *unit_.guards[index];
    HostGuard& guard = module_.guards[index];
    guard.output = convert_type(*declaration.output.type, guard.prefix, Direction::released);
    guard.has_fallback = declaration.on_failure.value != nullptr;
    guard.has_null_fallback =
        guard.has_fallback && declaration.on_failure.value->constant_value.is(runtime::Kind::null);
    add_given_record(guard);
  }
  // Completing a definition may append others.
  for (std::size_t index = 0; index < sources_.size(); ++index) complete_definition(index);
  add_partial_types(module_, names_);
  return std::move(module_);
}

std::string ModuleBuilder::reserve_guard_prefix(std::string_view guard_name) {
  const std::string prefix = guard_prefixes_.reserve_name(to_pascal_case(guard_name));
  for (const char* suffix : {"Output", "Given", "Result", "Guard"}) names_.reserve_name(prefix + suffix);
  return prefix;
}

void ModuleBuilder::add_given_record(HostGuard& guard) {
  const Guard compiled = rules_.guard(guard.name);
  const GivenShapeGraph shapes(compiled);
  Definition record{.name = guard.prefix + "Given"};
  std::set<std::string_view> keys;
  for (const lang::Declaration* declaration : unit_.declarations) {
    const lang::GivenDeclaration* given = declaration->given;
    if (given == nullptr) continue;
    const std::string_view key = given->key.text();
    if (shapes.get_root().find_field(key) == nullptr || !keys.insert(key).second) continue;
    record.fields.push_back({key, convert_type(*given->type, to_pascal_case(key), Direction::given), given->optional,
                             get_member_doc({declaration->span.source, declaration->syntax->begin})});
    guard.requires_given = guard.requires_given || !given->optional;
  }
  if (record.fields.empty()) return;
  guard.given_index = sources_.size();
  sources_.push_back({nullptr, Direction::given});
  module_.definitions.push_back(std::move(record));
}

HostType ModuleBuilder::convert_type(const lang::Type& type, const std::string& name_hint, Direction direction) {
  const lang::Type& resolved = lang::resolve_type(type);
  const auto is_container = [](runtime::Value member) {
    return member.is(runtime::Kind::list) || member.is(runtime::Kind::object);
  };
  if (std::ranges::any_of(resolved.members, is_container)) return {};
  const bool is_composite = resolved.element != nullptr || resolved.is(lang::TypeKind::union_type);
  const bool needs_alias = is_composite && (!resolved.name.empty() || type.is(lang::TypeKind::recursion));
  if (needs_alias || resolved.is(lang::TypeKind::record) || resolved.is(lang::TypeKind::set))
    return declare_definition(resolved, name_hint, direction);
  return convert_structure(resolved, name_hint, direction);
}

HostType ModuleBuilder::convert_structure(const lang::Type& type, const std::string& name_hint, Direction direction) {
  using enum HostType::Kind;
  switch (type.kind) {
    case lang::TypeKind::null: return {null};
    case lang::TypeKind::boolean: return {boolean};
    case lang::TypeKind::integer: return {.kind = integer, .is_bounded = has_safe_integer_range(type)};
    case lang::TypeKind::number: return {.kind = number, .is_bounded = has_safe_integer_range(type)};
    case lang::TypeKind::blank:
    case lang::TypeKind::string:
    case lang::TypeKind::date:
    case lang::TypeKind::formula: return {string};
    case lang::TypeKind::list: return {list, {convert_type(*type.element->type, name_hint + "Item", direction)}};
    case lang::TypeKind::map: {
      const lang::Type& key = lang::resolve_type(*type.key);
      const bool has_closed_keys =
          key.is(lang::TypeKind::set) && lang::get_kind_mask(key) == runtime::make_kind_mask(runtime::Kind::string);
      return {map,
              {has_closed_keys ? convert_type(key, name_hint + "Key", direction) : HostType{string},
               convert_type(*type.element->type, name_hint + "Value", direction)}};
    }
    case lang::TypeKind::union_type: {
      std::vector<HostType> alternatives;
      for (const lang::Type* leaf : lang::flatten_union(type)) {
        // A nested list or map may be the target of a recursive reference, which flattening has resolved.
        const bool may_be_recursive = leaf->element != nullptr && !std::ranges::contains(type.alternatives, leaf);
        alternatives.push_back(may_be_recursive ? declare_definition(*leaf, name_hint, direction)
                                                : convert_type(*leaf, name_hint, direction));
      }
      return make_union(alternatives);
    }
    default: return {};
  }
}

HostType ModuleBuilder::declare_definition(const lang::Type& type, const std::string& name_hint, Direction direction) {
  if (direction == Direction::given && !lang::any_nested_type(type, declares_computed_field))
    direction = Direction::released;
  const auto [entry, is_new] = definition_indices_.try_emplace({get_type_identity(type), direction}, sources_.size());
  if (is_new) {
    const std::string_view declared_name =
        type.record != nullptr && !type.record->name.empty() ? type.record->name : type.name;
    // The limit keeps the names of deeply nested types from growing with the depth.
    constexpr std::size_t max_hint_length = 80;
    const std::string name =
        declared_name.empty() ? name_hint.substr(0, max_hint_length) : to_pascal_case(declared_name);
    Definition definition{.kind = type.is(lang::TypeKind::record) ? Definition::Kind::record
                                  : type.is(lang::TypeKind::set)  ? Definition::Kind::set
                                                                  : Definition::Kind::alias,
                          .name = names_.reserve_name(direction == Direction::given ? name + "Input" : name),
                          .doc = docs_.get_comment(type),
                          .is_declared = !declared_name.empty(),
                          .members = {type.members.begin(), type.members.end()}};
    module_.definitions.push_back(std::move(definition));
    sources_.push_back({&type, direction});
  }
  return {.kind = HostType::Kind::named, .definition_index = entry->second};
}

void ModuleBuilder::complete_definition(std::size_t index) {
  const auto [type, direction] = sources_[index];
  Definition& definition = module_.definitions[index];
  if (definition.kind == Definition::Kind::alias)
    definition.target = convert_structure(*type, definition.name, direction);
  if (type == nullptr || definition.kind != Definition::Kind::record) return;
  definition.is_open = type->record->additional_properties != nullptr;
  for (const lang::Field& field : type->record->fields) {
    const std::string name_hint = definition.name + to_pascal_case(field.key.text());
    if (direction == Direction::given) {
      if (field.computed != nullptr) continue;
      definition.fields.push_back({field.key.text(), convert_type(*field.type, name_hint, direction), field.optional,
                                   get_member_doc(field.span)});
      continue;
    }
    // Inferring each `let` in written order bounds the recursion in a long chain of them.
    const HostType inferred = infer_field_type(field, name_hint);
    if (field.is_hidden) continue;
    const HostType present = remove_alternative(inferred, HostType::Kind::absent);
    definition.fields.push_back({field.key.text(), present, present != inferred, get_member_doc(field.span)});
  }
}

}  // namespace gatelang::tooling::host_types
