#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <unordered_set>
#include <vector>

#include "ir/type.hpp"

namespace gatelang::lang {

struct GivenDeclaration;

/// `fn` or `extern fn`.
struct FunctionDeclaration {
  std::string_view name = {};
  Span span = {};
  std::vector<const Variable*> parameters = {};
  const Type* result_type = nullptr;
  /// Null for an `extern fn`.
  const Expr* body = nullptr;
  /// For an `extern fn`: the built-in that a call runs.
  const runtime::Builtin* builtin = nullptr;
  // These three also cover the functions that the body calls.
  /// The body reads no given data and calls no impure function.
  bool is_constant = false;
  bool reads_given = false;
  bool has_error = false;
};

/// The comment on each kind lists the members of Expr that it uses. Every subexpression must be in `operands`, because
/// the analyses below traverse nothing else.
enum class ExprKind : std::uint8_t {
  constant,         ///< constant_value; if that is absent, this is an error node
  variable,         ///< variable
  given,            ///< given
  negate,           ///< one operand
  logical_not,      ///< one operand: `!`
  arithmetic,       ///< operands, and steps with one entry for each operator
  logical_and,      ///< operands: `&&`
  logical_or,       ///< operands: `||`. `a implies b` is `!a || b`, with the flag `implication`
  coalesce,         ///< operands: `??`, or with the flag `skips_falsy`, `x || 0` in a formula
  compare,          ///< two operands, and a Relation in flags
  in_collection,    ///< two operands
  in_set,           ///< one operand, and a list of a set's members in value
  matches,          ///< one operand, pattern
  present,          ///< one operand
  conditional,      ///< operands: (condition, result)…, then the default result
  field,            ///< one operand, the key in value, slot, flags
  element,          ///< two operands, flags
  list,             ///< operands
  record,           ///< operands, in the order of its type's fields
  template_string,  ///< operands
  call,             ///< builtin, operands; function if it is an `extern fn`
  call_function,    ///< function, operands: a call of an `fn`, whose body is not an operand
  is_type,          ///< tested_type; one operand, whose KindMask is in slot; optionally a further test of variable
  bind,             ///< two operands: the value of variable, and the result
  // Comprehensions: the operands are a list and a body, and variable is bound to each element.
  all,
  any,
  count,
  find,
  filter,
  map,
};

/// One operator of a chain such as `a + b - c`.
struct ArithmeticStep {
  /// In a formula, the `+` of text and a number is `concatenate`.
  runtime::Opcode op = runtime::Opcode::add;
  /// The operator's offset in the source.
  std::uint32_t offset = 0;
  /// If an operand is a date, the built-in to call instead of `op`. The two flags below adapt its arguments.
  const runtime::Builtin* date_function = nullptr;
  bool swaps_operands = false;
  bool negates_right = false;
};

/// A type-checked expression.
struct Expr {
  /// In the `flags` of a field or an element: it is part of a `?.` chain, so a null or absent owner is not an error.
  static constexpr std::uint8_t optional_chain = 2;
  static constexpr std::uint8_t implication = 1;
  /// In the `flags` of a coalesce: 0, false and the empty string are skipped like null.
  static constexpr std::uint8_t skips_falsy = 1;

  ExprKind kind = ExprKind::constant;
  std::uint8_t flags = 0;
  runtime::Register slot = 0;
  const Type* type = nullptr;
  Span span = {};
  std::span<const Expr* const> operands = {};
  Value value = {};
  /// The value of a constant, or of a list or a record of constants; otherwise absent.
  Value constant_value = {};
  const Variable* variable = nullptr;
  const GivenDeclaration* given = nullptr;
  const runtime::Builtin* builtin = nullptr;
  /// For `index_of`: a list of the type of the item that is searched for.
  const Type* item_list_type = nullptr;
  const ArithmeticStep* steps = nullptr;
  const std::shared_ptr<const runtime::Pattern>* pattern = nullptr;
  const FunctionDeclaration* function = nullptr;
  const Type* tested_type = nullptr;

  bool is(ExprKind expected) const { return kind == expected; }
  bool has_constant_value() const { return !constant_value.is(Kind::absent); }
  const Expr& operator[](std::size_t index) const { return *operands[index]; }
};

/// Whether `test` returns true for `expr` or any of its descendants, visited in pre-order.
template <class Test>
bool any_subexpression(const Expr& expr, const Test& test) {
  if (test(expr)) return true;
  for (const Expr* operand : expr.operands) {
    if (any_subexpression(*operand, test)) return true;
  }
  return false;
}

/// Whether `expr` is a placeholder for an expression whose error has already been reported.
inline bool is_error_node(const Expr& expr) {
  return (expr.is(ExprKind::constant) && !expr.has_constant_value()) ||
         (expr.is(ExprKind::matches) && *expr.pattern == nullptr) ||
         (expr.is(ExprKind::call_function) && expr.function->has_error);
}

/// Returns the variables that `expr` reads but does not declare, each once, in source order.
std::vector<const Variable*> collect_free_variables(const Expr& expr);
using VariableSet = std::unordered_set<const Variable*>;
bool reads_any_variable(const Expr& expr, const VariableSet& variables);
/// Returns the variables that an assignment to `field` changes: its own, its `ref … as` binding, and those of the
/// computed fields that depend on them.
VariableSet collect_dependent_variables(const Record& record, const Field& field);

/// Whether the result of `builtin` depends on the clock or on the host.
bool is_impure(const runtime::Builtin& builtin);
/// Whether `expr` reads given data or calls an impure function, directly or in an `fn`.
bool depends_on_host(const Expr& expr);
/// Whether `expr` can be evaluated at compile time.
bool is_constant(const Expr& expr);

}  // namespace gatelang::lang
