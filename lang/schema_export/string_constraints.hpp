#pragma once

#include <string>
#include <vector>

#include "ir/type.hpp"

namespace gatelang::lang {

/// A requirement on a string that JSON Schema cannot express.
struct StringRequirement {
  /// The instruction for the model. It is empty for `without`, whose patterns are private.
  std::string description;
  /// The local check, in the syntax of the rules.
  std::string check;
};

/// Describes the `quote from`, `sql over`, `without`, `links in` and `cites` of `type`.
std::vector<StringRequirement> describe_string_constraints(const Type& type);

}  // namespace gatelang::lang
