#pragma once

#include <string>
#include <vector>

#include "memory/arena.hpp"
#include "values/value.hpp"

namespace gatelang::tooling {

/// Unformatted rule source.
struct InferredTypes {
  /// The `set` and `type` declarations, each before its first use.
  std::string declarations;
  std::string output;
  /// The number of rare cases that the types accept although they may be model errors.
  std::size_t rare_kind_count = 0;
};

/// Returns the narrowest types that accept `values`, ignoring cases that make up less than `rare_percent` of their
/// path.
InferredTypes infer_types(const std::vector<runtime::Value>& values, std::size_t rare_percent, runtime::Arena& arena);

}  // namespace gatelang::tooling
