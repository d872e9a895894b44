#pragma once

// The parts of the given data that a guard reads. A binding converts only those from the host's objects.

#include <cstddef>
#include <deque>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "gatelang/guard.hpp"
#include "gatelang/rules.hpp"
#include "values/value.hpp"

namespace gatelang {

/// Returns the keys of the givens that the guard's `prepare` procedure stores.
std::set<std::string_view> find_used_givens(const Guard::Data& guard);

/// The members that a guard reads in one value of the given data. The shape of a recursive type is cyclic.
struct GivenShape {
  struct Field {
    /// Owned by the guard's rules.
    runtime::Value key;
    const GivenShape* shape = nullptr;
  };

  /// The shape that selects every member at every depth.
  static const GivenShape complete;

  /// Returns null if `key` is not a declared field.
  const Field* find_field(std::string_view key) const {
    if (!field_indices.empty()) {
      const auto found = field_indices.find(key);
      return found == field_indices.end() ? nullptr : &fields[found->second];
    }
    for (const Field& field : fields) {
      if (field.key.text() == key) return &field;
    }
    return nullptr;
  }

  /// Returns the shape of an object's member, or null if the guard does not read that member.
  const GivenShape* find_member(std::string_view key) const {
    const Field* field = find_field(key);
    return field != nullptr ? field->shape : other_members;
  }

  /// If an object lacks one of these, the binding must also pass the unread keys, each with the value null, because
  /// the guard reports a key that is a misspelling of an absent field.
  std::vector<Field> fields = {};
  /// Empty if `fields` is short enough for a linear search.
  std::unordered_map<std::string_view, std::size_t> field_indices = {};
  /// The shape of members that are not in `fields`; null if the guard does not read them.
  const GivenShape* other_members = nullptr;
  /// The shape of a list's elements; never null.
  const GivenShape* elements = &complete;
};

/// Owns the shapes of given data. It must not outlive the rules.
class GivenShapeGraph {
 public:
  explicit GivenShapeGraph(const Guard& guard);
  /// Selects what any guard of a tool policy reads, or nothing if there is no policy.
  explicit GivenShapeGraph(const std::optional<Rules>& policy);
  GivenShapeGraph(const GivenShapeGraph&) = delete;
  GivenShapeGraph& operator=(const GivenShapeGraph&) = delete;

  const GivenShape& get_root() const { return shapes_.front(); }
  /// A list of `{"fields": [[key, index], …], "otherMembers": index or null, "elements": index}`, with the root first.
  /// The index -1 is `GivenShape::complete`. Two graphs with the same JSON select the same data.
  const std::string& get_json() const { return json_; }

 private:
  std::deque<GivenShape> shapes_;
  std::string json_;
};

}  // namespace gatelang
