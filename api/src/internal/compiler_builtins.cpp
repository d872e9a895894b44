// The functions behind `std/tools`. Each returns the first error as a string, or null. A missing schema is no error.

#include <fmt/format.h>

#include "internal/host_functions.hpp"
#include "json/accessors.hpp"
#include "json/object_builder.hpp"
#include "schema_export/provider_profile.hpp"
#include "text/token_list.hpp"
#include "tool_definitions/openapi.hpp"
#include "tool_definitions/schema_validation.hpp"

namespace gatelang {
namespace {

runtime::Value make_error_value(const lang::SchemaValidity& validity, runtime::CallContext& call) {
  return validity ? runtime::Value::null() : runtime::make_string_value(validity.error(), call.arena);
}

runtime::Value find_schema_error(runtime::CallContext& call) {
  if (call.arguments[0].is_null_or_absent()) return runtime::Value::null();
  return make_error_value(lang::validate_schema(call.arguments[0], {}, call), call);
}

runtime::Value find_parameters_error(runtime::CallContext& call) {
  const std::string_view provider = call.arguments[1].text();
  if (!runtime::contains_token("openai anthropic gemini mcp", provider)) {
    return call.fail("`provider` must be `openai`, `anthropic`, `gemini` or `mcp`");
  }
  if (call.arguments[0].is_null_or_absent()) return runtime::Value::null();
  const runtime::Value examples = call.arguments.size() > 2 ? call.arguments[2] : runtime::Value();
  return make_error_value(
      lang::validate_parameters(call.arguments[0], provider, runtime::fields::get_items(examples), call), call);
}

runtime::Value find_openapi_error(runtime::CallContext& call) {
  if (call.arguments[0].is_null_or_absent()) return runtime::Value::null();
  const lang::OpenApiConversion conversion = lang::convert_openapi_schema(call.arguments[0], call.arena, call.budget);
  if (!conversion.error.empty()) return runtime::make_string_value(conversion.error, call.arena);
  return make_error_value(lang::validate_parameters(conversion.schema, "gemini", {}, call), call);
}

runtime::Value find_subset_error(runtime::CallContext& call) {
  const lang::ProviderProfile* profile = lang::find_provider_profile(call.arguments[1].text());
  if (profile == nullptr) return call.fail("`provider` must be `openai`, `anthropic` or `gemini`");
  if (call.arguments[0].is_null_or_absent()) return runtime::Value::null();
  const std::vector<lang::Incompatibility> incompatibilities =
      lang::lower_schema(call.arguments[0], *profile, call.arena, call.budget).incompatibilities;
  if (incompatibilities.empty()) return runtime::Value::null();
  const lang::Incompatibility& first = incompatibilities.front();
  return runtime::make_string_value(fmt::format("at {}, {} {}", first.path, profile->name, first.message), call.arena);
}

runtime::Value find_request_error(runtime::CallContext& call) {
  const lang::ProviderProfile* profile = lang::find_provider_profile(call.arguments[1].text());
  if (profile == nullptr) return call.fail("`provider` must be `openai`, `anthropic` or `gemini`");
  return make_error_value(lang::validate_request(runtime::fields::get_items(call.arguments[0]), *profile, call), call);
}

/// A built-in with a non-null context cannot be called from a formula.
constexpr char non_formula_context = 0;
constexpr runtime::ParameterTypeMask any_schema = runtime::accepts::any;
constexpr runtime::ParameterTypeMask provider_name = runtime::accepts::text;
constexpr runtime::ParameterTypeMask example_list = runtime::accepts::list | runtime::accepts::null_or_absent;
constexpr runtime::ReturnType error_text = runtime::ReturnType::any;

// clang-format off
constexpr runtime::Builtin schema_functions[] = {
    {"schema_fault", {any_schema}, 1, 1, error_text, find_schema_error, "schema_fault(schema)",
     "The first error in a JSON Schema, its `required`, its defaults or its examples; or null.", &non_formula_context},
    {"parameters_fault", {any_schema, provider_name, example_list}, 2, 3, error_text, find_parameters_error,
     "parameters_fault(schema, provider, examples?)",
     "The first error in the schema of a tool's arguments; or null.", &non_formula_context},
    {"openapi_fault", {any_schema}, 1, 1, error_text, find_openapi_error, "openapi_fault(parameters)",
     "The first error in the `parameters` of a Gemini function; or null.", &non_formula_context},
    {"subset_fault", {any_schema, provider_name}, 2, 2, error_text, find_subset_error, "subset_fault(schema, provider)",
     "The first keyword outside the provider's subset for structured output; or null.", &non_formula_context},
    {"request_fault", {example_list, provider_name}, 2, 2, error_text, find_request_error,
     "request_fault(schemas, provider)",
     "The limit that the schemas of a request's strict tools exceed together; or null.", &non_formula_context},
};
// clang-format on

}  // namespace

std::span<const runtime::Builtin> get_compiler_builtins() { return schema_functions; }

}  // namespace gatelang
