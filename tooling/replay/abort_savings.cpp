#include "replay/abort_savings.hpp"

#include <algorithm>
#include <memory>
#include <string>

#include "gatelang/errors.hpp"
#include "gatelang/stream.hpp"
#include "json/writer.hpp"

namespace gatelang::tooling {
namespace {

/// A few tokens, as in a provider's event.
constexpr std::size_t replay_chunk_bytes = 16;

/// Returns the text that the model wrote, even if the call failed afterwards. Returns absent if there is none.
runtime::Value find_written_answer(const LogEntry& entry, std::string_view tool, runtime::Arena& arena) {
  if (!entry.is_response()) return entry.line.content;
  runtime::Response response = runtime::read_response(entry.line.response, arena);
  if (response.unusable_content != nullptr) response = *response.unusable_content;
  return runtime::select_answer(response, tool, arena);
}

/// The result has a view of the line's given data.
Given get_entry_given(const LogEntry& entry, const Given& default_given) {
  if (entry.line.given.is_null_or_absent()) return default_given;
  const auto data = std::make_shared<Given::Data>();
  data->value = entry.line.given;
  data->bytes = entry.byte_count;
  return HandleAccess::make_given(data);
}

}  // namespace

AbortSavings measure_abort_savings(const Guard& guard, const LogEntry& entry, std::string_view tool,
                                   const Given& default_given) {
  runtime::Arena arena;
  const runtime::Value answer = find_written_answer(entry, tool, arena);
  if (answer.is_null_or_absent()) return {};
  std::string json;
  if (!answer.is(runtime::Kind::string)) runtime::write_json(json, answer);
  const std::string_view text = json.empty() ? answer.text() : json;
  if (text.empty()) return {};

  Stream stream = guard.stream(get_entry_given(entry, default_given));
  std::size_t offset = 0;
  try {
    for (; offset < text.size() && !stream.should_abort(); offset += replay_chunk_bytes)
      stream.feed(text.substr(offset, replay_chunk_bytes));
  } catch (const UnregisteredFunctionError&) {
    // The check failed before it reached the function, so the replay itself needs no implementation of it.
    offset = text.size();
  }
  const std::size_t saved_byte_count = text.size() - std::min(offset, text.size());
  return {1, saved_byte_count > 0 ? 1U : 0U, text.size(), saved_byte_count};
}

}  // namespace gatelang::tooling
