#pragma once

#include <cstddef>
#include <string_view>

namespace gatelang::cli {

/// Parses `text` as a non-negative decimal integer. Throws an Error that names `option` otherwise.
std::size_t parse_count(std::string_view text, std::string_view option);

}  // namespace gatelang::cli
