#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "memory/arena.hpp"

namespace gatelang::runtime {

/// Formats `offset` as a line and a column.
std::string format_position(std::string_view text, std::size_t offset);
/// Returns the position of `offset`, `reason` and an excerpt of `text` from there, in `arena`.
std::string_view format_error_at(std::string_view text, std::size_t offset, std::string_view reason, Arena& arena);

}  // namespace gatelang::runtime
