#pragma once

#include <cstdint>
#include <string_view>

#include "gatelang/limits.hpp"

namespace gatelang {

/// Sets the member of Limits that is called `name`, to at most its type's maximum. Throws Error, which lists the valid
/// names, if there is none.
void set_limit(Limits& limits, std::string_view name, std::uint64_t value);

}  // namespace gatelang
