#pragma once

#include <string_view>
#include <utility>

#include "ir/type.hpp"
#include "schema/schema_json.hpp"

namespace gatelang::lang {

/// Returns the JSON Schema keyword and value that are equivalent to a condition such as `it > 0`, `it % 5 == 0` or
/// `is_uuid(it)`. The keyword is empty if there is no equivalent.
std::pair<std::string_view, Value> translate_condition(const Condition& condition, runtime::Arena& arena);

}  // namespace gatelang::lang
