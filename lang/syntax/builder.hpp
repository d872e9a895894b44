#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "memory/arena.hpp"
#include "memory/pool.hpp"
#include "source/diagnostics.hpp"
#include "syntax/tree.hpp"

namespace gatelang::lang {

/// The parser's state: a stack of completed nodes, from which each new node pops its children.
class SyntaxTreeBuilder {
 public:
  SyntaxTreeBuilder(const Source& source, bool is_formula, std::size_t max_depth, runtime::Arena& arena,
                    DiagnosticSink& diagnostics)
      : source_(source), is_formula_(is_formula), max_depth_(max_depth), arena_(arena), diagnostics_(diagnostics) {
    stack_->clear();
  }

  /// The state at the start of a grammar rule, for creating its node or for backtracking.
  struct Checkpoint {
    std::size_t node_count;
    const char* start;
    const char* token_end;
    std::size_t depth;
  };

  /// Whether the parser is in the arguments of a spreadsheet's `IF`, `AND` or `OR`, where `=` compares.
  bool is_in_spreadsheet_call = false;

  bool is_formula() const { return is_formula_; }
  Checkpoint make_checkpoint(const char* cursor) const { return {stack_->size(), cursor, token_end_, depth_}; }
  std::size_t count_nodes_since(const Checkpoint& checkpoint) const { return stack_->size() - checkpoint.node_count; }
  void rewind(const Checkpoint& checkpoint) {
    stack_->resize(checkpoint.node_count);
    token_end_ = checkpoint.token_end;
  }
  /// Records the end of the last token, so that a node's span excludes trailing white space.
  void end_token(const char* cursor) { token_end_ = cursor; }
  const Node& top() const { return *stack_->back(); }

  Node& push_leaf(NodeKind kind, const char* begin, const char* end) {
    Node* node = arena_.create<Node>(kind, Operator::none, false, 1U, get_offset(begin), get_offset(end),
                                     std::string_view(begin, static_cast<std::size_t>(end - begin)));
    stack_->push_back(node);
    return *node;
  }
  /// Replaces the nodes pushed since `checkpoint` with one node that has them as children.
  void close_node(NodeKind kind, const Checkpoint& checkpoint);
  /// Like `close_node`, with the last node before `checkpoint` as the first child.
  void extend_node(NodeKind kind, Checkpoint checkpoint);
  /// Groups the operands and operators pushed since `checkpoint` into chains by precedence.
  void close_operation(const Checkpoint& checkpoint);
  /// Closes `a if c else b`, whose operands were pushed since `checkpoint`, as the conditional `c ? a : b`.
  void close_postfix_conditional(const Checkpoint& checkpoint);
  void close_parentheses(const Checkpoint& checkpoint);
  void close_string(const Checkpoint& checkpoint);
  /// Converts CRLF to LF in the top leaf, and decodes its escape sequences if `has_escapes` is true.
  void decode_string(bool has_escapes);

  void enter_nesting(const char* cursor) {
    if (++depth_ > max_depth_) throw_depth_error(cursor);
  }
  void leave_nesting() { --depth_; }

  /// Throws a CompileError that names `expected` and the token at `cursor`.
  [[noreturn]] void throw_unexpected_token(const char* cursor, std::string_view expected) const;
  /// Reports `error`, turns the item that starts at `checkpoint` into an error node, and returns where to resume.
  const char* recover(const CompileError& error, const Checkpoint& checkpoint);
  /// Records the start of an item (a declaration or a block member). Returns the enclosing item's start, or null.
  const char* begin_item(const char* cursor) { return std::exchange(item_start_, cursor); }
  bool is_same_line(const char* lhs, const char* rhs) const;
  /// Whether only indentation precedes `cursor` on its line.
  bool is_line_start(const char* cursor) const;
  /// Reports an error and returns false if the text is not UTF-8, or if a comment ends in a lone CR.
  bool validate_encoding();

 private:
  std::uint32_t get_offset(const char* cursor) const {
    return static_cast<std::uint32_t>(cursor - source_.text().data());
  }
  Span make_span(const char* begin, const char* end) const { return {&source_, get_offset(begin), get_offset(end)}; }
  Node* make_branch(NodeKind kind, std::span<Node* const> children, std::uint32_t begin, std::uint32_t end);
  Node* group_by_precedence(std::span<Node*> parts);
  [[noreturn]] void throw_depth_error(const char* cursor) const;
  bool validate_line_endings();
  bool continues_item(const Checkpoint& checkpoint) const;
  std::string find_hint(const char* cursor, std::string_view found, std::string_view expected) const;

  const Source& source_;
  bool is_formula_;
  std::size_t max_depth_;
  runtime::Arena& arena_;
  DiagnosticSink& diagnostics_;
  runtime::Pool<std::vector<Node*>>::Lease stack_ = runtime::Pool<std::vector<Node*>>::acquire_lease();
  const char* token_end_ = source_.text().data();
  const char* item_start_ = nullptr;
  std::size_t depth_ = 0;
  bool has_skipped_brace_ = false;
};

}  // namespace gatelang::lang
