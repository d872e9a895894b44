#include "source/diagnostics.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <tuple>

#include "text/name_matching.hpp"
#include "text/utf8.hpp"

namespace gatelang::lang {
namespace {

std::string escape_excerpt(std::string_view text) {
  std::string spaced(text);
  std::ranges::replace(spaced, '\t', ' ');
  return runtime::escape_for_display(spaced);
}

/// Formats `line` of the source, shortened around `span`, and a second line with carets under the span.
std::string format_excerpt(const Span& span, std::uint32_t line) {
  constexpr std::size_t context_bytes = 80;
  const std::string_view text = span.source->get_line_text(line);
  const auto align_to_code_point = [&](std::size_t offset) {
    offset = std::min(offset, text.size());
    while (offset < text.size() && runtime::is_continuation_byte(text[offset])) ++offset;
    return offset;
  };
  const std::size_t begin = std::min<std::size_t>(span.begin - span.source->get_line_start(line), text.size());
  const std::size_t end = align_to_code_point(begin + std::min<std::size_t>(span.end - span.begin, context_bytes));
  const std::size_t from = begin > context_bytes ? align_to_code_point(begin - context_bytes / 2) : 0;
  const std::size_t to = align_to_code_point(end + context_bytes);
  const std::string before = (from > 0 ? "…" : "") + escape_excerpt(text.substr(from, begin - from));
  const std::string marked = escape_excerpt(text.substr(begin, end - begin));
  const std::string after = escape_excerpt(text.substr(end, to - end)) + (to < text.size() ? "…" : "");
  const std::string number = fmt::format("{:4}", line);
  return fmt::format("{} | {}{}{}\n{} | {}{}", number, before, marked, after, std::string(number.size(), ' '),
                     std::string(runtime::compute_display_width(before), ' '),
                     std::string(std::max<std::size_t>(runtime::compute_display_width(marked), 1), '^'));
}

}  // namespace

Diagnostic CompileError::to_diagnostic() const {
  const std::uint32_t line = span.line();
  return {.file = std::string(span.source->name()),
          .line = line,
          .column = span.source->get_column(span.begin),
          .begin = span.begin,
          .end = span.end,
          .message = message,
          .hint = hint,
          .excerpt = format_excerpt(span, line)};
}

std::vector<Diagnostic> DiagnosticSink::to_diagnostics() const {
  std::vector<Diagnostic> diagnostics;
  diagnostics.reserve(errors_.size());
  for (const CompileError& error : errors_) diagnostics.push_back(error.to_diagnostic());
  const auto get_position = [](const Diagnostic& diagnostic) { return std::tie(diagnostic.file, diagnostic.begin); };
  std::ranges::stable_sort(diagnostics, {}, get_position);
  diagnostics.erase(std::ranges::unique(diagnostics, {}, get_position).begin(), diagnostics.end());
  return diagnostics;
}

void NameSuggester::add_candidate(std::string_view candidate) {
  constexpr std::size_t max_length = 64;
  if (candidate.empty() || unknown_name_.empty() || candidate == unknown_name_ || candidate.size() > max_length ||
      unknown_name_.size() > max_length)
    return;
  const std::size_t min_length = std::min(candidate.size(), unknown_name_.size());
  const bool overlaps = min_length >= 3 && (candidate.contains(unknown_name_) || unknown_name_.contains(candidate));
  const auto fold_case = [](std::string_view name) {
    std::string folded(name);
    for (char& character : folded) character |= 0x20;
    return folded;
  };
  const std::size_t distance = runtime::compute_edit_distance(fold_case(unknown_name_), fold_case(candidate));
  const bool is_near = distance < min_length && distance <= std::max<std::size_t>(1, (unknown_name_.size() + 1) / 3);
  if ((is_near || overlaps) && distance < distance_) {
    distance_ = distance;
    nearest_ = candidate;
  }
}

std::string NameSuggester::format_hint(std::string default_hint) const {
  if (nearest_.empty()) return default_hint;
  return fmt::format("did you mean {}?", quote_code(nearest_));
}

std::string quote_code(std::string_view text) {
  constexpr std::size_t max_length = 100;
  return fmt::format("`{}`", runtime::escape_for_display(text, max_length));
}

}  // namespace gatelang::lang

std::string gatelang::Diagnostic::text(bool colour, const char* severity) const {
  const auto apply_style = [&](const char* style, const std::string& content) {
    return colour ? fmt::format("\x1b[{}m{}\x1b[0m", style, content) : content;
  };
  const std::string location =
      runtime::escape_for_display(file) + (line == 0 ? "" : fmt::format(":{}:{}", line, column));
  std::string out = fmt::format("{} {} {}\n", apply_style("1", location + ":"),
                                apply_style("1;31", std::string(severity) + ":"), runtime::escape_for_display(message));
  if (!excerpt.empty()) {
    const std::size_t carets = excerpt.find_last_not_of('^') + 1;
    out += excerpt.substr(0, carets) + apply_style("1;31", excerpt.substr(carets)) + '\n';
  }
  if (!hint.empty())
    out += fmt::format("     = {} {}\n", apply_style("1;36", "hint:"), runtime::escape_for_display(hint));
  return out;
}
