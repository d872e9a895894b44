#include "free_text/ambiguous_blocks.hpp"

#include <md4c.h>

#include <algorithm>
#include <cstdint>
#include <map>
#include <string>

#include "free_text/byte_search.hpp"
#include "free_text/text_range.hpp"

namespace gatelang::runtime {
namespace {

/// Markdown with a blank line before each indented fence. After a blank line, md4c applies the indentation of the
/// enclosing list items correctly, and reads a fence that is indented too far as indented code.
struct SeparatedFences {
  std::string text;
  /// The source offset of each indented fence, by its offset in `text`.
  std::map<std::size_t, std::size_t> source_offsets;
};

SeparatedFences separate_fences(std::string_view markdown) {
  SeparatedFences separated;
  std::size_t copied_size = 0;
  for (std::size_t offset = 0; (offset = find_any_byte<'`', '~'>(markdown, offset)) < markdown.size();) {
    const std::size_t fence = offset;
    offset = skip_forward(markdown, fence, [&](char byte) { return byte == markdown[fence]; });
    if (offset - fence < 3) continue;
    const std::size_t line_start =
        skip_backward(markdown, fence, [](char byte) { return ascii::is_one_of(byte, " \t>"); });
    const std::string_view prefix = TextRange{line_start, fence}.slice(markdown);
    if (line_start == 0 || !is_line_break(markdown[line_start - 1])) continue;
    if (!prefix.contains('\t') && !prefix.contains("    ")) continue;
    separated.text.append(TextRange{copied_size, fence}.slice(markdown)).append("\n").append(prefix);
    separated.source_offsets[separated.text.size()] = copied_size = fence;
  }
  if (copied_size > 0) separated.text += markdown.substr(copied_size);
  // Links do not affect blocks, and references to a long definition would take quadratic time.
  std::ranges::replace(separated.text, '[', 'x');
  return separated;
}

struct FenceSearch {
  const SeparatedFences& separated;
  std::size_t source_offset;
  bool is_in_indented_code = false;
};

/// md4c opens a block at a fence that is indented too far, where CommonMark continues the paragraph.
std::size_t find_overindented_fence(std::string_view markdown, Budget& budget) {
  const SeparatedFences separated = separate_fences(markdown);
  if (separated.text.empty()) return markdown.size();
  budget.charge_bytes(2 * separated.text.size());
  FenceSearch search{separated, markdown.size()};
  MD_PARSER parser{};
  parser.enter_block = [](MD_BLOCKTYPE type, void* detail, void* self) {
    static_cast<FenceSearch*>(self)->is_in_indented_code =
        type == MD_BLOCK_CODE && static_cast<const MD_BLOCK_CODE_DETAIL*>(detail)->fence_char == 0;
    return 0;
  };
  parser.leave_block = [](MD_BLOCKTYPE, void*, void*) { return 0; };
  parser.enter_span = parser.leave_span = [](MD_SPANTYPE, void*, void*) { return 0; };
  parser.text = [](MD_TEXTTYPE, const MD_CHAR* text, MD_SIZE, void* self) {
    auto& [fences, source_offset, is_in_indented_code] = *static_cast<FenceSearch*>(self);
    if (!is_in_indented_code) return 0;
    // `text` may point to one of md4c's own constants.
    const auto fence = fences.source_offsets.find(reinterpret_cast<std::uintptr_t>(text) -
                                                  reinterpret_cast<std::uintptr_t>(fences.text.data()));
    if (fence != fences.source_offsets.end()) source_offset = std::min(source_offset, fence->second);
    return 0;
  };
  for (const unsigned flags : {MD_DIALECT_COMMONMARK, MD_FLAG_NOHTML}) {
    parser.flags = flags;
    md_parse(separated.text.data(), static_cast<MD_SIZE>(separated.text.size()), &parser, &search);
  }
  return search.source_offset;
}

/// `prefix` is the indentation and the markers of quotes and list items, and `content` is the rest of the line.
bool is_ambiguous_line(std::string_view prefix, std::string_view content) {
  // md4c does not close a fence that a tab follows, and a `|` can make the line a table's header.
  if (content.starts_with("```") || content.starts_with("~~~")) return content.contains('\t') || content.contains('|');
  // Parsers expand a tab in a container to different widths, and not all let a list item start with indented code.
  const std::string_view item = prefix.substr(std::min(prefix.find_first_of("-+*.)"), prefix.size()));
  return (prefix.contains('>') && prefix.contains('\t')) || item.contains('\t') || item.contains("     ");
}

/// md4c lets a list item of only white space interrupt a paragraph.
bool is_blank_list_item(std::string_view prefix) {
  const std::string_view markers = ascii::trim_end(prefix);
  const bool is_rule = markers.size() == prefix.size() && (markers.ends_with("--") || markers.ends_with("**"));
  return !markers.empty() && ascii::is_one_of(markers.back(), "-+*.)") && !is_rule;
}

/// Follows fenced blocks. If the list item or the quote around one ends first, md4c can take the next fence for its
/// end.
class FenceTracker {
 public:
  /// `prefix_size` includes list markers. Returns false if `line` is outside the container of the open block.
  bool add_line(std::string_view line, std::size_t prefix_size) {
    if (!fence_.empty()) prefix_size = skip_forward(line, 0, [](char byte) { return ascii::is_one_of(byte, " \t>"); });
    const std::string_view prefix = line.substr(0, prefix_size);
    const std::string_view content = line.substr(prefix_size);
    const std::string_view run = content.substr(0, content.find_first_not_of(content.substr(0, 1)));
    const std::string_view info = content.substr(run.size());
    if (fence_.empty()) {
      if (run.starts_with("~~~") || (run.starts_with("```") && !info.contains('`'))) {
        fence_ = run;
        prefix_ = prefix;
      }
      return true;
    }
    const auto quote_depth = std::ranges::count(prefix, '>');
    const auto fence_quote_depth = std::ranges::count(prefix_, '>');
    if (quote_depth < fence_quote_depth || (!content.empty() && prefix_ != " " && prefix.size() < prefix_.size()))
      return false;
    if (quote_depth == fence_quote_depth && prefix.size() < prefix_.size() + 4 && run.starts_with(fence_) &&
        ascii::trim_end(info).empty())
      fence_ = {};
    return true;
  }

