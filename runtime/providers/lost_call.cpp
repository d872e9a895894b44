#include "providers/lost_call.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <optional>

#include "json/accessors.hpp"
#include "providers/call_failure.hpp"
#include "text/ascii.hpp"

namespace gatelang::runtime {
namespace {

/// What must follow a marker for it to start a call. A marker followed by anything else is only mentioned.
enum class CallSyntax : std::uint8_t {
  /// JSON, or a tool name and then markup or arguments.
  payload,
  /// A tool name, the end of the tag, and then markup or JSON.
  tag_attribute,
  /// A tool name, an optional content type, and then markup or JSON.
  recipient,
  /// A declared tool name as a JSON string, next to a `parameters` or `arguments` member.
  bare_json,
  /// A declared tool name and a parenthesis.
  bare_python,
  /// A declared tool name, a colon, a call index and JSON.
  bare_indexed,
};

struct CallMarker {
  std::string_view text;
  CallSyntax syntax;
};

/// The marker of each single call. Markers that only wrap a group of calls are omitted, because some servers leave
/// those in the text after they have parsed the calls.
constexpr CallMarker call_markers[] = {
    {"invoke name=", CallSyntax::tag_attribute},     // DeepSeek DSML, MiniMax
    {"<｜tool▁call▁begin｜>", CallSyntax::payload},  // DeepSeek V3 and R1
    {"<|tool▁call▁begin|>", CallSyntax::payload},    // the same after Unicode normalization
    {"<|tool_call_begin|>", CallSyntax::payload},    // Kimi
    {"<|tool_call_argument_begin|>", CallSyntax::payload},
    {"functions.", CallSyntax::bare_indexed},        // Kimi with its special tokens stripped
    {"<tool_call>", CallSyntax::payload},            // Qwen, Hermes, GLM
    {"<function=", CallSyntax::tag_attribute},       // Qwen XML, Llama 3.1
    {"</arg_key>", CallSyntax::payload},             // GLM
    {"to=functions.", CallSyntax::recipient},        // Harmony
    {"commentary to=", CallSyntax::recipient},       // Harmony without the namespace
    {"<|python_tag|>", CallSyntax::payload},         // Llama 3
    {"<|python_start|>", CallSyntax::payload},       // Llama 4
    {"\"name\"", CallSyntax::bare_json},             // Llama 3
    {"[", CallSyntax::bare_python},                  // Llama 3.2 and 4
    {"[TOOL_CALLS]", CallSyntax::payload},           // Mistral
    {"<|tool_call>", CallSyntax::payload},           // Gemma
    {"<start_function_call>", CallSyntax::payload},  // FunctionGemma
    {"<|tool_call|>", CallSyntax::payload},          // Granite, Phi
    {"<|START_ACTION|>", CallSyntax::payload},       // Command
};

/// Skips white space and `token`. Returns false if `token` is not next.
bool consume_token(std::string_view& text, std::string_view token) {
  text = ascii::trim_start(text);
  if (!text.starts_with(token)) return false;
  text.remove_prefix(token.size());
  return true;
}

/// Returns an empty name if `text` does not start with one.
std::string_view consume_tool_name(std::string_view& text) {
  constexpr std::size_t max_name_length = 256;
  if (!ascii::is_word_byte(ascii::get_byte(text, 0))) return {};
  const std::string_view name = ascii::take_while(text.substr(0, max_name_length), [](char byte) {
    return ascii::is_word_byte(byte) || ascii::is_one_of(byte, ".:-");
  });
  text.remove_prefix(name.size());
  return name;
}

bool starts_markup_or_json(std::string_view text) {
  return ascii::is_one_of(ascii::get_byte(ascii::trim_start(text), 0), "<{[");
}

bool matches_payload(std::string_view text, const ToolNamePredicate& is_declared) {
  const bool follows_space = text.starts_with(' ');
  text = ascii::trim_start(text);
  const std::string_view name = consume_tool_name(text);
  if (name.empty()) return text.starts_with('{') || text.starts_with('[') || text.starts_with("<arg_value>");
  // "<tool_call> and </tool_call>" is a sentence.
  return (!follows_space || is_declared(name)) && (text.starts_with('(') || starts_markup_or_json(text));
}

bool matches_tag_attribute(std::string_view text) {
  consume_token(text, "\"");
  if (consume_tool_name(text).empty()) return false;
  consume_token(text, "\"");
  if (consume_token(text, "/>")) return true;
  // A missing `>` is a common reason for the server's parser to fail.
  consume_token(text, ">");
  return starts_markup_or_json(text);
}

bool matches_recipient(std::string_view text) {
  if (consume_tool_name(text).empty()) return false;
  for (const std::string_view token : {"commentary", "json", "code"}) consume_token(text, token);
  return starts_markup_or_json(text);
}

bool matches_bare_json(std::string_view before, std::string_view text, const ToolNamePredicate& is_declared) {
  if (!consume_token(text, ":") || !consume_token(text, "\"") || !is_declared(consume_tool_name(text))) return false;
  if (!consume_token(text, "\"")) return false;
  if (consume_token(text, ",")) return consume_token(text, "\"parameters\"") || consume_token(text, "\"arguments\"");
  // The name is the last member, so the object before it holds the arguments.
  before = ascii::trim_end(before);
  return text.starts_with('}') && before.ends_with(',') &&
         ascii::trim_end(before.substr(0, before.size() - 1)).ends_with('}');
}

bool matches_bare_indexed(std::string_view text, const ToolNamePredicate& is_declared) {
  const std::string_view id = consume_tool_name(text);
  return id.contains(':') && is_declared(id.substr(0, id.rfind(':'))) && consume_token(text, "{");
}

/// `before` and `after` are the text on each side of the marker.
bool matches_call_syntax(CallSyntax syntax, std::string_view before, std::string_view after,
                         const ToolNamePredicate& is_declared) {
  switch (syntax) {
    case CallSyntax::payload: return matches_payload(after, is_declared);
    case CallSyntax::tag_attribute: return matches_tag_attribute(after);
    case CallSyntax::recipient: return matches_recipient(after);
    case CallSyntax::bare_json: return matches_bare_json(before, after, is_declared);
    case CallSyntax::bare_indexed: return matches_bare_indexed(after, is_declared);
    case CallSyntax::bare_python: {
      const std::string_view name = consume_tool_name(after);
      return after.starts_with('(') && is_declared(name);
    }
  }
  return false;
}

/// Returns the text from the marker on, or `std::nullopt`. `prose` has no code span and no code fence.
std::optional<std::string_view> find_call_in_prose(std::string_view prose, const ToolNamePredicate& is_declared) {
  for (const auto& [marker, syntax] : call_markers) {
    for (std::size_t offset = prose.find(marker); offset != prose.npos; offset = prose.find(marker, offset + 1)) {
      if (matches_call_syntax(syntax, prose.substr(0, offset), prose.substr(offset + marker.size()), is_declared))
        return prose.substr(offset);
    }
  }
  return std::nullopt;
}

/// Returns the offset past the run of equal bytes that starts at `offset`.
std::size_t find_run_end(std::string_view text, std::size_t offset) {
  return std::min(text.find_first_not_of(text[offset], offset), text.size());
}

constexpr std::size_t min_fence_length = 3;

/// Returns the offset past the run that closes the code span or fence opened by `delimiter`, or `npos`.
std::size_t find_code_end(std::string_view text, std::size_t offset, std::string_view delimiter) {
  if (delimiter.size() >= min_fence_length) {
    for (offset = text.find(delimiter.front(), offset); offset != text.npos;) {
      const std::size_t end = find_run_end(text, offset);
      if (end - offset >= delimiter.size()) return end;
      offset = text.find(delimiter.front(), end);
    }
    return text.npos;
  }
  for (offset = text.find_first_of("`\n", offset); ascii::get_byte(text, offset) == '`';) {
    const std::size_t end = find_run_end(text, offset);
    if (end - offset == delimiter.size()) return end;
    offset = text.find_first_of("`\n", end);
  }
  return text.npos;
}

/// Searches `text` outside its code spans and fences. The text after an unclosed delimiter is searched.
std::optional<std::string_view> find_call_outside_code(std::string_view text, const ToolNamePredicate& is_declared) {
  std::size_t prose_start = 0;
  for (std::size_t start = text.find_first_of("`~"); start != text.npos;) {
    const std::string_view delimiter = text.substr(start, find_run_end(text, start) - start);
    const bool is_fence = delimiter.size() >= min_fence_length;
    std::size_t next = start + delimiter.size();
    const std::size_t end = is_fence || delimiter.front() == '`' ? find_code_end(text, next, delimiter) : text.npos;
    if (end != text.npos) {
      if (const auto call = find_call_in_prose(text.substr(prose_start, start - prose_start), is_declared)) return call;
      prose_start = next = end;
    } else if (is_fence) {
      break;
    }
    start = text.find_first_of("`~", next);
  }
  return find_call_in_prose(text.substr(prose_start), is_declared);
}

}  // namespace

bool detect_lost_call(Response& response, const ToolNamePredicate& is_declared, Arena& arena) {
  if (response.failure) return false;
  const auto report_call_in = [&](std::string_view text, std::string_view source, const ToolNamePredicate& predicate) {
    const std::optional<std::string_view> call = find_call_outside_code(text, predicate);
    if (!call) return false;
    response.failure = make_call_failure(FailureCode::garbled,
                                         fmt::format("its {} has an unparsed tool call: {}", source, *call), arena);
    return true;
  };
  std::string_view text = fields::get_string(response.text);
  // Reasoning may contain a draft of a call that the model then made.
  if (!response.tool_calls.empty()) {
    if (const std::size_t end = text.find("</think>"); end != text.npos) text.remove_prefix(end);
    return report_call_in(text, "text", is_declared);
  }
  if (report_call_in(text, "text", is_declared)) return true;
  // If the model went on to answer, a call without markup in its reasoning is a discarded draft.
  const bool has_answer = !ascii::trim_start(text).empty();
  const ToolNamePredicate is_bare_call_name = [&](std::string_view name) { return !has_answer && is_declared(name); };
  return std::ranges::any_of(response.reasoning, [&](std::string_view reasoning) {
    return report_call_in(reasoning, "reasoning", is_bare_call_name);
  });
}

}  // namespace gatelang::runtime
