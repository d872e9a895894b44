#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "salvage/salvage.hpp"
#include "values/value.hpp"

namespace gatelang::runtime {

/// The position of a value in its line.
enum class LineContext : std::uint8_t { in_sentence, after_label, alone };

enum class CandidateClass : std::uint8_t {
  /// Part of the prose, such as the citation `[1]`.
  prose,
  /// JSON that does not have the output's shape. It is checked only if the text has no candidate.
  unrelated,
  candidate,
};

CandidateClass classify_candidate(Value value, LineContext line_context, const ExpectedShape& shape);

/// Returns true if `key`, of any bytes, is in `shape.keys`, ignoring letter case and word separators.
bool is_expected_key(const ExpectedShape& shape, std::string_view key);

/// Returns the values that match `shape` and that `wrapper` contains under a key, at any depth or encoded in a string.
/// An echoed JSON Schema contains none.
std::vector<Value> find_nested_candidates(Value wrapper, const ExpectedShape& shape, JsonReader& reader, Arena& arena,
                                          std::size_t max_depth);

}  // namespace gatelang::runtime
