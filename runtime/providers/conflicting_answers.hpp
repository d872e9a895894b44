#pragma once

#include <cstddef>

#include "providers/response.hpp"
#include "salvage/salvage.hpp"

namespace gatelang::runtime {

/// For a JSON output and no named tool. Sets `response.failure` to `ambiguous` if the text holds an answer and a tool
/// call's arguments hold a different or a malformed one. A call whose arguments do not match `shape` is ignored.
void detect_conflicting_answers(Response& response, const ExpectedShape& shape, JsonReader& reader, Arena& arena,
                                std::size_t max_depth);

}  // namespace gatelang::runtime
