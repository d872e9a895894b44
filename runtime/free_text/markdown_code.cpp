#include "free_text/markdown_code.hpp"

#include <md4c.h>

#include <algorithm>
#include <functional>
#include <iterator>
#include <utility>
#include <vector>

#include "free_text/ambiguous_blocks.hpp"
#include "free_text/byte_search.hpp"
#include "free_text/text_range.hpp"

namespace gatelang::runtime {
namespace {

constexpr bool is_backtick(char byte) { return byte == '`'; }

/// Faster than `text.contains` if `second` is rarer than `first`.
bool contains_pair(std::string_view text, char first, char second) {
  for (std::size_t offset = 0; (offset = text.find(second, offset + 1)) != std::string_view::npos;) {
    if (text[offset - 1] == first) return true;
  }
  return false;
}

/// Whether a line could be the delimiter row of a table.
bool has_table_delimiter(std::string_view text) {
  for (std::size_t offset = 0; (offset = text.find('-', offset)) != std::string_view::npos;) {
    const auto is_delimiter = [](char byte) { return ascii::is_one_of(byte, "|:-> \t"); };
    const std::size_t begin = skip_backward(text, offset, is_delimiter);
    offset = skip_forward(text, offset, is_delimiter);
    if ((begin == 0 || is_line_break(text[begin - 1])) && (offset == text.size() || is_line_break(text[offset])))
      return true;
  }
  return false;
}

/// Whether `text`, which is outside code, has a backtick or starts a link or a tag that could contain the next one.
/// Parsers then pair the following backticks differently.
bool may_capture_backtick(std::string_view text) {
  for (std::size_t offset = 0; offset < text.size(); ++offset) {
    const char next = ascii::get_byte(text, offset + 1);
    char closer = 0;
    // A comment or a processing instruction does not end at the first `>`.
    if (text[offset] == '`' || (text[offset] == '<' && (next == '!' || next == '?'))) return true;
    if (text[offset] == ']' && (next == '(' || next == '[')) closer = text[++offset] == '(' ? ')' : ']';
    if (text[offset] == '<' && !ascii::is_space(next)) closer = '>';
    if (closer == 0) continue;
    const std::size_t end = text.find_first_of("\"'`\\()<>[]", offset + 1);
    if (end == std::string_view::npos || text[end] != closer) return true;
  }
  return false;
}

/// A tag on the line after a link definition starts an HTML block in some parsers, and continues a paragraph in others.
bool may_start_html_block(std::string_view paragraph) {
  return paragraph.find('<', paragraph.find('\n', paragraph.find("]:"))) != std::string_view::npos;
}

/// Collects the code of one parse. md4c reports no offsets, but its text pointers point into the input.
class CodeCollector {
 public:
  CodeCollector(std::string_view text, bool may_have_table) : text_(text), may_have_table_(may_have_table) {}

  /// Returns the ranges of code, in ascending order.
  std::vector<TextRange> collect_code(unsigned flags) && {
    MD_PARSER parser{};
    parser.flags = flags;
    parser.enter_block = [](MD_BLOCKTYPE, void*, void*) { return 0; };
    parser.leave_block = [](MD_BLOCKTYPE type, void* detail, void* self) {
      if (type == MD_BLOCK_CODE && static_cast<const MD_BLOCK_CODE_DETAIL*>(detail)->fence_char == '`')
        static_cast<CodeCollector*>(self)->skip_closing_fence();
      return 0;
    };
    parser.enter_span = [](MD_SPANTYPE type, void* detail, void* self) {
      return static_cast<CodeCollector*>(self)->enter_span(type, detail);
    };
    parser.leave_span = [](MD_SPANTYPE type, void*, void* self) {
      if (type == MD_SPAN_CODE) static_cast<CodeCollector*>(self)->leave_code_span();
      return 0;
    };
    parser.text = [](MD_TEXTTYPE type, const MD_CHAR* text, MD_SIZE size, void* self) {
      if (type == MD_TEXT_CODE) static_cast<CodeCollector*>(self)->add_code(text, size);
      return 0;
    };
    // If the parse stops early, the remaining text is not code.
    md_parse(text_.data(), static_cast<MD_SIZE>(text_.size()), &parser, this);
    return std::move(code_);
  }

