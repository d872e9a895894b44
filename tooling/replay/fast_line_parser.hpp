#pragma once

#include <cstddef>
#include <string_view>

#include "json/reader.hpp"

namespace gatelang::tooling {

/// Fast path for `reader.read(line, arena, max_depth)`. Returns the same value if `line` is a compact object with at
/// most 16 members whose strings use only the common escapes. Returns absent otherwise; the caller then uses the
/// reader.
///
/// A logged answer is JSON inside a JSON string, with an escape every few bytes, and the general reader is slow on
/// those.
runtime::Value try_parse_line(std::string_view line, runtime::JsonReader& reader, runtime::Arena& arena,
                              std::size_t max_depth);

}  // namespace gatelang::tooling
