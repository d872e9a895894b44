#pragma once

// Tags: the properties whose values distinguish the branches of an `anyOf` or a `oneOf`.

#include <optional>
#include <span>
#include <vector>

#include "ir/context.hpp"
#include "ir/subschema.hpp"

namespace gatelang::lang {

struct UnionTag {
  Value key;
  /// One entry per branch; null if the branch does not restrict the key.
  std::vector<const Subschema::TagProperty*> properties;
  /// Every branch that accepts objects restricts the key, and no two branches share a value.
  bool is_exclusive = false;
  /// The tag is exclusive, and every branch that accepts objects requires it.
  bool is_required = false;
};

std::span<const Value> copy_distinct_values(std::span<const Value> values, runtime::Arena& arena);
/// Computes `schema.tags`. The schemas that it applies in place must have theirs already.
std::span<const Subschema::TagProperty> collect_tag_properties(const Subschema& schema, IrContext& ir);
/// Returns the tag that distinguishes the most branches, or `std::nullopt` if none distinguishes two.
/// `preferred_key` wins among tags that distinguish equally many.
std::optional<UnionTag> find_union_tag(const std::vector<const Subschema*>& branches, Value preferred_key = {});

}  // namespace gatelang::lang
