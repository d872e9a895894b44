#pragma once

#include <string>
#include <string_view>

namespace gatelang::runtime::patterns {

/// Matches every text that `normalize_text` changes, and possibly others.
extern const std::string_view normalization_pattern;

/// Removes leading whitespace and invisible characters, zero-width spaces and Markdown emphasis, and converts
/// apostrophes to ASCII. `text` must be in an arena. Returns a view of `buffer` with `Arena::padding` bytes after it.
std::string_view normalize_text(std::string_view text, std::string& buffer);

}  // namespace gatelang::runtime::patterns
