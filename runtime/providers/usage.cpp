#include "providers/usage.hpp"

#include <algorithm>
#include <array>
#include <cstdint>

#include "json/accessors.hpp"
#include "providers/members.hpp"
#include "values/number.hpp"

namespace gatelang::runtime {
namespace {

/// Paths for `providers::get_nested_member`. Unused entries are empty and come last.
using CountPaths = std::array<std::string_view, 5>;

struct UsageFormat {
  /// The format applies if any of these is a count.
  CountPaths markers;
  /// These counts are added.
  CountPaths input;
  CountPaths output;
  /// These are alternative names of one count, which `input` includes.
  CountPaths cache_read = {};
  CountPaths cache_write = {};
  /// Some compatible servers count reasoning only in the total.
  CountPaths total = {};
};

/// Anthropic and Bedrock report cached tokens apart from `input_tokens`. OpenAI Responses, LangChain and the AI SDK
/// include them, and use other names.
constexpr UsageFormat input_output_format = {
    .markers = {"input_tokens", "output_tokens"},
    .input = {"input_tokens", "cache_read_input_tokens", "cache_creation_input_tokens", "cache_write_input_tokens"},
    .output = {"output_tokens"},
    .cache_read = {"cache_read_input_tokens", "input_tokens_details.cached_tokens", "input_token_details.cache_read",
                   "input_token_details.cache_read_tokens", "cached_input_tokens"},
    .cache_write = {"cache_creation_input_tokens", "cache_write_input_tokens",
                    "input_tokens_details.cache_write_tokens", "input_token_details.cache_creation",
                    "input_token_details.cache_write_tokens"},
};

constexpr UsageFormat usage_formats[] = {
    // OpenAI Chat and compatible servers
    {.markers = {"prompt_tokens"},
     .input = {"prompt_tokens"},
     .output = {"completion_tokens"},
     .cache_read = {"prompt_tokens_details.cached_tokens", "prompt_cache_hit_tokens", "cache_read_input_tokens",
                    "cached_tokens"},
     .cache_write = {"prompt_tokens_details.cache_write_tokens", "cache_creation_input_tokens"},
     .total = {"total_tokens"}},
    // A log line that mixes the names of Chat and Responses
    {.markers = {"completion_tokens"}, .input = {"input_tokens"}, .output = {"completion_tokens"}},
    input_output_format,
    // Gemini
    {.markers = {"prompt_token_count", "candidates_token_count"},
     .input = {"prompt_token_count", "tool_use_prompt_token_count"},
     .output = {"candidates_token_count", "thoughts_token_count"},
     .cache_read = {"cached_content_token_count"}},
    // Gemini Interactions
    {.markers = {"total_input_tokens", "total_output_tokens"},
     .input = {"total_input_tokens", "total_tool_use_tokens"},
     .output = {"total_output_tokens", "total_thought_tokens"},
     .cache_read = {"total_cached_tokens"}},
    // Cohere
    {.markers = {"tokens.input_tokens", "tokens.output_tokens"},
     .input = {"tokens.input_tokens"},
     .output = {"tokens.output_tokens"},
     .cache_read = {"cached_tokens"}},
    {.markers = {"billed_units.input_tokens", "billed_units.output_tokens"},
     .input = {"billed_units.input_tokens"},
     .output = {"billed_units.output_tokens"}},
    // The AI SDK's provider level
    {.markers = {"input_tokens.total", "output_tokens.total"},
     .input = {"input_tokens.total"},
     .output = {"output_tokens.total"},
     .cache_read = {"input_tokens.cache_read"},
     .cache_write = {"input_tokens.cache_write"}},
};

/// Its counts are members of the body.
constexpr UsageFormat ollama_format = {
    .markers = {"prompt_eval_count", "eval_count"}, .input = {"prompt_eval_count"}, .output = {"eval_count"}};

std::optional<std::uint64_t> read_token_count(Value usage, std::string_view path) {
  // Far above any real count, and low enough that totals over a log do not wrap.
  constexpr std::int64_t max_count = std::int64_t{1} << 32;
  const Value value = providers::get_nested_member(usage, path);
  const std::optional<std::int64_t> count = value.is_number() ? to_integer(value) : std::nullopt;
  if (!count || *count < 0 || *count > max_count) return std::nullopt;
  return static_cast<std::uint64_t>(*count);
}

std::uint64_t sum_token_counts(Value usage, const CountPaths& paths) {
  std::uint64_t total = 0;
  for (const std::string_view path : paths) {
    if (path.empty()) break;
    total += read_token_count(usage, path).value_or(0);
  }
  return total;
}

std::optional<std::uint64_t> find_token_count(Value usage, const CountPaths& paths) {
  for (const std::string_view path : paths) {
    if (path.empty()) break;
    if (const std::optional<std::uint64_t> count = read_token_count(usage, path)) return count;
  }
  return std::nullopt;
}

std::optional<Usage> read_usage_format(Value usage, const UsageFormat& format) {
  if (!find_token_count(usage, format.markers)) return std::nullopt;
  const std::uint64_t input = sum_token_counts(usage, format.input);
  const std::uint64_t total = sum_token_counts(usage, format.total);
  const std::uint64_t output = std::max(sum_token_counts(usage, format.output), total - std::min(total, input));
  const std::uint64_t cache_read = std::min(find_token_count(usage, format.cache_read).value_or(0), input);
  const std::uint64_t cache_write =
      std::min(find_token_count(usage, format.cache_write).value_or(0), input - cache_read);
  return Usage{input, output, cache_read, cache_write};
}

/// Anthropic's top-level counts omit compaction, advisors and the attempts that a model declined.
Usage include_iterations(const Usage& top_level, std::span<const Value> iterations) {
  Usage messages;
  Usage others;
  for (const Value iteration : iterations) {
    const std::string_view type = fields::get_string(iteration, "type");
    add_token_counts(type == "message" || type == "fallback_message" ? messages : others,
                     read_usage_format(iteration, input_output_format).value_or(Usage()));
  }
  const bool covers_top_level =
      messages.input_tokens >= top_level.input_tokens && messages.output_tokens >= top_level.output_tokens;
  add_token_counts(others, covers_top_level ? messages : top_level);
  return others;
}

}  // namespace

void add_token_counts(Usage& total, const Usage& addend) {
  total.input_tokens += addend.input_tokens;
  total.output_tokens += addend.output_tokens;
  total.cache_read_tokens += addend.cache_read_tokens;
  total.cache_write_tokens += addend.cache_write_tokens;
}

std::optional<Usage> read_usage(Value response) {
  // The AI SDK's `totalUsage` covers all steps, and its `usage` may cover only the last.
  for (const std::string_view key : {"usage_metadata", "total_usage", "usage"}) {
    const Value usage = providers::get_member(response, key);
    if (!usage.is(Kind::object)) continue;
    for (const UsageFormat& format : usage_formats) {
      if (const std::optional<Usage> counts = read_usage_format(usage, format))
        return include_iterations(*counts, fields::get_items(usage, "iterations"));
    }
  }
  return read_usage_format(response, ollama_format);
}

}  // namespace gatelang::runtime
