#pragma once

// To add a provider, write its `is_…` and `read_…` functions and add a row to the table in providers.cpp.

#include <span>
#include <string_view>
#include <vector>

#include "providers/response_builder.hpp"
#include "values/value.hpp"

namespace gatelang::runtime::providers {

struct Provider {
  bool (*matches)(Value body);
  /// The key of the list of alternative choices; empty if the body is itself the only choice.
  std::string_view choices_key;
  void (*read_choice)(Value choice, ResponseBuilder& builder);
};

/// Returns null if `body` has no known shape.
const Provider* find_provider(Value body);

bool is_openai_chat(Value body);
void read_openai_choice(Value choice, ResponseBuilder& builder);
bool is_ollama(Value body);
void read_ollama(Value body, ResponseBuilder& builder);
bool is_cohere(Value body);

bool is_openai_response(Value body);
void read_openai_response(Value body, ResponseBuilder& builder);
/// Classifies the `status` and the `incomplete_details` of an OpenAI response.
void classify_openai_status(Value source, ResponseBuilder& builder);
/// Returns true if a message or a text block is part of the answer, and not commentary.
bool is_final_phase(Value item);
/// Adds each of `items` that is a built-in call for the host to execute or approve, and has no result among `items`.
void add_built_in_calls(std::span<const Value> items, ResponseBuilder& builder);

bool is_anthropic(Value body);
void read_anthropic(Value body, ResponseBuilder& builder);

bool is_bedrock(Value body);
void read_bedrock(Value body, ResponseBuilder& builder);

bool is_gemini(Value body);
void read_gemini_candidate(Value candidate, ResponseBuilder& builder);
bool is_gemini_interaction(Value body);
void read_gemini_interaction(Value body, ResponseBuilder& builder);

/// Returns the fields of a LangChain `AIMessage` in any of its serialized forms, or absent if `body` is not one.
Value find_langchain_message(Value body);
bool is_langchain(Value body);
void read_langchain(Value body, ResponseBuilder& builder);

bool is_ai_sdk(Value body);
void read_ai_sdk(Value body, ResponseBuilder& builder);

/// Returns the sorted `call_id` of each item whose `type` ends with `result_suffix`.
std::vector<std::string_view> collect_result_ids(std::span<const Value> items, std::string_view result_suffix);

}  // namespace gatelang::runtime::providers
