#pragma once

// Groups the values sampled at one path by category. A string that coercion would convert counts as its converted
// value.

#include <array>
#include <string_view>
#include <vector>

#include "json/reader.hpp"
#include "values/value.hpp"

namespace gatelang::tooling {

enum class ValueCategory { object, list, number, boolean, text, blank, null };
inline constexpr ValueCategory all_categories[] = {ValueCategory::object,  ValueCategory::list, ValueCategory::number,
                                                   ValueCategory::boolean, ValueCategory::text, ValueCategory::blank,
                                                   ValueCategory::null};

class ValueGroups {
 public:
  /// A category with fewer than `min_count` values is ignored, unless it is the most frequent one.
  ValueGroups(const std::vector<runtime::Value>& values, std::string_view key, std::size_t min_count,
              runtime::JsonReader& reader, runtime::Arena& arena);

  const std::vector<runtime::Value>& operator[](ValueCategory category) const {
    return groups_[static_cast<std::size_t>(category)];
  }
  /// The number of values in the ignored categories.
  std::size_t ignored_count() const { return ignored_count_; }

 private:
  std::vector<runtime::Value>& get_group(ValueCategory category) { return groups_[static_cast<std::size_t>(category)]; }
  std::size_t get_max_group_size() const;

  std::array<std::vector<runtime::Value>, std::size(all_categories)> groups_;
  std::size_t ignored_count_ = 0;
};

/// The values of one key in the objects sampled at one path.
struct FieldSamples {
  std::string_view key;
  std::vector<runtime::Value> values;
};

/// Returns the fields in order of first occurrence. Keys that differ only in case are merged, unless an object has
/// both.
std::vector<FieldSamples> group_by_key(const std::vector<runtime::Value>& objects);

}  // namespace gatelang::tooling