 private:
  /// Returns nonzero to stop the parse if references expand to far more than the text, which takes quadratic time.
  int enter_span(MD_SPANTYPE type, const void* detail) {
    if (type == MD_SPAN_CODE) span_ = TextRange();
    const auto add_sizes = [&](const MD_ATTRIBUTE& target, const MD_ATTRIBUTE& title) {
      attribute_size_ += std::size_t{target.size} + title.size;
    };
    if (type == MD_SPAN_A) {
      const auto& link = *static_cast<const MD_SPAN_A_DETAIL*>(detail);
      add_sizes(link.href, link.title);
    } else if (type == MD_SPAN_IMG) {
      const auto& image = *static_cast<const MD_SPAN_IMG_DETAIL*>(detail);
      add_sizes(image.src, image.title);
    }
    constexpr std::size_t max_expansion = 16;
    return attribute_size_ > max_expansion * text_.size() ? -1 : 0;
  }

  void add_code(const char* data, std::size_t size) {
    // Line breaks and indentation are passed as pointers to md4c's own constants.
    if (std::less()(data, text_.data()) || !std::less()(data, text_.data() + text_.size())) return;
    const auto begin = static_cast<std::size_t>(data - text_.data());
    if (span_) {
      span_ = {span_->empty() ? begin : span_->begin, begin + size};
    } else {
      const std::string_view before = get_paragraph_before(begin);
      // In some parsers, a `>` continues a block quote however far it is indented.
      const bool may_continue_quote = text_[begin] == '>' && before.contains('>');
      is_block_ambiguous_ = is_block_ambiguous_ || may_continue_quote || may_start_html_block(before);
      add_range({begin, begin + size});
      scanned_size_ = begin + size;
    }
  }

  /// Returns the text before `offset` that follows both the previous code and the last blank line.
  std::string_view get_paragraph_before(std::size_t offset) const {
    const std::string_view before = TextRange{std::min(scanned_size_, offset), offset}.slice(text_);
    const std::size_t blank = std::min(before.rfind("\n\n"), before.rfind("\n\r\n"));
    return blank == std::string_view::npos ? before : before.substr(blank + 1);
  }

  void skip_closing_fence() {
    const std::size_t fence =
        skip_forward(text_, scanned_size_, [](char byte) { return ascii::is_space(byte) || byte == '>'; });
    scanned_size_ = text_.substr(fence).starts_with("```") ? skip_forward(text_, fence, is_backtick) : fence;
  }

  void leave_code_span() {
    const TextRange span = span_.value_or(TextRange());
    span_.reset();
    if (span.empty() || span.begin < scanned_size_) return;
    const std::size_t opener = skip_backward(text_, skip_backward(text_, span.begin, is_space_or_tab), is_backtick);
    const std::string_view before = get_paragraph_before(opener);
    if (scanned_size_ + before.size() < opener) is_ambiguous_ = false;
    is_block_ambiguous_ = is_block_ambiguous_ || may_start_html_block(before);
    is_ambiguous_ = is_ambiguous_ || may_capture_backtick(before) || splits_differently(span.slice(text_));
    if (!is_ambiguous_) add_range(span);
    scanned_size_ = skip_forward(text_, skip_forward(text_, span.end, is_space_or_tab), is_backtick);
  }

  /// Whether a renderer may end a block or a table cell inside the code span.
  bool splits_differently(std::string_view code) const {
    for (std::size_t index = 0; index < code.size(); ++index) {
      if (is_line_break(code[index])) return true;
      if (may_have_table_ && code[index] == '|' &&
          (!code.substr(0, index).ends_with('\\') || code.substr(0, index).ends_with("\\\\")))
        return true;
    }
    return false;
  }

  void add_range(TextRange range) {
    if (!is_block_ambiguous_) code_.push_back(range);
  }

