#include "schema/tags.hpp"

#include <algorithm>
#include <map>
#include <tuple>

#include "values/value_index.hpp"

namespace gatelang::lang {
namespace {

using TagProperty = Subschema::TagProperty;

/// Tags are examined once per reference to a schema, so only those with the fewest values are retained.
constexpr std::size_t max_tag_count = 16;
constexpr std::size_t max_tag_value_count = 256;
constexpr std::size_t max_searched_required_keys = 256;

const TagProperty* find_tag_property(const Subschema& schema, Value key) {
  const auto found = std::ranges::find(schema.tags, key.text(), [](const TagProperty& tag) { return tag.key.text(); });
  return found == schema.tags.end() ? nullptr : &*found;
}

/// Returns the values of the `const` or `enum` that the schema has or refers to.
std::span<const Value> get_allowed_values(const Subschema& schema) {
  if (!schema.constant.is(Kind::absent)) return {&schema.constant, 1};
  if (schema.enum_values) return *schema.enum_values;
  return schema.all_of.empty() ? std::span<const Value>() : get_allowed_values(*schema.all_of.front());
}

bool has_default_value(const Subschema& schema) {
  const auto has_keyword = [](const Subschema& part) {
    return part.json.is(Kind::object) && !part.json.find("default").is(Kind::absent);
  };
  return has_keyword(schema) || has_keyword(schema.resolve_references());
}

bool requires_key(const Subschema& schema, Value key) {
  return std::ranges::any_of(schema.required.first(std::min(schema.required.size(), max_searched_required_keys)),
                             [&](Value required) { return required.text() == key.text(); });
}

/// Appends the properties that every object branch restricts, each with the values of all of the branches.
void append_common_tags(std::vector<const Subschema*> branches, std::vector<TagProperty>& tags, IrContext& ir) {
  std::erase_if(branches, [](const Subschema* branch) { return !branch->accepts(Kind::object); });
  if (branches.empty()) return;
  for (const TagProperty& candidate : branches.front()->tags) {
    TagProperty merged{.key = candidate.key, .is_required = true};
    std::vector<Value> values;
    const bool is_common = std::ranges::all_of(branches, [&](const Subschema* branch) {
      const TagProperty* tag = find_tag_property(*branch, candidate.key);
      if (tag == nullptr) return false;
      values.insert(values.end(), tag->values.begin(), tag->values.end());
      merged.is_required = merged.is_required && tag->is_required;
      return values.size() <= max_tag_value_count;
    });
    if (!is_common) continue;
    merged.values = copy_distinct_values(values, ir.arena);
    tags.push_back(merged);
  }
}

/// Counts the branches that share no value with an earlier branch.
std::size_t count_distinct_branches(const UnionTag& tag) {
  std::size_t value_count = 0;
  for (const TagProperty* property : tag.properties) value_count += property != nullptr ? property->values.size() : 0;
  runtime::Arena arena;
  runtime::Budget unlimited_budget;
  runtime::ValueIndex seen(value_count, arena);
  std::size_t branch_count = 0;
  for (const TagProperty* property : tag.properties) {
    if (property == nullptr) continue;
    const std::size_t previous_size = seen.keys().size();
    for (const Value value : property->values) seen.add(value, unlimited_budget);
    if (seen.keys().size() == previous_size + property->values.size()) ++branch_count;
  }
  return branch_count;
}

}  // namespace

std::span<const Value> copy_distinct_values(std::span<const Value> values, runtime::Arena& arena) {
  runtime::Budget unlimited_budget;
  runtime::ValueIndex distinct(values.size(), arena);
  for (const Value value : values) distinct.add(value, unlimited_budget);
  return distinct.keys();
}

std::span<const TagProperty> collect_tag_properties(const Subschema& schema, IrContext& ir) {
  if (schema.keyword_count == 1 && schema.all_of.size() == 1) return schema.all_of.front()->tags;
  std::vector<TagProperty> candidates;
  for (const auto& [key, property] : schema.properties) {
    const std::span<const Value> values = get_allowed_values(*property);
    if (!values.empty())
      candidates.push_back({.key = key, .values = values, .has_default = has_default_value(*property)});
  }
  for (const Subschema* part : schema.all_of) candidates.insert(candidates.end(), part->tags.begin(), part->tags.end());
  append_common_tags(schema.any_of, candidates, ir);
  append_common_tags(schema.one_of, candidates, ir);
  std::ranges::stable_sort(candidates, {}, [](const TagProperty& tag) { return tag.values.size(); });

  std::vector<TagProperty> tags;
  std::size_t value_count = 0;
  for (TagProperty& candidate : candidates) {
    const auto has_same_key = [&](const TagProperty& tag) { return tag.key.text() == candidate.key.text(); };
    if (std::ranges::any_of(tags, has_same_key)) continue;
    value_count += candidate.values.size();
    if (tags.size() == max_tag_count || value_count > max_tag_value_count) break;
    const auto part_requires_key = [&](const Subschema* part) {
      return requires_key(part->resolve_references(), candidate.key);
    };
    candidate.is_required = candidate.is_required || requires_key(schema, candidate.key) ||
                            std::ranges::any_of(schema.all_of, part_requires_key);
    tags.push_back(candidate);
  }
  return ir.store_array(tags);
}

std::optional<UnionTag> find_union_tag(const std::vector<const Subschema*>& branches, Value preferred_key) {
  std::map<std::string_view, std::size_t> occurrences;
  std::vector<Value> keys;
  std::size_t object_count = 0;
  for (const Subschema* branch : branches) {
    if (!branch->accepts(Kind::object)) continue;
    ++object_count;
    for (const TagProperty& tag : branch->tags) {
      if (++occurrences[tag.key.text()] == 2 && keys.size() < max_tag_count) keys.push_back(tag.key);
    }
  }
  std::optional<UnionTag> best;
  std::tuple best_score{std::size_t{1}, true, true};
  for (const Value key : keys) {
    UnionTag tag{key, {}};
    for (const Subschema* branch : branches) {
      tag.properties.push_back(branch->accepts(Kind::object) ? find_tag_property(*branch, key) : nullptr);
    }
    const std::size_t distinct_count = count_distinct_branches(tag);
    tag.is_exclusive = distinct_count == object_count;
    tag.is_required = tag.is_exclusive && std::ranges::all_of(tag.properties, [](const TagProperty* property) {
                        return property == nullptr || property->is_required;
                      });
    const bool is_preferred = preferred_key.is(Kind::string) && preferred_key.text() == key.text();
    if (const std::tuple score{distinct_count, is_preferred, tag.is_required}; score > best_score) {
      best_score = score;
      best = std::move(tag);
    }
  }
  return best;
}

}  // namespace gatelang::lang
