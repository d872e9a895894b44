#include "providers/stop_reasons.hpp"

#include <algorithm>

namespace gatelang::runtime::providers {
namespace {

constexpr StopReason make_tool_stop(std::string_view name) { return {name, std::nullopt, true}; }

constexpr StopReason stop_reasons[] = {
    // Normal stops come first, because the search is linear.
    {"stop"},
    {"end_turn"},
    {"STOP"},
    make_tool_stop("tool_calls"),
    make_tool_stop("tool_use"),
    make_tool_stop("function_call"),
    make_tool_stop("tool-calls"),  // AI SDK
    make_tool_stop("tool_call"),   // LangChain
    make_tool_stop("TOOL_CALL"),   // Cohere
    {"stop_sequence"},
    {"eos"},            // Together
    {"eos_token"},      // Text Generation Inference, watsonx
    {"COMPLETE"},       // Cohere
    {"STOP_SEQUENCE"},  // Cohere
    {"completed"},      // the status of OpenAI Responses, as a native reason

    // OpenAI Chat and compatible servers
    {"length", FailureCode::token_limit},
    {"model_length", FailureCode::token_limit},
    {"content_filter", FailureCode::filtered},
    {"sensitive", FailureCode::filtered},
    {"error", FailureCode::server_error},
    {"network_error", FailureCode::server_error},
    {"insufficient_system_resource", FailureCode::server_error},
    {"abort", FailureCode::unfinished},
    {"aborted", FailureCode::unfinished},
    {"repetition", FailureCode::garbled},

    // OpenAI Responses: `incomplete_details.reason`
    {"max_output_tokens", FailureCode::token_limit},
    {"max_messages", FailureCode::token_limit},
    {"steered", FailureCode::unfinished},
    {"reasoning_deadline_exceeded", FailureCode::timeout},

    // Anthropic and Bedrock
    {"max_tokens", FailureCode::token_limit},
    {"model_context_window_exceeded", FailureCode::token_limit},
    {"refusal", FailureCode::refused},
    {"pause_turn", FailureCode::unfinished},
    {"compaction", FailureCode::unfinished},
    {"server_timeout", FailureCode::timeout},
    {"schema_enforcement_failed", FailureCode::garbled},
    {"guardrail_intervened", FailureCode::filtered},
    {"content_filtered", FailureCode::filtered},
    {"malformed_model_output", FailureCode::garbled},
    {"malformed_tool_use", FailureCode::garbled},

    // Gemini
    {"MAX_TOKENS", FailureCode::token_limit},
    {"CONTINUATION", FailureCode::token_limit},
    {"SAFETY", FailureCode::filtered},
    {"RECITATION", FailureCode::filtered},
    {"LANGUAGE", FailureCode::filtered},
    {"BLOCKLIST", FailureCode::filtered},
    {"PROHIBITED_CONTENT", FailureCode::filtered},
    {"SPII", FailureCode::filtered},
    {"MODEL_ARMOR", FailureCode::filtered},
    {"ESCALATION", FailureCode::filtered},
    {"PUP_LIMITED_DISABLED", FailureCode::filtered},
    {"IMAGE_SAFETY", FailureCode::filtered},
    {"IMAGE_PROHIBITED_CONTENT", FailureCode::filtered},
    {"IMAGE_RECITATION", FailureCode::filtered},
    {"MALFORMED_FUNCTION_CALL", FailureCode::garbled},
    {"MALFORMED_RESPONSE", FailureCode::garbled},
    {"UNEXPECTED_TOOL_CALL", FailureCode::garbled},
    {"TOO_MANY_TOOL_CALLS", FailureCode::unfinished},
    {"MISSING_THOUGHT_SIGNATURE", FailureCode::request_error},

    // Cohere
    {"ERROR", FailureCode::server_error},
    {"ERROR_TOXIC", FailureCode::filtered},
    {"TIMEOUT", FailureCode::timeout},

    // LangChain and the AI SDK
    {"context_exceeded", FailureCode::token_limit},
    {"content-filter", FailureCode::filtered},
    {"interrupted", FailureCode::unfinished},
};

}  // namespace

std::span<const StopReason> get_stop_reasons() { return stop_reasons; }

const StopReason* find_stop_reason(std::string_view name, std::span<const StopReason> table) {
  const auto found = std::ranges::find(table, name, &StopReason::name);
  return found == table.end() ? nullptr : &*found;
}

}  // namespace gatelang::runtime::providers
