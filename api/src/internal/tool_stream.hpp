#pragma once

// The parts of ToolStream that the bindings use. Each function is like its overload for Stream in stream_events.hpp.

#include <span>
#include <string_view>

#include "gatelang/tool_stream.hpp"
#include "internal/tool_set.hpp"
#include "streaming/patch.hpp"

namespace gatelang {

void feed_parsed_event(ToolStream& stream, runtime::Value event);
bool report_stream_exception(ToolStream& stream, std::string_view description_json);
std::span<const runtime::Patch> get_runtime_patches(const ToolStream& stream);
/// Like `ToolStream::finish`, with the `hook` of `check_tool_response`.
ToolCalls finish_tool_stream(ToolStream& stream, const ToolResultHook& hook);

}  // namespace gatelang
