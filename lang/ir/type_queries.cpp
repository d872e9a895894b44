#include "ir/type_queries.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_set>

#include "json/value_formatting.hpp"
#include "values/value_index.hpp"

namespace gatelang::lang {
namespace {

namespace accepts = runtime::accepts;
using runtime::make_kind_mask;

runtime::ParameterTypeMask get_scalar_parameter_mask(const Type& type) {
  const runtime::KindMask kinds = get_kind_mask(type);
  if (resolve_type(type).is(TypeKind::date)) return accepts::date;
  return static_cast<runtime::ParameterTypeMask>(((kinds & make_kind_mask(Kind::boolean)) != 0 ? accepts::boolean : 0) |
                                                 ((kinds & runtime::number_kinds) != 0 ? accepts::number : 0) |
                                                 ((kinds & make_kind_mask(Kind::string)) != 0 ? accepts::text : 0));
}

runtime::ParameterTypeMask get_list_parameter_mask(const Type& element) {
  runtime::ParameterTypeMask mask = accepts::list;
  for (const Type* leaf : flatten_union(element)) {
    const runtime::ParameterTypeMask scalar = get_scalar_parameter_mask(*leaf);
    if ((scalar & accepts::number) != 0) mask |= accepts::numbers;
    if ((scalar & accepts::text) != 0) mask |= accepts::texts;
    if ((scalar & accepts::date) != 0 || leaf->is_dynamic()) mask |= accepts::dates;
  }
  return mask;
}

/// Returns the values of the field `key` in all records of `type`, or `std::nullopt` unless it is a required field of a
/// set type in each.
std::optional<std::vector<Value>> collect_tag_values(const Type& type, std::string_view key) {
  std::vector<Value> values;
  for (const Type* leaf : flatten_union(type)) {
    if ((get_kind_mask(*leaf) & make_kind_mask(Kind::object)) == 0) continue;
    const Field* field = leaf->is(TypeKind::record) ? leaf->record->find_field(key) : nullptr;
    if (field == nullptr || field->optional || field->computed != nullptr || !field->type->is(TypeKind::set)) return {};
    values.insert(values.end(), field->type->members.begin(), field->type->members.end());
  }
  return values;
}

bool are_distinct(const std::vector<std::vector<Value>>& groups) {
  std::size_t count = 0;
  for (const auto& group : groups) count += group.size();
  runtime::Arena arena;
  runtime::Budget unlimited_budget;
  runtime::ValueIndex seen(count, arena);
  for (const auto& group : groups) {
    for (const Value value : group) seen.add(value, unlimited_budget);
  }
  return seen.keys().size() == count;
}

}  // namespace

const Type& resolve_type(const Type& type) {
  if (type.is(TypeKind::recursion))
    return *type.target == nullptr ? get_primitive_type(TypeKind::any) : resolve_type(**type.target);
  return type.is(TypeKind::ref) ? resolve_type(*type.table->key_type) : type;
}

const Type& strip_nullable(const Type& type) {
  const Type& resolved = resolve_type(type);
  if (!resolved.is(TypeKind::union_type) || resolved.alternatives.size() != 2) return resolved;
  if (resolved.alternatives[0]->is(TypeKind::null)) return strip_nullable(*resolved.alternatives[1]);
  return resolved.alternatives[1]->is(TypeKind::null) ? strip_nullable(*resolved.alternatives[0]) : resolved;
}

std::vector<const Type*> flatten_union(const Type& type) {
  std::vector<const Type*> leaves;
  std::vector<const Type*> pending{&type};
  std::unordered_set<const Type*> visited;
  while (!pending.empty()) {
    const Type& next = resolve_type(*pending.back());
    pending.pop_back();
    if (!next.is(TypeKind::union_type)) {
      leaves.push_back(&next);
    } else if (visited.insert(&next).second) {
      pending.insert(pending.end(), next.alternatives.rbegin(), next.alternatives.rend());
    }
  }
  return leaves;
}

runtime::KindMask get_kind_mask(const Type& type) {
  const Type& resolved = resolve_type(type);
  runtime::KindMask kinds = 0;
  switch (resolved.kind) {
    case TypeKind::null: return make_kind_mask(Kind::null);
    case TypeKind::boolean: return make_kind_mask(Kind::boolean);
    case TypeKind::integer:
    case TypeKind::number: return runtime::number_kinds;
    case TypeKind::blank:
    case TypeKind::string:
    case TypeKind::date:
    case TypeKind::formula: return make_kind_mask(Kind::string);
    case TypeKind::list: return make_kind_mask(Kind::list);
    case TypeKind::map:
    case TypeKind::record: return make_kind_mask(Kind::object);
    case TypeKind::set:
      for (const Value member : resolved.members)
        kinds |= member.is_number() ? runtime::number_kinds : make_kind_mask(member.kind());
      return kinds;
    case TypeKind::union_type:
      for (const Type* leaf : flatten_union(resolved)) kinds |= get_kind_mask(*leaf);
      return kinds;
    default:
      return runtime::number_kinds | make_kind_mask(Kind::null, Kind::boolean, Kind::string, Kind::list, Kind::object);
  }
}

runtime::ParameterTypeMask get_parameter_mask(const Type& type) {
  const Type& resolved = resolve_type(type);
  runtime::ParameterTypeMask mask = 0;
  switch (resolved.kind) {
    case TypeKind::integer:
    case TypeKind::number: return accepts::number;
    case TypeKind::unknown:
    case TypeKind::any: return accepts::any;
    case TypeKind::null: return accepts::null_or_absent;
    case TypeKind::list: return get_list_parameter_mask(*resolved.element->type);
    case TypeKind::map:
    case TypeKind::record: return accepts::object;
    case TypeKind::union_type:
      for (const Type* leaf : flatten_union(resolved)) mask |= get_parameter_mask(*leaf);
      return mask;
    default: return get_scalar_parameter_mask(resolved);
  }
}

std::string describe_alternatives(const Type& union_type, std::string (*describe_alternative)(const Type&)) {
  std::vector<std::string> descriptions;
  std::string out;
  for (const Type* alternative : union_type.alternatives) {
    std::string description = describe_alternative(*alternative);
    if (std::ranges::contains(descriptions, description)) continue;
    out += (out.empty() ? "" : " or ") + descriptions.emplace_back(std::move(description));
  }
  return out;
}

std::string describe_type(const Type& type) {
  if (!type.name.empty()) return std::string(type.name);
  switch (type.kind) {
    case TypeKind::list: {
      const std::string element = describe_type(*type.element->type);
      if (type.element->type->is(TypeKind::unknown)) return "a list";
      const std::size_t article = element.starts_with("a ") ? 2 : element.starts_with("an ") ? 3 : 0;
      return "a list of " + element.substr(article);
    }
    case TypeKind::map: return "a map";
    case TypeKind::record: return "a record";
    case TypeKind::union_type: return describe_alternatives(type, describe_type);
    default: return describe_shape(type);
  }
}

std::string describe_shape(const Type& type) {
  switch (type.kind) {
    case TypeKind::null: return "null";
    case TypeKind::blank: return "a blank string";
    case TypeKind::boolean: return "a bool";
    case TypeKind::integer: return "an int";
    case TypeKind::number: return "a number";
    case TypeKind::string: return "a string";
    case TypeKind::date: return "a date (YYYY-MM-DD)";
    case TypeKind::set: return runtime::format_alternatives(type.members);
    case TypeKind::list: return "a list";
    case TypeKind::map:
    case TypeKind::record: return "an object";
    case TypeKind::union_type: return describe_alternatives(type, describe_shape);
    case TypeKind::ref: return fmt::format("an id from {}", type.table->spec.source);
    case TypeKind::formula: return "a formula";
    case TypeKind::recursion: return describe_alternatives({.alternatives = flatten_union(type)}, describe_shape);
    default: return "a value";
  }
}

std::string describe_expected(const Type& type) {
  if (type.is(TypeKind::union_type)) return describe_alternatives(type, describe_expected);
  const bool is_format = type.is(TypeKind::string) && !type.conditions.empty() && !type.name.empty();
  return is_format ? fmt::format("a valid {}", type.name) : describe_shape(type);
}

bool is_unconstrained_string(const Type* type) {
  return type->is(TypeKind::string) && type->patterns.empty() && type->constraints.empty() &&
         type->conditions.empty() && !type->size && !type->validates;
}

std::optional<Discriminator> find_discriminator(const std::vector<const Type*>& alternatives) {
  const std::vector<const Type*> leaves = flatten_union(*alternatives.front());
  const auto first = std::ranges::find(leaves, TypeKind::record, &Type::kind);
  if (first == leaves.end()) return {};
  for (const Field& field : (*first)->record->fields) {
    Discriminator discriminator{field.key, {}};
    for (const Type* alternative : alternatives) {
      auto values = collect_tag_values(*alternative, field.key.text());
      if (!values) break;
      discriminator.values.push_back(std::move(*values));
    }
    if (discriminator.values.size() == alternatives.size() && are_distinct(discriminator.values)) return discriminator;
  }
  return {};
}

std::vector<const Type*> filter_alternatives(const Type& union_type, runtime::KindMask kinds) {
  std::vector<const Type*> found;
  std::ranges::copy_if(union_type.alternatives, std::back_inserter(found),
                       [&](const Type* alternative) { return (get_kind_mask(*alternative) & kinds) != 0; });
  return found;
}

}  // namespace gatelang::lang
