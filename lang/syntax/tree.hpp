#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <string_view>

namespace gatelang::lang {

/// The comment on each kind lists its children in order: `x?` is optional and `x…` repeats.
///
/// A new kind needs a rule in file_grammar.cpp or expression_grammar.cpp, and a case in the function that checks its
/// category: `Checker::declare_symbol` and `check_declaration`, `check_type`, `apply_modifier`, `check_members`, or
/// `ExpressionChecker::check`.
enum class NodeKind : std::uint8_t {
  // Leaves
  name,
  keyword,  ///< a keyword that later stages need, such as `strict`
  number,
  string,   ///< its text is decoded
  pattern,  ///< its text is `/source/flags`
  operator_,
  question,  ///< the `?` of an optional field
  error,     ///< an item with a syntax error; its children are the nodes parsed before the error

  // Declarations
  file,              ///< declaration…
  import,            ///< string
  set,               ///< name, (name | string | number)…
  type_declaration,  ///< name, type
  constant,          ///< name, expression
  given,             ///< name, question?, type
  function,          ///< name, parameter…, type, expression
  extern_function,   ///< name, parameter…, type
  parameter,         ///< name, type?: the parameter of a stub has no type
  junk_list,         ///< name, (junk_pattern… | junk_choice)
  junk_pattern,      ///< name, (pattern | number), keyword?, unless?, (catches | spares)…
  unless,            ///< pattern
  catches,           ///< string…
  spares,            ///< string…
  junk_choice,       ///< (operator_ | junk_name)…
  junk_name,         ///< name, name?
  guard,             ///< name, number, (junk_choice | keyword | output | on_failure | ladder)…
  output,            ///< type, else_clause…
  on_failure,        ///< keyword, expression?
  ladder,            ///< (ladder_step | ladder_setting)…
  ladder_step,       ///< name, string, ladder_setting…
  ladder_setting,    ///< keyword, (number, keyword?)…
  test,              ///< name?, string, (test_clause | stub)…
  test_clause,       ///< keyword, expression
  stub,              ///< name, parameter…, expression

  // Types. A name, a string or a number is also a type.
  union_type,      ///< type…
  refined,         ///< type and its modifiers, in source order: keyword, junk_choice, or range to cites
  range,           ///< low?, high?
  size,            ///< low?, high?; or just the name or number
  low,             ///< name | number
  high,            ///< name | number
  matches,         ///< pattern
  where,           ///< expression, message?
  unique,          ///< key?
  one_per,         ///< expression, key, fill?
  without,         ///< junk_choice
  links,           ///< expression
  cites,           ///< expression, key?
  key,             ///< name | string
  fill,            ///< record
  list_type,       ///< type, else_clause…
  map_type,        ///< type, type, else_clause…
  record_type,     ///< (field | computed | let | spread | rule)…
  ref_type,        ///< expression, key?, binding?
  quote_type,      ///< expression, binding?
  sql_type,        ///< expression
  binding,         ///< name
  formula_type,    ///< formula_clause…
  formula_clause,  ///< keyword, (name | type | expression)
  schema_type,     ///< string, amendments?
  amendments,      ///< (field | amended | computed | let | rule)…: the block after `with`
  amended,         ///< (name | string), else_clause…: a field that keeps the schema's type
  field,           ///< (name | string), question?, type, else_clause…
  computed,        ///< (name | string), expression, else_clause…
  let,             ///< name, expression, else_clause…
  spread,          ///< name: `...Base`
  rule,            ///< name, expression, message?, (keyword | assignment…)?
  message,         ///< expression
  assignment,      ///< (name | string), expression?: without an expression, it drops the field
  else_clause,     ///< keyword | expression

  // Expressions. A name, a string, a number or a pattern is also an expression.
  template_string,  ///< (string | expression)…
  list,             ///< expression…
  record,           ///< entry…
  entry,            ///< (name | string), expression
  unary,            ///< operator_, expression
  chain,            ///< expression, (operator_, expression)…, all of one precedence
  conditional,      ///< (condition, expression)…, expression
  lambda,           ///< name, expression
  member,           ///< expression, question?, name
  index,            ///< expression, question?, expression
  call,             ///< expression, expression…
  bindings,         ///< (name, expression)…, expression: the leading `const` statements of a formula
};

enum class Operator : std::uint8_t {
  none,
  coalesce,
  logical_or,
  logical_and,
  equal,
  not_equal,
  less,
  less_equal,
  greater,
  greater_equal,
  in,
  matches,
  plus,
  minus,
  times,
  divide,
  remainder,
  power,
  logical_not,
  implies,
  not_in,
  is,
  is_not,
  concatenate,
};

/// The precedence levels of binary operators, lowest first.
enum class Precedence : std::uint8_t {
  implies,
  coalesce,
  logical_or,
  logical_and,
  comparison,
  concatenation,
  additive,
  multiplicative,
  power
};

/// `op` must be a binary operator.
constexpr Precedence get_precedence(Operator op) {
  switch (op) {
    case Operator::implies: return Precedence::implies;
    case Operator::coalesce: return Precedence::coalesce;
    case Operator::logical_or: return Precedence::logical_or;
    case Operator::logical_and: return Precedence::logical_and;
    case Operator::concatenate: return Precedence::concatenation;
    case Operator::plus:
    case Operator::minus: return Precedence::additive;
    case Operator::times:
    case Operator::divide:
    case Operator::remainder: return Precedence::multiplicative;
    case Operator::power: return Precedence::power;
    default: return Precedence::comparison;
  }
}

/// A node of the syntax tree. Nodes live in an arena, and `text` is set only for leaves.
struct Node {
  NodeKind kind = NodeKind::error;
  Operator op = Operator::none;
  /// If true, `begin` and `end` include the parentheses.
  bool parenthesised = false;
  std::uint32_t height = 1;
  std::uint32_t begin = 0;
  std::uint32_t end = 0;
  std::string_view text = {};
  std::span<const Node* const> children = {};

  bool is(NodeKind expected) const { return kind == expected; }
  const Node& operator[](std::size_t position) const { return *children[position]; }
  const Node& last() const { return *children.back(); }
  /// Returns the first child of kind `expected`, or null.
  const Node* find_child(NodeKind expected) const {
    const auto found = std::ranges::find(children, expected, &Node::kind);
    return found == children.end() ? nullptr : *found;
  }
};

}  // namespace gatelang::lang
