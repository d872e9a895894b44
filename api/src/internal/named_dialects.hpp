#pragma once

#include <string_view>

#include "gatelang/schema_options.hpp"

namespace gatelang {

/// Returns the dialect called `name`, such as `2020-12` or `draft7`. Throws Error, which lists the valid names.
Dialect parse_dialect_name(std::string_view name);

}  // namespace gatelang
