#include "schema_import/normal_form.hpp"

#include <algorithm>

#include "text/utf8.hpp"
#include "values/number.hpp"
#include "values/value_index.hpp"

namespace gatelang::lang {
namespace {

using runtime::make_kind_mask;

constexpr std::size_t max_disjuncts = 1000;

struct PartialDisjunct {
  Disjunct disjunct;
  Conjunction pending_parts;
  std::vector<const std::vector<const Subschema*>*> pending_unions = {};
};

bool is_between(Value number, const Subschema::Bounds& bounds, int margin) {
  return (!bounds.min.is_number() || runtime::compare_numbers(number, bounds.min) >= margin) &&
         (!bounds.max.is_number() || runtime::compare_numbers(bounds.max, number) >= margin);
}

/// Whether `member`, a value of an `enum`, satisfies the type, string and number keywords of `part`.
bool satisfies_scalar_keywords(Value member, const Subschema& part) {
  if (!member.is_any(part.kinds)) return false;
  runtime::Budget unlimited_budget;
  if (member.is(Kind::string)) {
    const auto length = static_cast<std::int64_t>(runtime::count_code_points(member.text()));
    return is_between(Value::integer(length), part.length, 0) &&
           (part.pattern == nullptr || part.pattern->test(member.text(), unlimited_budget));
  }
  if (!member.is_number()) return true;
  runtime::Arena arena;
  runtime::ArithmeticContext arithmetic{arena, unlimited_budget};
  const Value remainder =
      part.multiple_of.is_number() ? runtime::remainder(member, part.multiple_of, arithmetic) : Value();
  return (!part.requires_integer || runtime::is_integral(member)) && is_between(member, part.inclusive, 0) &&
         is_between(member, part.exclusive, 1) && (!remainder.is_number() || runtime::get_sign(remainder) == 0);
}

void intersect_values(std::optional<std::vector<Value>>& values, std::span<const Value> allowed) {
  if (!values) values.emplace(allowed.begin(), allowed.end());
  runtime::Arena arena;
  runtime::Budget unlimited_budget;
  runtime::ValueIndex index(allowed.size(), arena);
  for (const Value value : allowed) index.add(value, unlimited_budget);
  std::erase_if(*values, [&](Value value) { return index.find(value, unlimited_budget) == runtime::ValueIndex::npos; });
}

void read_parts(PartialDisjunct& partial) {
  Disjunct& disjunct = partial.disjunct;
  while (!partial.pending_parts.empty()) {
    const Subschema& part = *partial.pending_parts.back();
    partial.pending_parts.pop_back();
    if (std::ranges::count(disjunct.parts, &part) > 0) continue;
    disjunct.parts.push_back(&part);
    disjunct.kinds &= part.kinds;
    disjunct.requires_integer = disjunct.requires_integer || part.requires_integer;
    if (part.enum_values) intersect_values(disjunct.values, *part.enum_values);
    if (!part.constant.is(Kind::absent)) intersect_values(disjunct.values, {&part.constant, 1});
    partial.pending_parts.insert(partial.pending_parts.end(), part.all_of.rbegin(), part.all_of.rend());
    for (const auto* alternatives : {&part.any_of, &part.one_of}) {
      if (!alternatives->empty() && !are_required_key_branches(*alternatives))
        partial.pending_unions.push_back(alternatives);
    }
    disjunct.is_exclusive =
        disjunct.is_exclusive || (part.one_of.size() > 1 && !are_required_key_branches(part.one_of));
  }
}

bool prune_to_satisfiable(Disjunct& disjunct) {
  if (!disjunct.values) return disjunct.kinds != 0;
  for (const Subschema* part : disjunct.parts)
    std::erase_if(*disjunct.values, [&](Value value) { return !satisfies_scalar_keywords(value, *part); });
  return !disjunct.values->empty();
}

bool is_discriminating_key(std::string_view key, const std::vector<ObjectShape>& objects) {
  std::vector<Value> values;
  for (const ObjectShape& object : objects) {
    const auto disjuncts =
        object.requires_key(key) ? expand_disjuncts({object.get_property_schemas(key)}) : std::nullopt;
    if (!disjuncts || disjuncts->size() != 1 || !disjuncts->front().values) return false;
    values.insert(values.end(), disjuncts->front().values->begin(), disjuncts->front().values->end());
  }
  runtime::Arena arena;
  runtime::Budget unlimited_budget;
  runtime::ValueIndex seen(values.size(), arena);
  return std::ranges::all_of(values, [&](Value value) {
    return value.is_any(runtime::number_kinds | make_kind_mask(Kind::string, Kind::boolean)) &&
           seen.add(value, unlimited_budget) == runtime::ValueIndex::npos;
  });
}

}  // namespace

Conjunction Disjunct::get_parts_constraining(runtime::KindMask kind_mask) const {
  Conjunction found;
  std::ranges::copy_if(parts, std::back_inserter(found), [&](const Subschema* part) {
    const bool has_key_rule = are_required_key_branches(part->any_of) || are_required_key_branches(part->one_of);
    return ((part->constrained_kinds | (has_key_rule ? make_kind_mask(Kind::object) : 0)) & kind_mask) != 0;
  });
  return found;
}

std::optional<std::vector<Disjunct>> expand_disjuncts(const Disjunction& choices) {
  std::vector<PartialDisjunct> pending;
  for (auto choice = choices.rbegin(); choice != choices.rend(); ++choice)
    pending.push_back({{}, {choice->rbegin(), choice->rend()}});
  std::vector<Disjunct> disjuncts;
  for (std::size_t expanded_count = pending.size(); !pending.empty();) {
    PartialDisjunct partial = std::move(pending.back());
    pending.pop_back();
    read_parts(partial);
    if (!prune_to_satisfiable(partial.disjunct)) continue;
    if (partial.pending_unions.empty()) {
      disjuncts.push_back(std::move(partial.disjunct));
      continue;
    }
    const std::vector<const Subschema*>& alternatives = *partial.pending_unions.back();
    partial.pending_unions.pop_back();
    expanded_count += alternatives.size();
    if (expanded_count > max_disjuncts) return {};
    for (auto choice = alternatives.rbegin(); choice != alternatives.rend(); ++choice) {
      pending.emplace_back(partial).pending_parts = {*choice};
    }
  }
  return disjuncts;
}

bool are_required_key_branches(const std::vector<const Subschema*>& alternatives) {
  const auto only_requires = [](const Subschema* branch) {
    return branch->keyword_count == 1 && !branch->required.empty();
  };
  return !alternatives.empty() && std::ranges::all_of(alternatives, only_requires);
}

ObjectShape::ObjectShape(const Conjunction& parts) : parts_(parts) {
  const auto declare = [&](Value key) -> bool& {
    const auto [entry, is_new] = required_.try_emplace(key.text(), false);
    if (is_new) keys_.push_back(key.text());
    return entry->second;
  };
  for (const Subschema* part : parts) {
    for (const Subschema::Property& property : part->properties) {
      declare(property.key);
      properties_[{part, property.key.text()}] = property.schema;
    }
  }
  for (const Subschema* part : parts) {
    for (const Value key : part->required) declare(key) = true;
    for (const auto* alternatives : {&part->any_of, &part->one_of}) {
      if (!are_required_key_branches(*alternatives)) continue;
      for (const Subschema* alternative : *alternatives) std::ranges::for_each(alternative->required, declare);
    }
    for (const Subschema::Dependency& dependency : part->dependencies) {
      if (!dependency.required.empty()) declare(dependency.key);
      std::ranges::for_each(dependency.required, declare);
    }
  }
}

bool ObjectShape::is_closed() const {
  return std::ranges::any_of(parts_, [](const Subschema* part) {
    const Subschema* others = part->additional_properties;
    return others != nullptr && others->rejects_all() && part->pattern_properties.empty();
  });
}

Conjunction ObjectShape::get_property_schemas(std::string_view key) const {
  Conjunction schemas;
  runtime::Budget unlimited_budget;
  for (const Subschema* part : parts_) {
    const std::size_t previous_size = schemas.size();
    if (const auto declared = properties_.find({part, key}); declared != properties_.end())
      schemas.push_back(declared->second);
    for (const Subschema::PatternProperty& matched : part->pattern_properties) {
      if (matched.pattern->test(key, unlimited_budget)) schemas.push_back(matched.schema);
    }
    if (schemas.size() == previous_size && part->additional_properties != nullptr) {
      schemas.push_back(part->additional_properties);
    }
  }
  return schemas;
}

std::optional<std::string_view> find_tag_key(const std::vector<ObjectShape>& objects) {
  for (const std::string_view key : objects.front().keys()) {
    if (is_discriminating_key(key, objects)) return key;
  }
  return {};
}

}  // namespace gatelang::lang
