#include "salvage/free_text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <optional>
#include <string>
#include <vector>

#include "salvage/error_messages.hpp"
#include "salvage/markup.hpp"
#include "text/ascii.hpp"
#include "text/utf8.hpp"

namespace gatelang::runtime {
namespace {

/// The first bytes of code spans, fences, tags and tokens.
constexpr auto markup_first_bytes = [] {
  std::array<bool, 256> table = {};
  for (const char byte : {'<', '[', '`', '~', "◁"[0]}) table[static_cast<unsigned char>(byte)] = true;
  return table;
}();

/// Chat-template markers that are not of the form `<|name|>`, or that include a role or channel name.
constexpr std::string_view turn_markers[] = {
    "<|start|>assistant",
    "<|channel|>final",
    "<|im_start|>assistant",
    "<|start_header_id|>assistant",
    "<|turn>model",
    "<start_of_turn>model",
    "<end_of_turn>",
    "<eos>",
    "<bos>",
    "<seed:eos>",
    "[e~[",
};

/// Text after a tag that shows that the sentence is about the tag.
constexpr std::string_view mention_suffixes[] = {" tag", " token", " block", " element", " marker", " delimiter"};
/// Text between two tags that a sentence is about.
constexpr std::string_view mention_separators[] = {" and ", " or ", "...", " ... ", "…", " … "};

std::size_t count_run(std::string_view text, std::size_t offset) {
  return std::min(text.find_first_not_of(text[offset], offset), text.size()) - offset;
}

bool is_line_start(std::string_view text, std::size_t offset) {
  const std::size_t previous = text.substr(0, offset).find_last_not_of(" \t>");
  return previous == text.npos || text[previous] == '\n';
}

/// Returns the offset past the code span that opens at `offset`, or 0 if it does not close on its line.
std::size_t find_code_span_end(std::string_view text, std::size_t offset, std::size_t run_length) {
  // The limit keeps the time linear for a line of unmatched backtick runs.
  constexpr std::size_t max_span_bytes = 1024;
  text = text.substr(0, offset + run_length + max_span_bytes);
  for (std::size_t index = offset + run_length; index < text.size() && text[index] != '\n';) {
    const std::size_t length = text[index] == '`' ? count_run(text, index) : 0;
    if (length == run_length) return index + length;
    index += std::max<std::size_t>(length, 1);
  }
  return 0;
}

/// Returns the offset past the fence that closes the code block at `offset`, or 0 if there is none.
std::size_t find_code_block_end(std::string_view text, std::size_t offset, std::size_t run_length) {
  for (std::size_t index = text.find(text[offset], offset + run_length); index != text.npos;) {
    const std::size_t end = index + count_run(text, index);
    if (end - index >= run_length && is_line_start(text, index) && !ascii::is_letter(ascii::get_byte(text, end)))
      return end;
    index = text.find(text[offset], end);
  }
  return 0;
}

/// One linear pass that splits a text into content and removed spans.
class FreeTextScanner {
 public:
  FreeTextScanner(std::string_view text, Arena& arena) : text_(text), arena_(arena) {}

  std::expected<SalvagedText, SalvageError> scan() {
    for (std::size_t offset = scan_opening_phrase(); offset < text_.size() && !error_;) {
      offset = markup_first_bytes[static_cast<unsigned char>(text_[offset])] ? scan_markup(offset) : offset + 1;
    }
    if (removed_.empty() && !error_) [[likely]]
      return SalvagedText{text_};
    if (!error_) append_content(text_.size());
    if (error_) return std::unexpected(*error_);
    return SalvagedText{join_content(), arena_.copy_array(std::span<const std::string_view>(removed_))};
  }

 private:
  std::size_t scan_opening_phrase() {
    if (markup_first_bytes[static_cast<unsigned char>(ascii::get_byte(text_, 0))]) return 0;
    const Markup markup = read_markup(text_, 0);
    // Without its closing phrase, "Here is my thought process:" is an ordinary sentence.
    const bool is_unclosed =
        markup.type == Markup::Type::unclosed_reasoning && !ascii::trim_start(text_).starts_with("Here");
    return is_unclosed || markup.type == Markup::Type::reasoning ? remove_reasoning(0, markup) : 0;
  }

  /// Each `scan_` and `remove_` function returns the offset at which the scan continues.
  std::size_t scan_markup(std::size_t offset) {
    if (text_[offset] == '`' || text_[offset] == '~') return scan_code(offset);
    if (const std::size_t end = skip_mention(offset)) return end;
    if (is_type_argument(text_, offset)) return offset + 1;
    const std::string_view rest = text_.substr(offset);
    for (const std::string_view marker : turn_markers) {
      if (rest.starts_with(marker)) return remove_token(offset, offset + marker.size());
    }
    has_strikethrough_ = has_strikethrough_ || rest.starts_with("<s>") || rest.starts_with("<s ");
    if (rest.starts_with("</s>") && !has_strikethrough_) return remove_token(offset, offset + 4);
    const Markup markup = read_markup(text_, offset);
    switch (markup.type) {
      case Markup::Type::reasoning:
      case Markup::Type::unclosed_reasoning: return remove_reasoning(offset, markup);
      case Markup::Type::reasoning_end: return remove_preceding_reasoning(offset, markup.end);
      case Markup::Type::special_token: {
        // `<|>` and `<|x + y|>` are operators and mathematics.
        const std::string_view token = rest.substr(0, markup.end - offset);
        const bool is_name = !token.contains(' ') && std::ranges::count_if(token, ascii::is_letter) > 1;
        return is_name ? remove_token(offset, markup.end) : markup.end;
      }
      default: return offset + 1;
    }
  }

