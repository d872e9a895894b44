#pragma once

// Heuristics for text that is not valid JSON but may be intended as JSON. They produce no values: they only determine
// which span of the text to exclude.

#include <cstddef>
#include <string_view>

#include "salvage/salvage.hpp"

namespace gatelang::runtime {

/// The text that starts at a bracket that does not open a JSON value.
struct MalformedSpan {
  /// False for prose such as `{name}` or `[a link]`.
  bool is_malformed_json = false;
  bool is_closed = false;
  /// The offset at which the search for an answer continues.
  std::size_t end = 0;
};

/// `error_offset` is the position of the parse error in the value at `start`.
MalformedSpan scan_malformed_span(std::string_view text, std::size_t start, std::size_t error_offset);

/// Returns true if `malformed` looks like an answer with this `shape`, and not like a template: `{"name": <text>}`.
bool resembles_output(std::string_view malformed, const ExpectedShape& shape);

/// Returns true if only white space or closing markup, such as a code fence, follows `error_offset`.
bool is_truncated_at(std::string_view text, std::size_t error_offset);

/// Returns true if the valid value from `start` to `end` is part of a larger one with missing or misplaced brackets.
bool is_part_of_larger_value(std::string_view text, std::size_t start, std::size_t end);

}  // namespace gatelang::runtime
