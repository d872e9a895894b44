#include "source/source.hpp"

#include <algorithm>

#include "json/syntax_errors.hpp"
#include "text/utf8.hpp"

namespace gatelang::lang {

Source::Source(std::string_view name, std::string_view text, bool is_standard)
    : name_(name), text_(text), is_standard_(is_standard) {
  if (text_.starts_with(runtime::byte_order_mark)) text_.remove_prefix(runtime::byte_order_mark.size());
  for (std::size_t offset = text_.find('\n'); offset != std::string_view::npos; offset = text_.find('\n', offset + 1)) {
    line_starts_.push_back(static_cast<std::uint32_t>(offset + 1));
  }
}

std::uint32_t Source::get_line(std::uint32_t offset) const {
  return static_cast<std::uint32_t>(std::ranges::upper_bound(line_starts_, offset) - line_starts_.begin()) + 1;
}

std::uint32_t Source::get_column(std::uint32_t offset) const {
  const std::uint32_t start = get_line_start(get_line(offset));
  return static_cast<std::uint32_t>(runtime::count_code_points(text_.substr(start, offset - start))) + 1;
}

std::string_view Source::get_line_text(std::uint32_t line) const {
  std::string_view rest = text_.substr(get_line_start(line));
  rest = rest.substr(0, rest.find('\n'));
  if (rest.ends_with('\r')) rest.remove_suffix(1);
  return rest;
}

std::string Source::get_doc_comment(std::uint32_t offset) const {
  const auto strip_indentation = [](std::string_view text) {
    return text.substr(std::min(text.find_first_not_of(" \t"), text.size()));
  };
  const std::uint32_t item_line = get_line(offset);
  if (strip_indentation(text_.substr(get_line_start(item_line))).data() != text_.data() + offset) return {};
  std::uint32_t first_line = item_line;
  while (first_line > 1 && strip_indentation(get_line_text(first_line - 1)).starts_with("##")) --first_line;
  std::string doc;
  for (std::uint32_t line = first_line; line < item_line; ++line) {
    if (line > first_line) doc += '\n';
    doc += strip_indentation(strip_indentation(get_line_text(line)).substr(2));
  }
  return doc;
}

std::string Span::summarize() const {
  constexpr std::size_t max_length = 100;
  std::string line;
  bool after_break = false;
  for (const char character : text()) {
    if (line.size() > max_length * 4) break;
    const bool is_break = character == '\n' || character == '\r';
    if (is_break && !after_break) line += ' ';
    after_break = is_break || (after_break && (character == ' ' || character == '\t'));
    if (!after_break) line += character;
  }
  return runtime::escape_for_display(line, max_length);
}

}  // namespace gatelang::lang
