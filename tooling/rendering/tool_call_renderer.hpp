#pragma once

#include <string>

#include "gatelang/tools.hpp"
#include "rendering/terminal.hpp"

namespace gatelang::tooling {

/// Returns the outcome and the findings of each call as text, with the arguments of each usable call.
std::string render_tool_calls(const ToolCalls& checked, const Styler& styler);

}  // namespace gatelang::tooling
