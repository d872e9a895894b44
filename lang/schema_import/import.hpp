#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "ir/subschema.hpp"

namespace gatelang::lang {

struct ImportResult {
  /// A constraint of the schema that the generated rules do not enforce.
  struct UnsupportedConstraint {
    /// The path of the affected value in the answer.
    std::string path;
    std::string description;
  };

  std::string rules;
  /// Each entry also appears as a comment in `rules`.
  std::vector<UnsupportedConstraint> unsupported;
};

/// Generates a rule file with one guard, named after `name`. It accepts the same values as `root`, except for the
/// constraints in `ImportResult::unsupported`.
ImportResult import_schema(const Subschema& root, std::string_view name);

}  // namespace gatelang::lang