  std::string_view text_;
  bool may_have_table_;
  std::vector<TextRange> code_;
  /// The content of the current code span.
  std::optional<TextRange> span_;
  /// The end of the previous code.
  std::size_t scanned_size_ = 0;
  /// Parsers may disagree about the code spans from here to the next blank line.
  bool is_ambiguous_ = false;
  /// Parsers may disagree about the fences from here to the end.
  bool is_block_ambiguous_ = false;
  std::size_t attribute_size_ = 0;
};

/// Both arguments are sorted and disjoint.
std::vector<TextRange> intersect_ranges(const std::vector<TextRange>& lhs, const std::vector<TextRange>& rhs) {
  std::vector<TextRange> common;
  for (auto left = lhs.begin(), right = rhs.begin(); left != lhs.end() && right != rhs.end();) {
    const TextRange overlap{std::max(left->begin, right->begin), std::min(left->end, right->end)};
    if (overlap.begin < overlap.end) common.push_back(overlap);
    ++(left->end < right->end ? left : right);
  }
  return common;
}

/// Markdown in which a placeholder paragraph replaces each run of blocks that cannot open or close code or HTML. Such a
/// run is code only if it is in a fence, and then so is its placeholder.
class AbridgedMarkdown {
 public:
  /// `markdown` must have no CR, and no link definition, whose references any block could have.
  explicit AbridgedMarkdown(std::string_view markdown) {
    // An unindented line after a blank line closes every paragraph, table, quote and list item.
    const auto is_block_start = [&](std::size_t offset) {
      return static_cast<unsigned char>(markdown[offset]) > ' ' && offset >= 2 && markdown[offset - 2] == '\n';
    };
    text_.reserve(markdown.size() + placeholder.size());
    std::size_t copied_size = 0;
    std::size_t block_start = 0;
    bool is_retained = false;
    const auto end_block = [&](std::size_t block_end) {
      if (std::exchange(is_retained, false)) {
        append_placeholder({copied_size, block_start});
        text_ += TextRange{block_start, block_end}.slice(markdown);
        copied_size = block_end;
      }
      block_start = block_end;
    };
    for (std::size_t offset = 0, line_start = 0;; ++offset) {
      offset = find_any_byte<'\n', '`', '~', '<', '>', '\t'>(markdown, offset);
      if (offset < markdown.size() && markdown[offset] != '\n') {
        is_retained = true;
        continue;
      }
      is_retained = is_retained || may_be_indented_code(TextRange{line_start, offset}.slice(markdown));
      line_start = offset + 1;
      if (line_start >= markdown.size()) break;
      if (is_block_start(line_start)) end_block(line_start);
    }
    end_block(markdown.size());
    append_placeholder({copied_size, markdown.size()});
  }

  std::string_view text() const { return text_; }

  /// `range` is a range of code in `text()`.
  TextRange map_to_source(TextRange range) const {
    const auto next = std::ranges::upper_bound(omissions_, range.begin, {}, &Omission::offset);
    if (next == omissions_.begin()) return range;
    const auto& [offset, source] = *std::prev(next);
    if (range.begin == offset) return source;
    const std::size_t begin = source.end + (range.begin - offset - placeholder.size());
    return {begin, begin + (range.end - range.begin)};
  }

 private:
  static constexpr std::string_view placeholder = "x\n\n";
  struct Omission {
    /// The offset of the placeholder.
    std::size_t offset;
    TextRange source;
  };

  static bool may_be_indented_code(std::string_view line) {
    return ascii::take_while(line, [](char byte) { return ascii::is_one_of(byte, " -+*.)0123456789"); })
        .contains("    ");
  }

  void append_placeholder(TextRange source) {
    if (source.empty()) return;
    omissions_.push_back({text_.size(), source});
    text_ += placeholder;
  }

  std::string text_;
  std::vector<Omission> omissions_;
};

}  // namespace

std::optional<std::string> overwrite_markdown_code(std::string_view markdown, Budget& budget, bool uses_fast_paths) {
  const bool may_have_table = markdown.contains('|') && has_table_delimiter(markdown);
  std::vector<unsigned> dialects{MD_DIALECT_COMMONMARK};
  const auto add_variants = [&](unsigned flag) {
    for (std::size_t index = dialects.size(); index-- > 0;) dialects.push_back(dialects[index] | flag);
  };
  if (may_have_table) add_variants(MD_FLAG_TABLES);
  if (markdown.contains('<')) add_variants(MD_FLAG_NOHTML);
  // The indented lines after a footnote's definition are its text.
  if (contains_pair(markdown, '[', '^')) add_variants(MD_FLAG_NOINDENTEDCODEBLOCKS);

  std::optional<AbridgedMarkdown> abridged;
  if (uses_fast_paths && !markdown.contains('\r') && !contains_pair(markdown, ']', ':')) abridged.emplace(markdown);
  std::vector<TextRange> code;
  for (const unsigned flags : dialects) {
    budget.charge_bytes(markdown.size());
    auto ranges = CodeCollector(abridged ? abridged->text() : markdown, may_have_table).collect_code(flags);
    code = flags == dialects.front() ? std::move(ranges) : intersect_ranges(code, ranges);
  }
  std::optional<std::string> overwritten;
  for (TextRange range : code) {
    if (abridged) range = abridged->map_to_source(range);
    for (std::size_t offset = range.begin; offset < range.end; ++offset) {
      if (ascii::is_space(markdown[offset])) continue;
      if (!overwritten) overwritten = markdown;
      (*overwritten)[offset] = 'x';
    }
  }
  if (!overwritten) return std::nullopt;
  const std::size_t ambiguous_offset = find_ambiguous_block(markdown, *overwritten, budget);
  markdown.substr(ambiguous_offset).copy(overwritten->data() + ambiguous_offset, markdown.size());
  return overwritten;
}

}  // namespace gatelang::runtime
