#include "schema/translator.hpp"

#include <algorithm>
#include <unordered_set>

#include "formats/schema_formats.hpp"
#include "ir/type_queries.hpp"
#include "schema/declared_keys.hpp"
#include "values/number.hpp"
#include "values/value_index.hpp"

namespace gatelang::lang {
namespace {

using runtime::KindMask;
using runtime::make_kind_mask;
using Subschemas = std::vector<const Subschema*>;

/// Intersections can produce exponentially many types. Above this cost, the remaining types become `any`, which
/// disables their repairs but not their validation.
constexpr std::size_t max_translation_cost = 1'000'000;
constexpr std::size_t cost_per_type = 4;

/// Whether `schema` has a constraint other than `allOf` or a reference.
bool has_direct_keywords(const Subschema& schema) {
  if (schema.all_of.empty()) return !schema.accepts_all();
  return schema.keyword_count > 1;
}

std::optional<runtime::Range> intersect_ranges(const Subschemas& parts, Subschema::Bounds Subschema::* bounds_member) {
  const Subschema::Bounds intersection = intersect_bounds(parts, bounds_member);
  return intersection.empty() ? std::nullopt
                              : std::optional(runtime::Range::from_bounds(intersection.min, intersection.max));
}

/// Returns the values of the first `const` or `enum` in `parts`.
std::optional<std::span<const Value>> find_enum_values(const Subschemas& parts) {
  for (const Subschema* part : parts) {
    if (!part->constant.is(Kind::absent)) return std::span(&part->constant, 1);
    if (part->enum_values) return part->enum_values;
  }
  return {};
}

/// Returns the branches of the first `anyOf` or `oneOf`. Returns null if there is none, or if other keywords determine
/// the value's structure.
const Subschemas* find_union_branches(const Subschemas& parts, KindMask kinds) {
  const auto has_shape = [&](const Subschema* part) {
    const bool is_scalar = (part->kinds & make_kind_mask(Kind::list, Kind::object)) == 0;
    return is_scalar || (!part->properties.empty() && (kinds & make_kind_mask(Kind::object)) != 0) ||
           part->items != nullptr;
  };
  if (find_enum_values(parts) || std::ranges::any_of(parts, has_shape)) return nullptr;
  for (const Subschema* part : parts) {
    if (!part->any_of.empty()) return &part->any_of;
    if (!part->one_of.empty()) return &part->one_of;
  }
  return nullptr;
}

/// Returns the schemas that apply to every key that no part lists in `properties`.
Subschemas collect_additional_property_schemas(const Subschemas& parts) {
  const auto may_evaluate_others = [](const Subschema* part) {
    return !part->pattern_properties.empty() || part->additional_properties != nullptr || !part->any_of.empty() ||
           !part->one_of.empty() || part->condition != nullptr || !part->dependencies.empty();
  };
  const bool has_unevaluated_keys =
      std::ranges::none_of(parts, may_evaluate_others) &&
      std::ranges::count(parts, nullptr, &Subschema::unevaluated_properties) + 1 == std::ssize(parts);
  Subschemas others;
  for (const Subschema* part : parts) {
    if (part->additional_properties != nullptr && part->pattern_properties.empty())
      others.push_back(part->additional_properties);
    if (part->unevaluated_properties != nullptr && has_unevaluated_keys) others.push_back(part->unevaluated_properties);
  }
  return others;
}

}  // namespace

const Type& SchemaTranslator::translate(const Subschema& schema) {
  closes_records_ = is_tool_arguments_ && has_single_key_declarations(schema);
  const Type& translated = translate_schemas({&schema});
  for (; !pending_.empty(); pending_.pop_front()) pending_.front()();
  Type& type = ir_.store(resolve_type(translated));
  type.schema = &schema;
  type.validates = true;
  if (is_tool_arguments_ && (!closes_records_ || has_untranslated_union_ || cost_ > max_translation_cost)) {
    // The schema is checked first, so the second check can assume a valid tag.
    type.schema = &ir_.store(Subschema{.json = schema.json,
                                       .span = schema.span,
                                       .all_of = {&schema, &build_declared_keys_schema(schema, ir_)},
                                       .keyword_count = 2});
  }
  return type;
}

const Type& SchemaTranslator::translate_schemas(const Conjunction& schemas) {
  if (schemas.empty()) return get_primitive_type(TypeKind::any);
  cost_ += cost_per_type;
  Type& type = ir_.store(cost_ > max_translation_cost ? get_primitive_type(TypeKind::any)
                                                      : get_cached_type(flatten_all_of(schemas)));
  type.schema = schemas.front();
  type.span = type.schema->span;
  return type;
}

Type SchemaTranslator::get_cached_type(const Conjunction& parts) {
  constexpr std::size_t max_nesting = 8;
  if (parts.empty()) return get_primitive_type(TypeKind::any);
  const auto [entry, is_new] = cache_.try_emplace(parts);
  CacheEntry& cached = entry->second;
  if (is_new) {
    cached = {&ir_.store<const Type*>(nullptr), parts.front()->name};
    const auto finish = [this, entry = entry] {
      ++nesting_;
      Type& type = ir_.store(translate_conjunction(entry->first));
      --nesting_;
      if (!entry->second.name.empty()) type.name = entry->second.name;
      type.schema = entry->first.front();
      type.span = type.schema->span;
      *entry->second.type = &type;
    };
    nesting_ < max_nesting ? finish() : pending_.push_back(finish);
  }
  // Lists and unions are emitted inline, so a reused nested type becomes a procedure call, which bounds the code size.
  const Type* type = *cached.type;
  if (type != nullptr) cost_ += flatten_union(*type).size() + type->patterns.size();
  if (type != nullptr && (is_new || type->depth < 2)) return *type;
  return {.kind = TypeKind::recursion,
          .name = cached.name.empty() ? "Schema" : cached.name,
          .depth = 1,
          .target = cached.type};
}

SchemaTranslator::Conjunction SchemaTranslator::flatten_all_of(const Conjunction& schemas) {
  Conjunction parts;
  Conjunction pending(schemas.rbegin(), schemas.rend());
  std::unordered_set<const Subschema*> seen;
  while (!pending.empty()) {
    const Subschema* next = pending.back();
    pending.pop_back();
    ++cost_;
    if (!seen.insert(next).second) continue;
    if (has_direct_keywords(*next)) parts.push_back(next);
    pending.insert(pending.end(), next->all_of.rbegin(), next->all_of.rend());
  }
  return parts;
}

Type SchemaTranslator::translate_conjunction(const Conjunction& parts) {
  KindMask kinds = json_kinds;
  KindMask constrained = 0;
  for (const Subschema* part : parts) {
    kinds &= part->possible_kinds;
    constrained |= part->constrained_kinds;
    cost_ += part->properties.size() + part->required.size() + (part->enum_values ? part->enum_values->size() : 0);
  }
  if (const Conjunction* branches = find_union_branches(parts, kinds)) return translate_branches(*branches);
  if (kinds == json_kinds && constrained == 0 && !find_enum_values(parts)) return get_primitive_type(TypeKind::any);

  std::vector<const Type*> options;
  for (const Kind kind : {Kind::object, Kind::list, Kind::string, Kind::integer, Kind::boolean, Kind::null}) {
    if ((kinds & make_kind_mask(kind)) == 0) continue;
    Type& option = ir_.store(kind == Kind::object ? translate_object(parts)
                             : kind == Kind::list ? translate_list(parts)
                                                  : translate_scalar(parts, kind));
    option.span = parts.front()->span;
    options.push_back(&option);
    cost_ += cost_per_type;
  }
  return make_union(options);
}

Type SchemaTranslator::translate_branches(const Conjunction& branches) {
  std::vector<const Type*> options;
  for (const Subschema* branch : branches) {
    if (branch->possible_kinds == 0) continue;
    const Type& option = *options.emplace_back(&translate_schemas({branch}));
    // The size of a pending union is unknown, so inlining it could bypass `max_translation_cost`.
    const bool is_pending = option.is(TypeKind::recursion) && *option.target == nullptr;
    if (is_pending && find_union_branches(flatten_all_of({branch}), branch->possible_kinds) != nullptr) {
      has_untranslated_union_ = true;
      return get_primitive_type(TypeKind::any);
    }
  }
  return make_union(options);
}

Type SchemaTranslator::make_union(const std::vector<const Type*>& options) {
  if (options.size() == 1) return *options.front();
  Type union_type{.kind = TypeKind::union_type};
  std::vector<const Type*> sets;
  std::size_t member_count = 0;
  for (const Type* const& option : options) {
    if (option->is(TypeKind::any)) return get_primitive_type(TypeKind::any);
    for (const Type* alternative :
         option->is(TypeKind::union_type) ? std::span(option->alternatives) : std::span(&option, 1)) {
      // In a larger union, the alternative needs its source schema to distinguish it from other alternatives of its
      // kind.
      if (alternative->schema == nullptr && option->schema != nullptr) {
        Type& annotated = ir_.store(*alternative);
        annotated.schema = option->schema;
        alternative = &annotated;
      }
      cost_ += cost_per_type;
      (alternative->is(TypeKind::set) ? sets : union_type.alternatives).push_back(alternative);
      member_count += alternative->members.size();
      union_type.depth = std::max(union_type.depth, alternative->depth + 1);
    }
  }
  cost_ += member_count;
  if (options.empty() || cost_ > max_translation_cost) return get_primitive_type(TypeKind::any);
  if (sets.size() > 1) {
    runtime::Budget unlimited_budget;
    runtime::ValueIndex distinct(member_count, ir_.arena);
    for (const Type* set : sets) {
      for (const Value member : set->members) distinct.add(member, unlimited_budget);
    }
    sets = {&ir_.store(Type{.kind = TypeKind::set, .span = sets.front()->span, .members = distinct.keys()})};
  }
  union_type.alternatives.insert(union_type.alternatives.begin(), sets.begin(), sets.end());
  return union_type.alternatives.size() == 1 ? *union_type.alternatives.front() : union_type;
}

/// A `kind` of `Kind::integer` selects all numbers.
Type SchemaTranslator::translate_scalar(const Conjunction& parts, Kind kind) {
  if (kind == Kind::null) return get_primitive_type(TypeKind::null);
  if (const auto enum_values = find_enum_values(parts)) {
    std::vector<Value> members;
    std::ranges::copy_if(*enum_values, std::back_inserter(members),
                         [&](Value item) { return kind == Kind::integer ? item.is_number() : item.is(kind); });
    return {.kind = TypeKind::set, .members = ir_.store_array(members)};
  }
  if (kind == Kind::boolean) return get_primitive_type(TypeKind::boolean);
  if (kind == Kind::integer) {
    return {.kind = std::ranges::any_of(parts, &Subschema::requires_integer) ? TypeKind::integer : TypeKind::number,
            .range = intersect_ranges(parts, &Subschema::inclusive)};
  }
  Type text{.kind = TypeKind::string, .size = intersect_ranges(parts, &Subschema::length), .allow_blank = true};
  for (const Subschema* part : parts) {
    const std::string_view format = part->format ? runtime::get_schema_formats()[*part->format].name : "";
    if (format == "date") return get_primitive_type(TypeKind::date);
    if (format == "date-time" && !part->allows_naive_time) text.is_datetime = true;
    if (part->pattern != nullptr) text.patterns.push_back(part->pattern);
  }
  return text;
}

Type SchemaTranslator::make_container(TypeKind kind, const Type& element) {
  return {.kind = kind, .depth = element.depth + 1, .element = &ir_.store(Slot{&element})};
}

Type SchemaTranslator::translate_list(const Conjunction& parts) {
  Conjunction items;
  const Subschema* tuple = nullptr;
  for (const Subschema* part : parts) {
    if (part->prefix_items.empty() && part->items != nullptr) items.push_back(part->items);
    const Value max_items = part->item_count.max;
    const bool ends_with_prefix =
        max_items.is(Kind::integer) && max_items.as_integer() <= std::ssize(part->prefix_items);
    if (!part->prefix_items.empty() && (part->items != nullptr || ends_with_prefix)) tuple = part;
  }
  // The language has no tuples, so the element type is the union of the tuple's element types.
  Conjunction element_schemas = tuple != nullptr && items.empty() ? tuple->prefix_items : Conjunction();
  if (!element_schemas.empty() && tuple->items != nullptr) element_schemas.push_back(tuple->items);
  Type list = make_container(TypeKind::list, element_schemas.empty() ? translate_schemas(items)
                                                                     : ir_.store(translate_branches(element_schemas)));
  list.size = intersect_ranges(parts, &Subschema::item_count);
  return list;
}

Type SchemaTranslator::translate_map(const Conjunction& values, const Subschema* keys) {
  Type map = make_container(TypeKind::map, translate_schemas(values));
  const bool has_enum_keys = keys != nullptr && keys->resolve_references().enum_values;
  map.key = &ir_.store(
      translate_scalar(has_enum_keys ? Conjunction{&keys->resolve_references()} : Conjunction(), Kind::string));
  return map;
}

Type SchemaTranslator::translate_object(const Conjunction& parts) {
  const Conjunction others = collect_additional_property_schemas(parts);
  const auto is_closed_for_tools = [](const Subschema* part) {
    return has_properties_keyword(*part) && !allows_other_keys(*part);
  };
  const bool is_closed = std::ranges::any_of(others, &Subschema::rejects_all) ||
                         (closes_records_ && std::ranges::any_of(parts, is_closed_for_tools));
  if (!is_closed && std::ranges::all_of(parts, [](const Subschema* part) { return part->properties.empty(); })) {
    Type map = translate_map(others, parts.front()->property_names);
    map.size = intersect_ranges(parts, &Subschema::property_count);
    return map;
  }
  Record& record = ir_.store(
      Record{.name = parts.front()->name, .span = parts.front()->span, .fields = {}, .rules = {}, .slots = {}});
  pending_.emplace_back([this, &record, parts, others, is_closed] {
    add_fields(record, parts, is_tool_arguments_ && !is_closed);
    if (!is_closed) record.additional_properties = &ir_.store(translate_map(others, nullptr));
  });
  return {.kind = TypeKind::record, .record = &record};
}

void SchemaTranslator::add_fields(Record& record, const Conjunction& parts, bool includes_branch_keys) {
  std::vector<Conjunction> schemas;
  const auto get_slot = [&](Value key, Span fallback_span) {
    const Value interned = ir_.intern(key.text());
    const auto [slot, is_new] = record.slots.emplace(interned.text(), record.fields.size());
    if (is_new) {
      record.fields.push_back({{}, interned, get_key_span(key, fallback_span), true});
      schemas.emplace_back();
    }
    return slot->second;
  };
  for (const Subschema* part : parts) {
    for (const Subschema::Property& property : part->properties) {
      const std::uint32_t slot = get_slot(property.key, part->span);
      schemas[slot].push_back(property.schema);
    }
  }
  for (const Subschema* part : parts) {
    for (const Value key : part->required) {
      const std::uint32_t slot = get_slot(key, part->span);
      record.fields[slot].optional = false;
    }
  }
  // A key that only a branch declares becomes an untyped optional field, so that variants of the key are coerced to it.
  for (const Subschema* part : includes_branch_keys ? parts : Conjunction()) {
    for (const Subschema* branch : flatten_all_of(part->get_same_instance_subschemas())) {
      cost_ += branch->properties.size();
      if (cost_ > max_translation_cost) break;
      for (const Subschema::Property& property : branch->properties) get_slot(property.key, branch->span);
    }
  }
  for (Field& field : record.fields) {
    field.type = &translate_schemas(schemas[static_cast<std::size_t>(&field - record.fields.data())]);
    field.variable = &ir_.make_variable(field.key.text(), *field.type, field.span);
  }
}

}  // namespace gatelang::lang
