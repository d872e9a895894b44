#pragma once

// The Python type `Result`.

#include "direct_calls.hpp"
#include "gatelang/result.hpp"

namespace gatelang::python {

/// Returns a new Python `Result`. `source` is null, or owns the host functions that the result's formulas may call.
/// `value` is null, or the object that replaces the result's own value.
nb::object result_to_python(Result&& result, nb::handle source = {}, nb::object&& value = {});
/// Throws TypeError unless `result` is a Python `Result`.
const Result& get_native_result(nb::handle result);

}  // namespace gatelang::python