  /// Skips a closed code span or block. The text after an unclosed one is still scanned for reasoning.
  std::size_t scan_code(std::size_t offset) {
    const std::size_t run_length = count_run(text_, offset);
    if (const std::size_t end = text_[offset] == '`' ? find_code_span_end(text_, offset, run_length) : 0) return end;
    if (run_length < 3 || !is_line_start(text_, offset)) return offset + run_length;
    if (const Markup markup = read_markup(text_, offset); markup.type != Markup::Type::fence) {
      return remove_reasoning(offset, markup);
    }
    const std::size_t end = has_unclosed_fence_ ? 0 : find_code_block_end(text_, offset, run_length);
    has_unclosed_fence_ = end == 0;
    return std::max(end, offset + run_length);
  }

  /// Returns the offset past a tag that the sentence is about, as in "it strips <think> tags"; otherwise 0.
  std::size_t skip_mention(std::size_t offset) const {
    const char previous = ascii::get_byte(text_, offset - 1);
    if (text_[offset] != '<' || !ascii::is_one_of(previous, " \"'(")) return 0;
    const std::size_t end = find_tag_end(text_, offset);
    if (end == 0) return 0;
    const std::string_view rest = text_.substr(end);
    const bool is_quoted = ascii::is_one_of(previous, "\"'") && rest.starts_with(previous);
    if (is_quoted || ascii::starts_with_any(rest, mention_suffixes)) return end;
    for (const std::string_view separator : mention_separators) {
      if (rest.starts_with(separator)) return find_tag_end(text_, end + separator.size());
    }
    return 0;
  }

  std::size_t remove_reasoning(std::size_t start, Markup markup) {
    if (markup.type == Markup::Type::unclosed_reasoning)
      record_error(FailureCode::truncated, start, "a reasoning block is never closed");
    has_reasoning_ = true;
    return remove_span(start, markup.end);
  }

  /// A lone closing tag ends reasoning that the prompt opened, unless the text before it may be part of the answer.
  std::size_t remove_preceding_reasoning(std::size_t start, std::size_t end) {
    const std::string_view before = text_.substr(content_start_, start - content_start_);
    const bool is_in_sentence = before.ends_with(' ') && !is_line_end(text_, end) &&
                                !ascii::is_one_of(ascii::get_byte(before, before.size() - 2), ".!?\n");
    if ((has_reasoning_ && !is_blank(before)) || !content_.empty() || is_in_sentence) {
      record_error(FailureCode::ambiguous, start,
                   "a closing tag has no opening tag, and the text before it may be reasoning");
    }
    has_reasoning_ = true;
    return remove_span(content_start_, end);
  }

  std::size_t remove_token(std::size_t start, std::size_t end) {
    remove_span(start, end);
    if (!content_.empty() && turn_end_ == text_.npos) turn_end_ = start;
    return end;
  }

  std::size_t remove_span(std::size_t start, std::size_t end) {
    append_content(start);
    removed_.push_back(text_.substr(start, end - start));
    return content_start_ = end;
  }

  void append_content(std::size_t end) {
    const std::string_view span = text_.substr(content_start_, end - content_start_);
    const bool is_blank_span = is_blank(span);
    if (!is_blank_span && turn_end_ != text_.npos)
      record_error(FailureCode::ambiguous, turn_end_, "text continues after a special token");
    if (!is_blank_span || !content_.empty()) content_.push_back(span);
  }

  /// Trims white space only at an end where something was removed. An indented first line keeps its indentation.
  std::string_view join_content() {
    if (content_.empty()) return {};
    const bool trims_start = content_.front().data() != text_.data();
    const bool trims_end = is_blank(content_.back());
    std::string_view joined = content_.front();
    if (content_.size() > 1) {
      std::string buffer;
      for (const std::string_view span : content_) buffer += span;
      joined = arena_.copy_text(buffer);
    }
    if (trims_start) {
      const std::string_view padding = ascii::take_while(joined, ascii::is_space);
      joined.remove_prefix(padding.contains('\n') ? padding.rfind('\n') + 1 : padding.size());
    }
    return trims_end ? ascii::trim_end(joined) : joined;
  }

  void record_error(FailureCode code, std::size_t offset, std::string_view reason) {
    if (error_) return;
    error_ = {code, arena_.copy_text(fmt::format("{}: {}", format_position(text_, offset), reason)), offset};
  }

  const std::string_view text_;
  Arena& arena_;
  std::vector<std::string_view> content_;
  std::vector<std::string_view> removed_;
  std::optional<SalvageError> error_;
  /// The offset past the last removed span.
  std::size_t content_start_ = 0;
  /// The offset of the first special token that follows content.
  std::size_t turn_end_ = std::string_view::npos;
  bool has_reasoning_ = false;
  bool has_unclosed_fence_ = false;
  bool has_strikethrough_ = false;
};

}  // namespace

std::expected<SalvagedText, SalvageError> salvage_free_text(std::string_view text, Arena& arena) {
  const auto result = FreeTextScanner(text, arena).scan();
  if (!result || result->removed.empty()) return result;
  // A removal can join two halves of a tag, or break the code span around one.
  const auto rescanned = FreeTextScanner(result->text, arena).scan();
  if (rescanned && rescanned->removed.empty()) return result;
  return std::unexpected(
      SalvageError{FailureCode::ambiguous, "markup remains after reasoning and special tokens are removed"});
}

}  // namespace gatelang::runtime
