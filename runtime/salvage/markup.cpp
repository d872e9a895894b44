#include "salvage/markup.hpp"

#include <algorithm>

#include "text/ascii.hpp"

namespace gatelang::runtime {
namespace {

using MarkupType = Markup::Type;

/// Names of reasoning blocks, as tags and as the languages of fences.
constexpr std::string_view reasoning_names[] = {
    "think",           "thinking",         "thought",  "thoughts",        "reasoning",          "reflection",
    "scratchpad",      "scratch_pad",      "analysis", "inner_monologue", "internal_monologue", "chain_of_thought",
    "thought_process", "thinking_process",
};

/// A reasoning block that is not a pair of tags.
struct ReasoningPair {
  std::string_view open;
  std::string_view close;
  /// `close` is used for nothing else, so it ends reasoning even with no `open` before it.
  bool closes_alone = false;
  /// `open` is ordinary words, with a letter first, so it opens a block only at the start of the text.
  bool is_phrase = false;
};

constexpr ReasoningPair reasoning_pairs[] = {
    {"[THINK]", "[/THINK]", true},
    {"◁think▷", "◁/think▷", true},
    {"<|begin_of_thought|>", "<|end_of_thought|>", true},
    {"<|START_THINKING|>", "<|END_THINKING|>", true},
    {"<|inner_prefix|>", "<|inner_suffix|>", true},
    {"<|channel>thought", "<channel|>", true},
    {"<unused94>", "<unused95>", true},
    {"<details type=\"reasoning\"", "</details>"},
    // A channel lasts until the next one is named.
    {"<|channel|>analysis", "<|channel|>"},
    {.open = "Thinking...\n", .close = "...done thinking.", .is_phrase = true},
    {.open = "Here is my thought process:", .close = "Here is my response:", .is_phrase = true},
};

/// Channels as they look once a server has stripped the special tokens: "analysisWe need…assistantfinal{…}".
constexpr std::string_view bare_channel = "analysis";

bool is_reasoning_name(std::string_view name) {
  return std::ranges::any_of(reasoning_names,
                             [&](std::string_view expected) { return ascii::equals_ignoring_case(name, expected); });
}

struct AngleTag {
  /// Empty if there is no tag.
  std::string_view text;
  /// Without bars, attributes or a prefix such as `seed:`.
  std::string_view name;
  bool is_closing = false;

