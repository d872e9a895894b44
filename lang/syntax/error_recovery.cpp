// Syntax error messages, and recovery after a syntax error.

#include <fmt/format.h>

#include <algorithm>

#include "json/syntax_errors.hpp"
#include "syntax/builder.hpp"
#include "syntax/parser.hpp"
#include "syntax/syntax_hints.hpp"
#include "text/utf8.hpp"

namespace gatelang::lang {
namespace {

std::string_view get_leading_token(std::string_view rest) {
  const auto is_name_character = [](char character) {
    return character == '_' || (character >= '0' && character <= '9') ||
           ((character | 0x20) >= 'a' && (character | 0x20) <= 'z');
  };
  if (rest.empty()) return rest;
  if (is_name_character(rest[0])) return {rest.begin(), std::ranges::find_if_not(rest, is_name_character)};
  for (const std::string_view digraph : {"//", "/*", "=>"}) {
    if (rest.starts_with(digraph)) return rest.substr(0, digraph.size());
  }
  std::string_view after = rest;
  runtime::take_code_point(after);
  return rest.substr(0, rest.size() - after.size());
}

constexpr std::string_view missing_brace_suffix = "`}`, found the end of the file";

std::size_t measure_indentation(std::string_view line) { return std::min(line.find_first_not_of(" \t"), line.size()); }

/// The hint for a syntax error between `before` and `after` that follows a percent sign or is at a thousands separator.
std::string_view get_number_notation_hint(std::string_view before, std::string_view after) {
  constexpr std::string_view digits = "0123456789";
  const std::size_t last_index = before.find_last_not_of(' ');
  if (last_index == std::string_view::npos) return {};
  if (before[last_index] == '%') return "`%` is the remainder operator; for a percentage, write `(15 / 100)`";
  const bool is_separator = digits.contains(before.back()) && after.starts_with(',') &&
                            std::min(after.find_first_not_of(digits, 1), after.size()) == 4;
  return is_separator ? "write a number with no thousands separator, as in `1500`" : "";
}

}  // namespace

CompileError make_depth_error(Span span, std::size_t max_depth) {
  return {span, fmt::format("this is nested more than {} deep", max_depth), {}, FailureCode::depth};
}

std::string SyntaxTreeBuilder::find_hint(const char* cursor, std::string_view found, std::string_view expected) const {
  const std::uint32_t line = source_.get_line(get_offset(cursor));
  const std::string_view text = source_.get_line_text(line);
  const std::size_t column = std::min<std::size_t>(get_offset(cursor) - source_.get_line_start(line), text.size());
  std::string_view hint = is_formula_ ? "" : find_line_hint(text.substr(0, column), text.substr(column));
  if (hint.empty()) hint = get_number_notation_hint(text.substr(0, column), text.substr(column));
  if (hint.empty()) hint = find_token_hint(found, is_formula_);
  if (!hint.empty()) return std::string(hint);
  // `expected` has the valid keywords in backticks.
  NameSuggester suggester(found);
  for (std::size_t open = expected.find('`'); open != std::string_view::npos;) {
    const std::size_t close = expected.find('`', open + 1);
    suggester.add_candidate(expected.substr(open + 1, close - open - 1));
    open = close == std::string_view::npos ? close : expected.find('`', close + 1);
  }
  return suggester.format_hint();
}

void SyntaxTreeBuilder::throw_unexpected_token(const char* cursor, std::string_view expected) const {
  const auto get_indentation = [&](const char* position) {
    return measure_indentation(source_.get_line_text(source_.get_line(get_offset(position))));
  };
  // If the token looks like the start of the next item, report the end of the incomplete item instead.
  const bool is_incomplete = item_start_ != nullptr && token_end_ > item_start_ && is_line_start(cursor) &&
                             get_indentation(cursor) <= get_indentation(item_start_);
  std::string_view found = get_leading_token(source_.text().substr(get_offset(cursor)));
  if (is_incomplete && !found.empty()) {
    cursor = token_end_;
    found = "\n";
  }
  const bool at_line_end = found == "\n" || found == "\r";
  std::string found_text = quote_code(found);
  if (found.empty()) found_text = is_formula_ ? "the end of the formula" : "the end of the file";
  if (at_line_end) found_text = "the end of the line";
  const char* start = found.empty() ? std::min(cursor, token_end_) : cursor;
  throw CompileError{make_span(start, start + (at_line_end ? 0 : found.size())),
                     fmt::format("expected {}, found {}", expected, found_text), find_hint(start, found, expected),
                     FailureCode::syntax};
}

void SyntaxTreeBuilder::throw_depth_error(const char* cursor) const {
  throw make_depth_error(make_span(cursor, cursor), max_depth_);
}

bool SyntaxTreeBuilder::validate_encoding() {
  const std::string_view text = source_.text();
  const bool is_utf16 = runtime::is_utf16(text);
  const std::size_t offset = is_utf16 ? 0 : runtime::find_invalid_utf8(text);
  if (offset == std::string_view::npos) return is_formula_ || validate_line_endings();
  diagnostics_.add({make_span(text.data() + offset, text.data() + offset),
                    is_utf16 ? "the text is UTF-16, not UTF-8" : "the text is not valid UTF-8",
                    is_formula_ ? "" : "save the file as UTF-8", FailureCode::syntax});
  return false;
}

// An editor shows a lone CR as a line break, but a comment would continue past it and hide the next rule.
bool SyntaxTreeBuilder::validate_line_endings() {
  const std::string_view text = source_.text();
  bool may_be_comment = false;
  for (std::size_t offset = text.find('\r') == text.npos ? text.size() : 0; offset + 1 < text.size(); ++offset) {
    may_be_comment = text[offset] == '#' || (may_be_comment && text[offset] != '\n');
    if (!may_be_comment || text[offset] != '\r' || text[offset + 1] == '\n' || text[offset + 1] == '\r') continue;
    diagnostics_.add({make_span(&text[offset], &text[offset]), "this line ends in a lone carriage return (CR)",
                      "save the file with LF or CRLF line endings", FailureCode::syntax});
    return false;
  }
  return true;
}

bool SyntaxTreeBuilder::is_same_line(const char* lhs, const char* rhs) const {
  return source_.get_line(get_offset(lhs)) == source_.get_line(get_offset(rhs));
}

bool SyntaxTreeBuilder::is_line_start(const char* cursor) const {
  const std::uint32_t start = source_.get_line_start(source_.get_line(get_offset(cursor)));
  return start + measure_indentation(source_.text().substr(start)) == get_offset(cursor);
}

// Whether the failed item is really the rest of the previous one: `tags: list[str]` parses as a field up to the `[`.
bool SyntaxTreeBuilder::continues_item(const Checkpoint& checkpoint) const {
  constexpr NodeKind open_ended[] = {
      NodeKind::field, NodeKind::computed,         NodeKind::rule, NodeKind::output,   NodeKind::constant,
      NodeKind::given, NodeKind::type_declaration, NodeKind::let,  NodeKind::function, NodeKind::extern_function};
  if (checkpoint.node_count == 0) return false;
  const Node& previous = *(*stack_)[checkpoint.node_count - 1];
  return std::ranges::contains(open_ended, previous.kind) && previous.end == get_offset(checkpoint.token_end) &&
         is_same_line(checkpoint.token_end, checkpoint.start) && checkpoint.token_end[-1] != '}';
}

// Resumes at the next line that is not indented further, because brackets may be unbalanced after an error.
const char* SyntaxTreeBuilder::recover(const CompileError& error, const Checkpoint& checkpoint) {
  // An earlier recovery may have skipped the brace that now seems to be missing.
  if (!has_skipped_brace_ || !error.message.ends_with(missing_brace_suffix)) diagnostics_.add(error);
  depth_ = checkpoint.depth;
  if (continues_item(checkpoint)) (*stack_)[checkpoint.node_count - 1]->kind = NodeKind::error;
  const std::string_view text = source_.text();
  const std::uint32_t first_line = source_.get_line(get_offset(checkpoint.start));
  const std::uint32_t last_line = source_.get_line(static_cast<std::uint32_t>(text.size()));
  const std::size_t item_indentation = measure_indentation(source_.get_line_text(first_line));
  const char* resume = text.data() + text.size();
  for (std::uint32_t line = std::max(first_line + 1, error.span.line()); line <= last_line && !diagnostics_.is_full();
       ++line) {
    const std::string_view content = source_.get_line_text(line);
    const std::size_t indentation = measure_indentation(content);
    if (indentation == content.size() || content[indentation] == '#' || indentation > item_indentation) continue;
    const bool closes_item =
        indentation == item_indentation && (content[indentation] == '}' || content[indentation] == ']');
    if (closes_item) continue;
    resume = content.data() + indentation;
    break;
  }
  const std::string_view skipped(checkpoint.start, resume);
  has_skipped_brace_ = has_skipped_brace_ || std::ranges::count(skipped, '}') > std::ranges::count(skipped, '{');
  token_end_ = resume;
  close_node(NodeKind::error, checkpoint);
  return resume;
}

}  // namespace gatelang::lang
