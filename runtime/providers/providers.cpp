#include "providers/providers.hpp"

#include <algorithm>

#include "json/accessors.hpp"
#include "providers/members.hpp"

namespace gatelang::runtime::providers {
namespace {

constexpr Provider known_providers[] = {
    {is_openai_chat, "choices", read_openai_choice},
    {is_openai_response, {}, read_openai_response},
    {is_anthropic, {}, read_anthropic},
    {is_gemini, "candidates", read_gemini_candidate},
    {is_ollama, {}, read_ollama},
    {is_bedrock, {}, read_bedrock},
    {is_cohere, {}, read_openai_choice},
    {is_gemini_interaction, {}, read_gemini_interaction},
    {is_langchain, {}, read_langchain},
    {is_ai_sdk, {}, read_ai_sdk},
};

}  // namespace

const Provider* find_provider(Value body) {
  for (const Provider& provider : known_providers) {
    if (provider.matches(body)) return &provider;
  }
  return nullptr;
}

std::vector<std::string_view> collect_result_ids(std::span<const Value> items, std::string_view result_suffix) {
  std::vector<std::string_view> ids;
  for (const Value item : items) {
    if (!fields::get_string(item, "type").ends_with(result_suffix)) continue;
    if (const std::string_view id = get_string(item, "call_id"); !id.empty()) ids.push_back(id);
  }
  std::ranges::sort(ids);
  return ids;
}

}  // namespace gatelang::runtime::providers
