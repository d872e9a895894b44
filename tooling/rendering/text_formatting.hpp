#pragma once

// Helpers for the text of messages and reports.

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "source/diagnostics.hpp"

namespace gatelang::tooling {

/// Returns "; did you mean `name`?" for the most similar of `names`, or an empty string if none is similar.
std::string format_suggestion(std::string_view input, const std::vector<std::string_view>& names);
/// Returns `text` with exactly one trailing newline.
std::string with_trailing_newline(std::string_view text);
/// Returns the lines without their newlines. Empty text has no lines.
std::vector<std::string_view> split_lines(std::string_view text);
/// Returns, for example, "12,345".
std::string format_thousands(std::uint64_t count);
/// Returns, for example, "1 answer" or "2,000 answers".
std::string format_count(std::uint64_t count, std::string_view noun);

}  // namespace gatelang::tooling
