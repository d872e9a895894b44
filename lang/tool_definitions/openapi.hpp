#pragma once

#include <string>

#include "memory/budget.hpp"
#include "schema/schema_json.hpp"

namespace gatelang::lang {

struct OpenApiConversion {
  Value schema;
  /// The first construct that Gemini would reject, or empty. `schema` is still usable, and retains that construct.
  std::string error = {};
};

/// Converts the `parameters` of a Gemini function, which are in a dialect of OpenAPI 3.0, to JSON Schema.
OpenApiConversion convert_openapi_schema(Value parameters, runtime::Arena& arena, runtime::Budget& budget);

}  // namespace gatelang::lang
