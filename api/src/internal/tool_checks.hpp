#pragma once

// The steps of `Tools::check_response` that ToolStream also takes. `tool` is the tool that `call` names, or null.

#include <cstddef>
#include <optional>

#include "internal/tool_set.hpp"
#include "providers/response.hpp"

namespace gatelang {

/// Bounds memory: each call allocates a Result, which is far larger than the shortest JSON for a call.
inline constexpr std::size_t max_tool_calls = 1000;

/// Returns a rejection if there is no such tool, or if it takes another kind of arguments.
std::optional<Result> reject_unmatched_call(const Tools::Data& tools, const Tools::Data::Tool* tool,
                                            const runtime::ToolCall& call);
/// Like `reject_unmatched_call`, and also rejects the call of a tool whose definition is unusable.
std::optional<Result> reject_uncheckable_call(const Tools::Data& tools, const Tools::Data::Tool* tool,
                                              const runtime::ToolCall& call);
Result reject_excess_calls(const Tools::Data& tools, std::size_t call_count);
/// Throws GivenError if `given` is invalid for any guard of the policy.
void validate_tool_given(const Tools::Data& tools, const Given& given);

}  // namespace gatelang
