#pragma once

#include <functional>
#include <string_view>

#include "providers/response.hpp"

namespace gatelang::runtime {

using ToolNamePredicate = std::function<bool(std::string_view name)>;

/// Detects a tool call that the server left unparsed in the text or the reasoning of `response`. If there is one, sets
/// `response.failure` to `garbled` and returns true. A call without markup counts only if `is_declared(name)` is true.
bool detect_lost_call(Response& response, const ToolNamePredicate& is_declared, Arena& arena);

}  // namespace gatelang::runtime
