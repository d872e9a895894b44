#include "free_text/html_tags.hpp"

#include <algorithm>
#include <array>

#include "free_text/byte_search.hpp"
#include "free_text/text_range.hpp"

namespace gatelang::runtime {
namespace {

constexpr bool is_tag_space(char byte) { return is_space_or_tab(byte) || is_line_break(byte); }

/// Returns the end of the value at `offset`, or `offset` if there is none.
std::size_t skip_attribute_value(std::string_view text, std::size_t offset) {
  const char quote = ascii::get_byte(text, offset);
  if (quote == '"' || quote == '\'') {
    const std::size_t closer = text.find(quote, offset + 1);
    return closer == std::string_view::npos ? offset : closer + 1;
  }
  return skip_forward(text, offset, [](char byte) {
    return static_cast<unsigned char>(byte) > ' ' && !ascii::is_one_of(byte, "\"'=<>`");
  });
}

/// Returns the end of the CommonMark open tag at `opener`, or 0 if it is malformed.
std::size_t find_open_tag_end(std::string_view text, std::size_t opener) {
  std::size_t end =
      skip_forward(text, opener + 1, [](char byte) { return ascii::is_alphanumeric(byte) || byte == '-'; });
  for (;;) {
    const std::size_t name = skip_forward(text, end, is_tag_space);
    if (text.substr(name).starts_with('>')) return name + 1;
    if (text.substr(name).starts_with("/>")) return name + 2;
    if (name == end || !ascii::is_letter(ascii::get_byte(text, name))) return 0;
    end =
        skip_forward(text, name, [](char byte) { return ascii::is_word_byte(byte) || ascii::is_one_of(byte, ".:-"); });
    const std::size_t equals = skip_forward(text, end, is_tag_space);
    if (ascii::get_byte(text, equals) != '=') continue;
    const std::size_t value = skip_forward(text, equals + 1, is_tag_space);
    end = skip_attribute_value(text, value);
    if (end == value) return 0;
  }
}

}  // namespace

void HtmlTagTracker::scan_angle_bracket(std::size_t offset) {
  const std::string_view rest = text_.substr(offset + 1);
  constexpr std::array<std::string_view, 6> raw_block_openers{"!", "?", "pre", "script", "style", "textarea"};
  may_be_in_raw_block_ = may_be_in_raw_block_ || std::ranges::any_of(raw_block_openers, [&](std::string_view opener) {
                           return ascii::equals_ignoring_case(rest.substr(0, opener.size()), opener);
                         });
  if (has_open_anchor() && ascii::equals_ignoring_case(rest.substr(0, 3), "/a>") && !is_escaped(text_, offset))
    --open_anchor_count_;
  if (!ascii::is_letter(ascii::get_byte(rest, 0))) return;
  if (ascii::to_lower(rest[0]) == 'a' && !ascii::is_alphanumeric(ascii::get_byte(rest, 1))) ++open_anchor_count_;
  opener_ = offset;
  tag_end_.reset();
}

bool HtmlTagTracker::is_in_unambiguous_tag(std::size_t offset) {
  if (!tag_end_) tag_end_ = find_unambiguous_tag_end();
  return offset < *tag_end_;
}

std::size_t HtmlTagTracker::find_unambiguous_tag_end() {
  // The limit keeps the scan linear.
  constexpr std::size_t max_tag_size = 4096;
  const std::size_t end = find_open_tag_end(text_.substr(0, opener_ + max_tag_size), opener_);
  if (end == 0 || is_escaped(text_, opener_)) return 0;
  const std::string_view tag = TextRange{opener_, end}.slice(text_);
  if (tag.find_first_of("|`") != std::string_view::npos) return 0;
  return std::ranges::any_of(tag, is_line_break) && may_split_into_blocks(tag) ? 0 : end;
}

bool HtmlTagTracker::may_split_into_blocks(std::string_view tag) {
  if (opener_ >= paragraph_end_) {
    const std::size_t blank_line = TextRange{paragraph_end_, opener_}.slice(text_).rfind("\n\n");
    const std::size_t begin = paragraph_end_ + (blank_line == std::string_view::npos ? 0 : blank_line);
    paragraph_end_ = std::min(text_.find("\n\n", opener_), text_.size());
    may_be_in_table_ = TextRange{begin, paragraph_end_}.slice(text_).contains('|');
  }
  if (may_be_in_raw_block_ || may_be_in_table_) return true;

  // The first line may be a heading, a fence, a link definition or indented code.
  const std::size_t line_start = skip_backward(text_, opener_, [](char byte) { return !is_line_break(byte); });
  const std::string_view line = TextRange{line_start, opener_}.slice(text_);
  const std::string_view indentation = ascii::take_while(line, is_space_or_tab);
  constexpr std::array<std::string_view, 6> block_markers{"# ", "\t", "    ", "```", "~~~", "]:"};
  if (std::ranges::any_of(block_markers,
                          [&](std::string_view marker) { return line.substr(indentation.size()).contains(marker); }))
    return true;

  const bool may_be_code = indentation.size() >= 4 || indentation.contains('\t');
  // No block starts with a letter, a quote or a slash.
  for (std::size_t offset = 0; (offset = tag.find_first_of("\r\n", offset)) != std::string_view::npos;) {
    offset += tag.substr(offset).starts_with("\r\n") ? 2 : 1;
    const char first = ascii::get_byte(tag, skip_forward(tag, offset, is_space_or_tab));
    if ((may_be_code && !tag.substr(offset).starts_with(indentation)) ||
        !(ascii::is_letter(first) || ascii::is_one_of(first, "\"'/")))
      return true;
  }
  return false;
}

}  // namespace gatelang::runtime
