#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "source/source.hpp"
#include "syntax/tree.hpp"

namespace gatelang::tooling::format {

struct Comment {
  /// Excludes trailing whitespace.
  std::string_view text;
  /// 0 if the comment follows code on its line, 1 after a line break, and 2 after one or more blank lines.
  int line_break_count = 0;
};

/// An identifier, punctuator or literal, with the comments and separators that precede it. A comma is not a token.
struct Token {
  std::string_view text;
  /// The innermost node that contains the token.
  const lang::Node* owner = nullptr;
  /// The outermost node that starts at the token, and that node's parent. Both are null if no node starts here.
  const lang::Node* started_node = nullptr;
  const lang::Node* parent = nullptr;
  /// Whether the token is inside an operand or a call argument.
  bool in_operation = false;
  bool follows_comma = false;
  int line_break_count = 0;
  std::vector<Comment> comments = {};

  bool is(std::string_view expected) const { return text == expected; }
  bool is(std::string_view expected, lang::NodeKind kind) const { return text == expected && owner->is(kind); }
};

/// Returns the tokens of `file`, which must have no syntax errors. The last is an empty end-of-file token.
std::vector<Token> scan_tokens(const lang::Source& source, const lang::Node& file);

}  // namespace gatelang::tooling::format
