#include "ir/subschema.hpp"

#include <algorithm>
#include "values/number.hpp"

namespace gatelang::lang {

std::vector<const Subschema*> Subschema::get_same_instance_subschemas() const {
  std::vector<const Subschema*> subschemas = all_of;
  subschemas.insert(subschemas.end(), any_of.begin(), any_of.end());
  subschemas.insert(subschemas.end(), one_of.begin(), one_of.end());
  for (const Subschema* subschema : {negated, condition, then, otherwise}) {
    if (subschema != nullptr) subschemas.push_back(subschema);
  }
  for (const Dependency& dependency : dependencies) {
    if (dependency.schema != nullptr) subschemas.push_back(dependency.schema);
  }
  return subschemas;
}

bool Subschema::has_same_instance_subschemas() const {
  return !all_of.empty() || !any_of.empty() || !one_of.empty() || negated != nullptr || condition != nullptr ||
         !dependencies.empty();
}

const Subschema* Subschema::find_property(std::string_view key) const {
  const auto found = std::ranges::find(properties, key, [](const Property& property) { return property.key.text(); });
  return found == properties.end() ? nullptr : found->schema;
}

Span Subschema::get_keyword_span(std::string_view keyword) const {
  if (!json.is(Kind::object)) return span;
  // This runs once per reference to the schema, so the search is bounded.
  constexpr std::size_t max_searched_members = 64;
  for (const runtime::Member& member : json.members().first(std::min<std::size_t>(json.size(), max_searched_members))) {
    if (member.key.text() == keyword) return get_key_span(member.key, span);
  }
  return span;
}

Subschema::Bounds intersect_bounds(std::span<const Subschema* const> schemas,
                                   Subschema::Bounds Subschema::* bounds_member) {
  Subschema::Bounds result;
  for (const Subschema* schema : schemas) {
    const auto [min, max] = schema->*bounds_member;
    if (min.is_number() && (!result.min.is_number() || runtime::compare_numbers(min, result.min) > 0)) result.min = min;
    if (max.is_number() && (!result.max.is_number() || runtime::compare_numbers(max, result.max) < 0)) result.max = max;
  }
  return result;
}

Span get_key_span(Value key, Span fallback) {
  const std::string_view document = fallback.source->text();
  const std::size_t offset =
      reinterpret_cast<std::uintptr_t>(key.text().data()) - reinterpret_cast<std::uintptr_t>(document.data());
  if (offset >= document.size()) return fallback;
  return {fallback.source, static_cast<std::uint32_t>(offset), static_cast<std::uint32_t>(offset + key.size())};
}

}  // namespace gatelang::lang
