#pragma once

#include "gatelang/result.hpp"
#include "napi_env.hpp"

namespace gatelang::node {

/// Counts `result` as the option `record` specifies.
void record_result(NapiEnv js, napi_value record, const Result& result);
/// Returns `message`, a tape. If the rules have formulas, it returns the tape and the handle of `result`.
napi_value attach_result_handle(NapiEnv js, napi_value message, Result&& result);

}  // namespace gatelang::node
