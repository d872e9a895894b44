#include "syntax/builder.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "text/utf8.hpp"

namespace gatelang::lang {
namespace {

constexpr char32_t invalid_code_point = 0x110000;

/// Consumes the `XXXX` or `{X…}` after `\u`. Returns at least `invalid_code_point` if it is invalid.
char32_t parse_code_unit(std::string_view& rest) {
  const bool braced = rest.starts_with('{');
  const std::size_t length = braced ? rest.find('}') : 4;
  if (length > rest.size()) return invalid_code_point;
  std::uint32_t unit = 0;
  const auto [end, error] = std::from_chars(rest.data() + int{braced}, rest.data() + length, unit, 16);
  if (error != std::errc() || end != rest.data() + length) return invalid_code_point;
  rest.remove_prefix(length + (braced ? 1 : 0));
  return unit;
}

/// Consumes the escape sequence after a backslash. Returns at least `invalid_code_point` if it is invalid.
char32_t parse_escape(std::string_view& rest) {
  constexpr std::string_view escape_characters = "nrtbf0\\/\"'`$";
  constexpr std::string_view decoded_characters("\n\r\t\b\f\0\\/\"'`$", escape_characters.size());
  const char character = rest.front();
  rest.remove_prefix(1);
  if (const std::size_t index = escape_characters.find(character); index != std::string_view::npos)
    return static_cast<char32_t>(decoded_characters[index]);
  if (character != 'u') return invalid_code_point;
  const char32_t unit = parse_code_unit(rest);
  if (unit < 0xD800 || unit > 0xDFFF) return unit;
  if (unit > 0xDBFF || !rest.starts_with("\\u")) return invalid_code_point;
  rest.remove_prefix(2);
  const char32_t low = parse_code_unit(rest);
  return low >= 0xDC00 && low <= 0xDFFF ? 0x10000 + ((unit - 0xD800) << 10) + (low - 0xDC00) : invalid_code_point;
}

}  // namespace

Node* SyntaxTreeBuilder::make_branch(NodeKind kind, std::span<Node* const> children, std::uint32_t begin,
                                     std::uint32_t end) {
  auto** stored_children = arena_.allocate_array<const Node*>(children.size());
  std::uint32_t height = 0;
  for (std::size_t index = 0; index < children.size(); ++index) {
    stored_children[index] = children[index];
    height = std::max(height, children[index]->height);
  }
  // `a.b.c.d` has no brackets, but later stages still recurse into it, so the height of the tree is limited too.
  constexpr std::size_t nodes_per_level = 3;
  if (height / nodes_per_level > max_depth_ && kind != NodeKind::error && kind != NodeKind::file) {
    throw_depth_error(source_.text().data() + begin);
  }
  return arena_.create<Node>(kind, Operator::none, false, height + 1, begin, end, std::string_view(),
                             std::span<const Node* const>(stored_children, children.size()));
}

void SyntaxTreeBuilder::close_node(NodeKind kind, const Checkpoint& checkpoint) {
  const std::uint32_t begin = get_offset(checkpoint.start);
  Node* node = make_branch(kind, std::span(*stack_).subspan(checkpoint.node_count), begin,
                           std::max(begin, get_offset(token_end_)));
  if (kind == NodeKind::error) node->height = 1;
  stack_->resize(checkpoint.node_count);
  stack_->push_back(node);
}

void SyntaxTreeBuilder::extend_node(NodeKind kind, Checkpoint checkpoint) {
  checkpoint.start = source_.text().data() + (*stack_)[--checkpoint.node_count]->begin;
  close_node(kind, checkpoint);
}

Node* SyntaxTreeBuilder::group_by_precedence(std::span<Node*> parts) {
  if (parts.size() == 1) return parts[0];
  Precedence min_precedence = get_precedence(parts[1]->op);
  for (std::size_t index = 3; index < parts.size(); index += 2)
    min_precedence = std::min(min_precedence, get_precedence(parts[index]->op));
  std::size_t count = 0;
  std::size_t start = 0;
  for (std::size_t index = 1; index < parts.size(); index += 2) {
    if (get_precedence(parts[index]->op) != min_precedence) continue;
    Node* operand = group_by_precedence(parts.subspan(start, index - start));
    parts[count++] = operand;
    parts[count++] = parts[index];
    start = index + 1;
  }
  Node* last = group_by_precedence(parts.subspan(start));
  parts[count++] = last;
  return make_branch(NodeKind::chain, parts.first(count), parts[0]->begin, last->end);
}

void SyntaxTreeBuilder::close_operation(const Checkpoint& checkpoint) {
  Node* root = group_by_precedence(std::span(*stack_).subspan(checkpoint.node_count));
  stack_->resize(checkpoint.node_count);
  stack_->push_back(root);
}

void SyntaxTreeBuilder::close_postfix_conditional(const Checkpoint& checkpoint) {
  for (std::size_t index = checkpoint.node_count; index + 1 < stack_->size(); index += 2)
    std::swap((*stack_)[index], (*stack_)[index + 1]);
  close_node(NodeKind::conditional, checkpoint);
}

void SyntaxTreeBuilder::close_parentheses(const Checkpoint& checkpoint) {
  Node& inner = *stack_->back();
  inner.parenthesised = true;
  inner.begin = get_offset(checkpoint.start);
  inner.end = get_offset(token_end_);
}

void SyntaxTreeBuilder::close_string(const Checkpoint& checkpoint) {
  if (count_nodes_since(checkpoint) > 1) return close_node(NodeKind::template_string, checkpoint);
  stack_->back()->begin = get_offset(checkpoint.start);
  stack_->back()->end = get_offset(token_end_);
}

void SyntaxTreeBuilder::decode_string(bool has_escapes) {
  std::string_view& text = stack_->back()->text;
  if (text.find_first_of("\\\r") == std::string_view::npos) return;
  std::string decoded;
  for (std::string_view rest = text; !rest.empty();) {
    const char* start = rest.data();
    rest.remove_prefix(1);
    if (*start == '\r' && rest.starts_with('\n')) continue;
    if (*start != '\\' || !has_escapes) {
      decoded += *start;
      continue;
    }
    const char32_t code_point = parse_escape(rest);
    if (code_point >= invalid_code_point) {
      throw CompileError{make_span(start, start + 1), "invalid escape sequence", "write `\\\\` for a backslash",
                         FailureCode::syntax};
    }
    runtime::append_utf8(decoded, code_point);
  }
  text = arena_.copy_text(decoded);
}

}  // namespace gatelang::lang
