#pragma once

// Reads the settings that lib/options.js has validated and completed with defaults.

#include "gatelang/formula.hpp"
#include "gatelang/guard.hpp"
#include "gatelang/receipt.hpp"
#include "gatelang/rules.hpp"
#include "gatelang/schema_options.hpp"
#include "internal/host_validator.hpp"
#include "napi_env.hpp"

namespace gatelang::node {

Limits read_limits(NapiEnv js, napi_value limits);
Options read_options(NapiEnv js, napi_value options);
SchemaOptions read_schema_options(NapiEnv js, napi_value options);
FormulaOptions read_formula_options(NapiEnv js, napi_value options);
/// `given` is undefined, a handle, or JSON text.
Given read_given(NapiEnv js, napi_value given);
/// Estimates the native memory of `given`, for `NapiEnv::make_handle`.
std::size_t estimate_given_bytes(const Given& given);
/// Estimates the memory of what is compiled from `source_bytes` of text. Syntax trees and compiled patterns do not
/// report their sizes, and the estimate only has to be close enough to pace V8's garbage collection.
inline std::size_t estimate_compiled_bytes(std::size_t source_bytes) {
  return (std::size_t{16} << 10) + 64 * source_bytes;
}
/// `callback` is an id from `registerValidator` in lib/options.js.
HostValidator read_validator(NapiEnv js, napi_value callback);
Bill read_bill(NapiEnv js, napi_value bill);

}  // namespace gatelang::node
