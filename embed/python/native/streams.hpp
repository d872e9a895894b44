#pragma once

// The Python type `Stream`, for a guard's answer and for tool calls.

#include <functional>
#include <string_view>

#include "bindings.hpp"
#include "gatelang/stream.hpp"
#include "gatelang/tool_stream.hpp"

namespace gatelang::python {

/// `guard` is the Python `Guard`, and `into` is a type or None.
nb::object stream_to_python(Stream stream, nb::handle guard, nb::handle into);
/// The other parameters are those of `collect_tool_calls`.
nb::object tool_stream_to_python(ToolStream stream, nb::handle source, const nb::dict& validators,
                                 const nb::dict& into);
/// Calls `finish` on the native stream of a guard, and then applies its patches. `finish` may run without the GIL.
void finish_python_stream(nb::handle stream, const std::function<void(Stream&)>& finish);

}  // namespace gatelang::python
