#pragma once

// Expands `allOf`, `anyOf` and `oneOf` into disjunctive normal form, which corresponds to a flat union in a rule file.

#include <map>
#include <optional>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "ir/subschema.hpp"

namespace gatelang::lang {

/// A value must satisfy all of the schemas.
using Conjunction = std::vector<const Subschema*>;
/// A value must satisfy at least one of the conjunctions.
using Disjunction = std::vector<Conjunction>;

/// One combination of branches of a schema's unions.
struct Disjunct {
  /// Includes the `allOf` branches, the reference targets and the selected union branches.
  Conjunction parts;
  runtime::KindMask kinds = json_kinds;
  bool requires_integer = false;
  /// The intersection of the `enum` and `const` values, if any part has them.
  std::optional<std::vector<Value>> values = {};
  /// It is a branch of a `oneOf`, so it must not overlap another disjunct.
  bool is_exclusive = false;

  /// Returns the parts that have a keyword specific to a kind in `kind_mask`.
  Conjunction get_parts_constraining(runtime::KindMask kind_mask) const;
};

/// Omits disjuncts that are known to be unsatisfiable. Returns `std::nullopt` if there are too many disjuncts.
std::optional<std::vector<Disjunct>> expand_disjuncts(const Disjunction& choices);

/// Whether each alternative has only `required`. Such a union becomes a rule of one record, and is not expanded.
bool are_required_key_branches(const std::vector<const Subschema*>& alternatives);

/// The object keywords of one disjunct.
class ObjectShape {
 public:
  explicit ObjectShape(const Conjunction& parts);

  const Conjunction& parts() const { return parts_; }
  /// The declared or required keys, in source order.
  const std::vector<std::string_view>& keys() const { return keys_; }
  bool has_key(std::string_view key) const { return required_.contains(key); }
  bool requires_key(std::string_view key) const { return has_key(key) && required_.at(key); }
  /// Whether additional keys are forbidden.
  bool is_closed() const;
  bool is_map() const { return keys_.empty() && !is_closed(); }
  /// Returns every schema that applies to the value of `key`.
  Conjunction get_property_schemas(std::string_view key) const;

 private:
  Conjunction parts_;
  std::vector<std::string_view> keys_;
  std::unordered_map<std::string_view, bool> required_;
  /// Maps a part and a key to the property's schema.
  std::map<std::pair<const Subschema*, std::string_view>, const Subschema*> properties_;
};

/// Returns a required key whose values distinguish all of `objects`.
std::optional<std::string_view> find_tag_key(const std::vector<ObjectShape>& objects);

}  // namespace gatelang::lang
