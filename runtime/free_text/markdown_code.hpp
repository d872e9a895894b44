#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "memory/budget.hpp"

namespace gatelang::runtime {

/// Returns `markdown` with the contents of its code spans and code blocks overwritten by letters, or `std::nullopt` if
/// it has none. Text counts as code only if it is code with and without tables, raw HTML and footnotes. `markdown`
/// must be in an arena.
std::optional<std::string> overwrite_markdown_code(std::string_view markdown, Budget& budget,
                                                   bool uses_fast_paths = true);

}  // namespace gatelang::runtime
