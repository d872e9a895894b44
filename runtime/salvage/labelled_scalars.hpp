#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

#include "json/reader.hpp"
#include "memory/arena.hpp"
#include "values/value.hpp"

namespace gatelang::runtime {

/// Returns the string, number or literal that a label in prose states as the answer, as in `Answer: 4`. `label_end` is
/// the offset past the colon, or past `answer is`. `follows_answer` is true if a candidate precedes the label.
/// `text` must be in `arena`.
std::optional<Value> read_labelled_scalar(std::string_view text, std::size_t label_end, bool follows_answer,
                                          JsonReader& reader, Arena& arena);

}  // namespace gatelang::runtime