 private:
  /// The opening fence of the open block, and what precedes it on its line.
  std::string_view fence_;
  std::string_view prefix_;
};

std::size_t find_ambiguous_line(std::string_view markdown, std::string_view prose) {
  FenceTracker fences;
  bool follows_quote = false;
  for (std::size_t start = 0, end = 0; start < markdown.size(); start = end + 1) {
    const std::size_t content_start =
        skip_forward(markdown, start, [](char byte) { return ascii::is_one_of(byte, " \t>-+*.)0123456789"); });
    end = find_any_byte<'\n', '\r'>(markdown, content_start);
    const std::string_view prefix = TextRange{start, content_start}.slice(prose);
    // CRLF is one line break.
    if (start == end && start > 0 && markdown.substr(start - 1).starts_with("\r\n")) continue;
    if (!fences.add_line(TextRange{start, end}.slice(markdown), prefix.size()) ||
        is_ambiguous_line(prefix, TextRange{content_start, end}.slice(markdown)) ||
        (content_start == end && is_blank_list_item(prefix)))
      return start;
    // In some parsers, a `>` continues a block quote however far it is indented.
    const std::size_t marker = skip_forward(markdown, start, is_space_or_tab);
    const bool has_quote_marker = ascii::get_byte(markdown, marker) == '>';
    if (follows_quote && has_quote_marker && prose[marker] != '>') return start;
    follows_quote = prefix.contains('>');
  }
  return markdown.size();
}

}  // namespace

std::size_t find_ambiguous_block(std::string_view markdown, std::string_view prose, Budget& budget) {
  return std::min(find_overindented_fence(markdown, budget), find_ambiguous_line(markdown, prose));
}

}  // namespace gatelang::runtime
