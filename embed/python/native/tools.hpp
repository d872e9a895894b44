#pragma once

#include <functional>

#include "bindings.hpp"
#include "gatelang/tools.hpp"
#include "internal/tool_set.hpp"

namespace gatelang::python {

struct PythonTools {
  Tools tools;
  SharedGivenShapes given_shapes;
};

/// Applies the validator of the tool `name`, and then `into` unless it is None. Returns the converted value, or null.
/// `validators` maps the qualified names of tools to their `_pydantic.ModelValidator`.
nb::object validate_tool_result(std::string_view name, Result& result, const nb::dict& validators, nb::handle into);

/// Calls `check` with a hook that validates each call, and returns a `_records.ToolCalls`. `into` maps the qualified
/// names of tools to types. `source` is that of the policy's rules, or None.
nb::object collect_tool_calls(nb::handle source, const nb::dict& validators, const nb::dict& into,
                              const std::function<ToolCalls(const ToolResultHook&)>& check);

}  // namespace gatelang::python
