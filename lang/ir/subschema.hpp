#pragma once

// The IR of a JSON Schema. Every dialect is read into the same graph, with all references resolved.

#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include <span>
#include "ir/type.hpp"

namespace gatelang::lang {

inline constexpr runtime::KindMask json_kinds = runtime::complement_mask(runtime::make_kind_mask(Kind::absent));

/// One schema within a document. Cycles pass only through keywords that descend into the value.
struct Subschema {
  struct Property {
    Value key;
    const Subschema* schema = nullptr;
  };
  struct PatternProperty {
    std::shared_ptr<const runtime::Pattern> pattern;
    const Subschema* schema = nullptr;
  };
  /// The other keys, or the schema, that an object must satisfy if it has `key`.
  struct Dependency {
    std::string_view keyword;
    Value key;
    std::span<const Value> required = {};
    const Subschema* schema = nullptr;
  };
  /// A property that, if present, must have one of a few values. See schema/tags.hpp.
  struct TagProperty {
    Value key = {};
    std::span<const Value> values = {};
    bool is_required = false;
    bool has_default = false;
  };
  /// Either bound may be absent.
  struct Bounds {
    Value min;
    Value max;

    bool empty() const { return min.is(Kind::absent) && max.is(Kind::absent); }
  };

  /// The source JSON, with its annotations and after the rewrites in legacy_forms.cpp: an object, `true` or `false`.
  Value json;
  /// The span of the key whose value this schema is, or the nearest known span.
  Span span;
  /// Its key in `$defs` or `definitions`, if it was reached through a reference.
  std::string_view name = {};

  /// The kinds that `type` allows; 0 for the schema `false`.
  runtime::KindMask kinds = json_kinds;
  /// `type` allows `integer` but not `number`.
  bool requires_integer = false;
  /// An upper bound on the kinds of valid values, from `type`, `enum`, `const` and the in-place subschemas.
  runtime::KindMask possible_kinds = json_kinds;
  /// The distinct values of `enum`, and the value of `const`.
  std::optional<std::span<const Value>> enum_values = {};
  Value constant = {};

  // Numbers
  Bounds inclusive = {};
  Bounds exclusive = {};
  Value multiple_of = {};

  // Strings
  Bounds length = {};
  std::shared_ptr<const runtime::Pattern> pattern = {};
  /// The index of `format` in the table of schema formats, if it is enforced.
  std::optional<std::uint16_t> format = {};
  /// The format is `date-time` or `time`, and the UTC offset is optional.
  bool allows_naive_time = false;

  // Lists
  std::vector<const Subschema*> prefix_items = {};
  /// Applies to the elements after `prefix_items`.
  const Subschema* items = nullptr;
  const Subschema* contains = nullptr;
  /// False in 2019-09, where `unevaluatedItems` ignores `contains`.
  bool contains_evaluates_items = true;
  Bounds contains_count = {};
  Bounds item_count = {};
  bool unique_items = false;
  const Subschema* unevaluated_items = nullptr;

  // Objects
  std::vector<Property> properties = {};
  std::span<const Value> required = {};
  std::vector<PatternProperty> pattern_properties = {};
  const Subschema* additional_properties = nullptr;
  const Subschema* property_names = nullptr;
  std::vector<Dependency> dependencies = {};
  Bounds property_count = {};
  const Subschema* unevaluated_properties = nullptr;
  /// Includes the tags of the in-place subschemas. Empty if the document has no union.
  std::span<const TagProperty> tags = {};
  /// A key that `additional_properties` rejects has the code `unknown_key`.
  bool reports_unknown_key = false;

  // In-place applicators, which apply to the same value
  /// `$ref`, `$dynamicRef` and `allOf`.
  std::vector<const Subschema*> all_of = {};
  std::vector<const Subschema*> any_of = {};
  std::vector<const Subschema*> one_of = {};
  const Subschema* negated = nullptr;
  const Subschema* condition = nullptr;
  const Subschema* then = nullptr;
  const Subschema* otherwise = nullptr;

  /// The number of keywords that have an effect on validation.
  std::uint32_t keyword_count = 0;
  /// The kinds that a kind-specific keyword constrains. For example, `minimum` adds the number kinds.
  runtime::KindMask constrained_kinds = 0;

  bool accepts(Kind kind) const { return (possible_kinds & runtime::make_kind_mask(kind)) != 0; }
  /// Whether this is the schema `false`.
  bool rejects_all() const { return kinds == 0; }
  /// Whether this is the schema `true`, or has only annotations.
  bool accepts_all() const { return keyword_count == 0; }
  /// Returns the subschemas that apply to the same value as this schema.
  std::vector<const Subschema*> get_same_instance_subschemas() const;
  bool has_same_instance_subschemas() const;
  /// Follows schemas that consist of a single reference, and returns the first one that does not.
  const Subschema& resolve_references() const {
    return keyword_count == 1 && all_of.size() == 1 ? all_of[0]->resolve_references() : *this;
  }
  /// Returns null if `properties` lacks `key`.
  const Subschema* find_property(std::string_view key) const;
  /// Returns the span of `keyword`, or `span` if it is not found.
  Span get_keyword_span(std::string_view keyword) const;
};

/// Returns the intersection of `bounds_member` over `schemas`.
Subschema::Bounds intersect_bounds(std::span<const Subschema* const> schemas,
                                   Subschema::Bounds Subschema::* bounds_member);

/// Returns the span of `key` in the source of `fallback`. Returns `fallback` if `key` had escapes, and so was copied.
Span get_key_span(Value key, Span fallback);

}  // namespace gatelang::lang
