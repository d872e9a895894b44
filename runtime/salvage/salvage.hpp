#pragma once

#include <cstddef>
#include <expected>
#include <span>
#include <string>
#include <string_view>

#include "json/reader.hpp"
#include "memory/arena.hpp"
#include "results/failure_code.hpp"
#include "values/value.hpp"

namespace gatelang::runtime {

/// The top-level shape of a guard's output, which distinguishes the answer from other JSON in the same text.
struct ExpectedShape {
  /// The allowed kinds of the output.
  KindMask kinds = 0;
  /// The allowed kinds of the elements, if the output is a list.
  KindMask element_kinds = 0;
  /// The keys of the output record, or of a list's records. Empty if every key is allowed.
  std::span<const Value> keys;
  /// The output is a record with no required key, so `{}` is an answer.
  bool accepts_empty_object = false;
};

struct SalvagedJson {
  Value value;
  /// The offset of the value in the text, or 0 if only white space surrounds it.
  std::size_t offset = 0;
  /// The text that was removed around the value, which may be any bytes. Both are empty if it was only white space.
  std::string_view before = {};
  std::string_view after = {};
  /// The parts of `before` and `after` that are not reasoning, markup or JSON.
  std::span<const std::string_view> prose = {};
};

struct SalvageError {
  /// Its gate is `parse`.
  FailureCode code;
  /// The cause and its position. It is valid as long as the arena.
  std::string_view message;
  /// The offset of the error in the text.
  std::size_t offset = 0;
};

/// Extracts the single complete JSON value from a model's `text`, which must be in `arena`. It never corrects or
/// completes JSON. Throws LimitExceeded with `LimitKind::depth` for a value nested deeper than `max_depth`.
std::expected<SalvagedJson, SalvageError> salvage_json(std::string_view text, const ExpectedShape& shape,
                                                       JsonReader& reader, Arena& arena, std::size_t max_depth);

FailureCode to_failure_code(JsonErrorKind kind);
/// Returns the message for an answer that is nested deeper than `max_depth`.
std::string format_depth_message(std::size_t max_depth);

}  // namespace gatelang::runtime