  bool is_special_token() const { return text.starts_with("<|") || text.ends_with("|>") || text.starts_with("<｜"); }
};

AngleTag read_angle_tag(std::string_view text) {
  constexpr std::size_t max_tag_bytes = 200;
  if (!text.starts_with('<') || ascii::is_space(ascii::get_byte(text, 1))) return {};
  const std::size_t last = text.substr(0, max_tag_bytes).find_first_of("<>{[\n", 1);
  if (ascii::get_byte(text, last) != '>') return {};
  const std::string_view inside = text.substr(std::min(text.find_first_not_of("<|/"), last));
  std::string_view name = ascii::take_while(inside, [](char byte) { return ascii::is_word_byte(byte) || byte == ':'; });
  name.remove_prefix(name.rfind(':') + 1);
  return {text.substr(0, last + 1), name, text.starts_with("</") || text.starts_with("<|/")};
}

/// Markup in a code span is quoted, and has no effect.
bool is_in_code_span(std::string_view text, std::size_t start, std::size_t end) {
  return ascii::get_byte(text, start - 1) == '`' && ascii::get_byte(text, start - 2) != '`' &&
         ascii::get_byte(text, end) == '`';
}

Markup read_reasoning_until(std::string_view text, std::size_t start, std::string_view close) {
  const std::size_t found = text.find(close, start);
  if (found == text.npos) return {MarkupType::unclosed_reasoning, text.size()};
  // A closing token that also opens the next block is left for that block.
  const bool opens_next = text.substr(found).starts_with("<|channel|>");
  return {MarkupType::reasoning, opens_next ? found : found + close.size()};
}

Markup read_reasoning_until_tag(std::string_view text, std::size_t start, const AngleTag& open) {
  for (std::size_t offset = text.find('<', start); offset != text.npos; offset = text.find('<', offset + 1)) {
    const AngleTag tag = read_angle_tag(text.substr(offset));
    const std::size_t end = offset + tag.text.size();
    const bool is_closing_tag = tag.is_closing ? ascii::equals_ignoring_case(tag.name, open.name)
                                               : open.is_special_token() && tag.text == "<|end|>";
    if (is_closing_tag && !is_in_code_span(text, offset, end)) return {MarkupType::reasoning, end};
  }
  return {MarkupType::unclosed_reasoning, text.size()};
}

/// Returns the offset past the closing tag of reasoning at `offset`, or 0 if there is none.
std::size_t find_reasoning_end(std::string_view text, std::size_t offset) {
  const std::string_view rest = text.substr(offset);
  const AngleTag tag = read_angle_tag(rest);
  std::size_t size = tag.is_closing && is_reasoning_name(tag.name) ? tag.text.size() : 0;
  for (const ReasoningPair& pair : reasoning_pairs) {
    if (pair.closes_alone && rest.starts_with(pair.close)) size = pair.close.size();
  }
  return size == 0 || is_in_code_span(text, offset, offset + size) ? 0 : offset + size;
}

Markup read_reasoning_phrase(std::string_view text) {
  const std::string_view start = ascii::trim_start(text);
  if (!ascii::is_letter(ascii::get_byte(start, 0))) return {};
  for (const ReasoningPair& pair : reasoning_pairs) {
    if (pair.is_phrase && start.starts_with(pair.open)) return read_reasoning_until(text, 0, pair.close);
  }
  if (start.starts_with(bare_channel) && ascii::is_letter(ascii::get_byte(start, bare_channel.size()))) {
    return read_reasoning_until(text, 0, "assistantfinal");
  }
  return {};
}

Markup read_tag_or_token(std::string_view text, std::size_t offset) {
  const std::string_view rest = text.substr(offset);
  if (const std::size_t end = find_reasoning_end(text, offset)) return {MarkupType::reasoning_end, end};
  for (const ReasoningPair& pair : reasoning_pairs) {
    const std::size_t end = offset + pair.open.size();
    if (rest.starts_with(pair.open) && !is_in_code_span(text, offset, end))
      return read_reasoning_until(text, end, pair.close);
  }
  const AngleTag tag = read_angle_tag(rest);
  if (tag.text.empty()) return {};
  const std::size_t end = offset + tag.text.size();
  if (is_reasoning_name(tag.name) && !tag.text.ends_with("/>") && !is_in_code_span(text, offset, end)) {
    return read_reasoning_until_tag(text, end, tag);
  }
  return {tag.is_special_token() ? MarkupType::special_token : MarkupType::decoration, end};
}

Markup read_fence_or_emphasis(std::string_view text, std::size_t offset) {
  const std::size_t end = std::min(text.find_first_not_of(text[offset], offset), text.size());
  if (end - offset < 3 || text[offset] == '*') return {MarkupType::decoration, end};
  const std::string_view language =
      ascii::is_letter(ascii::get_byte(text, end)) ? ascii::take_while(text.substr(end), ascii::is_word_byte) : "";
  if (!is_reasoning_name(language)) return {MarkupType::fence, end + language.size()};
  // Reasoning may contain nested fences, each opened with a language name.
  const std::string_view delimiter = text.substr(offset, 3);
  std::size_t depth = 1;
  for (std::size_t cursor = text.find(delimiter, end); cursor != text.npos; cursor = text.find(delimiter, cursor)) {
    cursor = std::min(text.find_first_not_of(delimiter.front(), cursor), text.size());
    ascii::is_letter(ascii::get_byte(text, cursor)) ? ++depth : --depth;
    if (depth == 0) return {MarkupType::reasoning, cursor};
  }
  return {MarkupType::unclosed_reasoning, text.size()};
}

/// Returns true if `text` ends with a generic type whose argument may be in lower case, such as `std::vector`.
bool ends_with_template_name(std::string_view text) {
  constexpr std::string_view names[] = {"vector",   "Vec",     "List", "Array", "Option",
                                        "Optional", "Promise", "Set",  "Map"};
  std::size_t start = text.size();
  while (start > 0 && ascii::is_word_byte(text[start - 1])) --start;
  return text.substr(0, start).ends_with("::") || std::ranges::contains(names, text.substr(start));
}

/// The first byte of every tag and token above.
bool may_start_tag(char byte) { return byte == '<' || byte == '[' || byte == "◁"[0]; }

}  // namespace

Markup read_markup(std::string_view text, std::size_t offset) {
  const char first = ascii::get_byte(text, offset);
  if (may_start_tag(first)) return read_tag_or_token(text, offset);
  if (first == '`' || first == '~' || first == '*') return read_fence_or_emphasis(text, offset);
  return offset == 0 ? read_reasoning_phrase(text) : Markup();
}

bool may_become_reasoning_phrase(std::string_view text) {
  const std::string_view start = ascii::trim_start(text);
  return bare_channel.starts_with(start) || std::ranges::any_of(reasoning_pairs, [&](const ReasoningPair& pair) {
           return pair.is_phrase && pair.open.starts_with(start);
         });
}

std::size_t find_tag_end(std::string_view text, std::size_t offset) {
  const std::size_t size = read_angle_tag(text.substr(offset)).text.size();
  return size == 0 ? 0 : offset + size;
}

bool is_type_argument(std::string_view text, std::size_t offset) {
  if (!ascii::is_word_byte(ascii::get_byte(text, offset - 1))) return false;
  const AngleTag tag = read_angle_tag(text.substr(offset));
  if (tag.is_closing || tag.is_special_token() || !is_reasoning_name(tag.name)) return false;
  // `Hello<think>` and `Hello<THINK>` open reasoning; a type name is capitalised.
  const auto is_upper = [](char byte) { return byte != ascii::to_lower(byte); };
  const bool is_capitalised = is_upper(tag.name[0]) && !is_upper(tag.name[1]);
  if (!is_capitalised && !ends_with_template_name(text.substr(0, offset))) return false;
  // It also opens reasoning if the next tag of that name closes it.
  for (std::size_t cursor = text.find('<', offset + 1); cursor != text.npos; cursor = text.find('<', cursor + 1)) {
    const AngleTag next = read_angle_tag(text.substr(cursor));
    if (ascii::equals_ignoring_case(next.name, tag.name)) return !next.is_closing;
  }
  return true;
}

bool is_reasoning_end(std::string_view text, std::size_t offset) {
  return may_start_tag(text[offset]) && find_reasoning_end(text, offset) != 0;
}

bool is_line_end(std::string_view text, std::size_t offset) {
  while (offset < text.size() && text[offset] != '\n') {
    const Markup markup =
        ascii::is_space(text[offset]) ? Markup{MarkupType::decoration, offset + 1} : read_markup(text, offset);
    if (markup.type != MarkupType::decoration) return markup.type != MarkupType::none;
    offset = markup.end;
  }
  return true;
}

}  // namespace gatelang::runtime
