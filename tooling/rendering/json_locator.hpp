#pragma once

#include <cstddef>
#include <string_view>

namespace gatelang::tooling {

/// A half-open range of byte offsets.
struct TextRange {
  std::size_t begin = 0;
  std::size_t end = 0;
};

/// Returns the range of the value at a finding's `path`. `text` must have arena padding, and valid JSON at `start`.
/// If `path` does not exist, as for a missing field, returns the range of its deepest existing ancestor.
TextRange locate_json_value(std::string_view text, std::size_t start, std::string_view path, std::size_t max_depth);

}  // namespace gatelang::tooling
