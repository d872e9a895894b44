#pragma once

#include <expected>
#include <string_view>

#include "salvage/salvage.hpp"

namespace gatelang::runtime {

/// Returns, as a string, the content of the only code fence in `text`, or all of `text` if it has none. The error is
/// `truncated` for an unclosed fence, and `ambiguous` for several. `text` must be valid UTF-8 in the arena.
std::expected<SalvagedJson, SalvageError> salvage_fenced_code(std::string_view text, Arena& arena);

}  // namespace gatelang::runtime
