#pragma once

#include <cstddef>
#include <string_view>

#include "memory/budget.hpp"

namespace gatelang::runtime {

/// Returns the offset from which md4c 0.4.8 and a renderer may disagree about the blocks of `markdown`, or its size.
/// `prose` is `markdown` with the code that md4c has found overwritten.
std::size_t find_ambiguous_block(std::string_view markdown, std::string_view prose, Budget& budget);

}  // namespace gatelang::runtime
