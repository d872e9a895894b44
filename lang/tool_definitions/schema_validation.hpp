#pragma once

// Validates schemas that a model wrote. External references are not resolved, and all work is charged to
// `context.budget`.

#include <expected>
#include <span>
#include <string>
#include <string_view>

#include "schema_export/provider_profile.hpp"
#include "values/number.hpp"

namespace gatelang::lang {

/// Success, or the message of the first error.
using SchemaValidity = std::expected<void, std::string>;

/// Fails if `schema` is not valid JSON Schema, if `required` names an undeclared property, or if a default or an
/// example fails its subschema. `examples` are additional values that the root must accept.
SchemaValidity validate_schema(Value schema, std::span<const Value> examples, runtime::ArithmeticContext& context);

/// Like `validate_schema`, but also fails if `provider` rejects `schema` as the arguments of a tool, strict or not.
SchemaValidity validate_parameters(Value schema, std::string_view provider, std::span<const Value> examples,
                                   runtime::ArithmeticContext& context);

/// Fails if `schemas`, the arguments of the strict tools of one request, together exceed a limit of `profile`.
SchemaValidity validate_request(std::span<const Value> schemas, const ProviderProfile& profile,
                                runtime::ArithmeticContext& context);

}  // namespace gatelang::lang
