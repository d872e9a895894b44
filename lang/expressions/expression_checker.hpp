#pragma once

#include <algorithm>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "ir/compilation_unit.hpp"
#include "ir/compile_options.hpp"
#include "ir/context.hpp"
#include "regex/pattern.hpp"
#include "source/diagnostics.hpp"
#include "syntax/tree.hpp"

namespace gatelang::lang {

/// Resolves the names that are not local variables. A formula has no global scope.
class GlobalScope {
 public:
  virtual ~GlobalScope() = default;
  /// Returns an expression for the constant or given `name`, or null.
  virtual const Expr* find_value(Span name) = 0;
  /// Returns the set `name`, or null.
  virtual const Type* find_set(Span name) = 0;
  /// Returns the `fn` or `extern fn` `name`, or null.
  virtual const FunctionDeclaration* find_function(Span /*name*/) { return nullptr; }
  /// Returns the type that the node `name` refers to. After reporting an error, returns null or `unknown`.
  virtual const Type* find_type(const Node& /*name*/) { return nullptr; }
  virtual void suggest_functions(NameSuggester& /*suggester*/) {}
  virtual void suggest_values(NameSuggester& suggester) = 0;
  /// Returns a hint if `name` is declared but cannot be used here, and otherwise an empty string.
  virtual std::string explain_unusable(std::string_view name) = 0;
  virtual void record_reference(const Reference& reference) = 0;
};

/// Type-checks an expression's syntax tree and builds its Expr. A subexpression with an error is reported and becomes
/// an error node of type `unknown`, which causes no further errors.
class ExpressionChecker {
 public:
  ExpressionChecker(IrContext& ir, DiagnosticSink& diagnostics, const FunctionRegistry& functions,
                    std::size_t max_depth)
      : ir_(ir), diagnostics_(diagnostics), functions_(functions), max_depth_(max_depth) {}

  const Source* source = nullptr;
  /// Null for a formula.
  GlobalScope* globals = nullptr;
  /// The declaration that restricts the functions that a formula may call, or null.
  const FormulaType* formula = nullptr;
  /// The local variables. A later one shadows an earlier one.
  std::vector<const Variable*> scope;

  const Expr& check(const Node& node);
  /// Like `check`, and reports an error unless the type matches `expected`. `role` names the use in that error.
  const Expr& check_as(const Node& node, runtime::ParameterTypeMask expected, std::string_view role);
  /// Reports an error and returns false if `expr` can never equal a value of `type`, such as a string not in its set.
  bool require_comparable(const Expr& expr, const Type& type);
  /// Like `require_comparable`, and also compares the fields of records and the elements of lists.
  bool require_assignable(const Expr& expr, const Type& type);
  /// Sets the body and the flags of `function`, which must have its parameters and its result type.
  void check_function_body(FunctionDeclaration& function, const Node& body);

  Value parse_number(const Node& node);
  /// Returns null after reporting an invalid pattern.
  std::shared_ptr<const runtime::Pattern> compile_pattern(const Node& node,
                                                          runtime::PatternUse use = runtime::PatternUse::test);
  const Expr& make_constant(Value value, Span span);
  const Expr& make_variable_use(const Variable& variable, Span span);
  const Expr& make_record(const std::vector<Value>& keys, const std::vector<const Expr*>& values, Span span);
  /// Returns the unified type of the field `key` in all alternatives of `owner`, or null if none has it.
  const Type* find_field_type(const Type& owner, std::string_view key, const Field** declared = nullptr);
  void report_unknown_field(const Type& owner, std::string_view key, Span span);
  /// Returns `type`, or reports an error and returns `unknown` if it exceeds the nesting limit.
  const Type& check_depth(const Type& type, Span span);

  Span get_span(const Node& node) const { return {source, node.begin, node.end}; }
  bool has_variable(std::string_view name) const { return std::ranges::contains(scope, name, &Variable::name); }

 private:
  using Nodes = std::span<const Node* const>;
  using Exprs = std::span<const Expr*>;
  /// The type that an `is` test has established for a variable, a given, or a field of either.
  struct Narrowing {
    const Expr* path;
    const Type* type;
  };

  bool is_formula() const { return globals == nullptr; }
  Exprs allocate_operands(std::size_t count) { return {ir_.arena.allocate_array<const Expr*>(count), count}; }
  Exprs make_operands(std::initializer_list<const Expr*> list);
  Expr& make_expr(ExprKind kind, const Type& type, Span span, std::span<const Expr* const> parts = {});
  /// Both report the error and return an error node.
  const Expr& report_error(CompileError error);
  const Expr& report_error(Span span, std::string message, std::string hint = {},
                           FailureCode code = FailureCode::wrong_type);
  const Expr& make_error_node(Span span) {
    return make_expr(ExprKind::constant, get_primitive_type(TypeKind::unknown), span);
  }

  // type_unification.cpp
  /// Reports an error if `expr` is a constant string that is neither a date-time nor a date.
  void require_instant(const Expr& expr);
  bool require_type(const Expr& expr, runtime::ParameterTypeMask expected, std::string_view role);
  /// Returns a common supertype of `lhs` and `rhs`, or null if they are incompatible.
  const Type* unify_types(const Type& lhs, const Type& rhs);
  const Type& unify_or_any(const Type& lhs, const Type& rhs);

  // expressions.cpp
  const Expr& check_name(const Node& node);
  const Expr& report_unknown_name(const Node& node);
  const Expr& check_template_string(const Node& node);
  const Expr& check_list(const Node& node);
  const Expr& check_record(const Node& node);
  const Expr& check_member(const Node& node);
  const Expr& select_field(const Node& node, const Expr& owner, std::string_view key, Span key_span);
  const Expr& check_index(const Node& node);
  const Type& infer_dynamic_field_type(const Expr& owner, const Expr& key);

  // operators.cpp
  const Expr& check_unary(const Node& node);
  const Expr& check_chain(const Node& node);
  const Expr& check_arithmetic(const Node& node);
  const Type& check_arithmetic_step(const Type& left, const Node& sign, const Expr& right, ArithmeticStep& step);
  const Expr& check_logical(const Node& node);
  const Expr& check_implication(const Node& node);
  const Expr& check_comparison(const Node& node);
  const Expr& make_comparison(const Expr& left, Operator sign, const Expr& right, Span span);
  const Expr& check_membership(const Node& node);
  Expr& make_predicate(ExprKind kind, Span span, std::initializer_list<const Expr*> operands) {
    return make_expr(kind, get_primitive_type(TypeKind::boolean), span, make_operands(operands));
  }
  const Expr& check_conditional(Nodes parts, Span span);
  const Type& unify_branch(const Type& accumulated, const Expr& next, std::string_view role);

  // calls.cpp
  const Expr& check_call(const Node& node);
  const Expr& check_special_form(std::string_view name, Span callee, Nodes arguments, Span span);
  const Expr& report_method_call(const Node& callee);
  const Expr& report_unknown_function(std::string_view name, Span span);
  const Expr& check_comprehension(ExprKind kind, std::string_view name, Nodes arguments, Span span);
  const Expr& check_builtin(const runtime::Builtin& declared, Nodes arguments, Span span);
  const Expr& check_pattern_argument(const runtime::Builtin*& builtin, const Node& node);
  const Expr& make_builtin_call(const runtime::Builtin& declared, Exprs parts, Span span);
  const Type& infer_result_type(const runtime::Builtin& builtin, Exprs arguments);
  bool is_callable(const runtime::Builtin& builtin) const;
  bool is_math_prefix(const Node& node) const;

  // functions.cpp
  const FunctionDeclaration* find_declared_function(const Node& name);
  const Expr& check_function_call(const FunctionDeclaration& function, Nodes arguments, Span span);

  // type_tests.cpp
  const Expr& check_type_test(const Node& node);
  /// Returns the test that selects `type` among `candidates`, which have its kind, or null if there is none.
  const Expr* make_refinement(const Expr& value, const Type& type, const std::vector<const Type*>& candidates);
  /// Pushes the narrowings that hold if `condition` evaluates to `outcome`.
  void assume_condition(const Expr& condition, bool outcome);
  const Expr& apply_narrowings(const Expr& path);
  const Type& make_union_type(std::vector<const Type*> alternatives);

  // formula_calls.cpp. The functions that return a pointer return null if the notation does not apply.
  const Expr* check_method_call(const Node& node);
  const Expr* check_function_alias(std::string_view name, const Node& node);
  /// Checks a call of the standard function or special form `name`, which the source spells as `callee`.
  const Expr& check_renamed_call(std::string_view name, Span callee, Nodes arguments, Span span);
  const Expr* check_property(const Node& node, const Expr& owner);
  const Expr* check_formula_constant(const Node& name, Span span);
  const Expr& check_slice(const Node& node);
  /// Calls the standard function `name`, or reports that the formula may not.
  const Expr& call_standard(std::string_view name, std::initializer_list<const Expr*> arguments, Span span);

  // formula_operators.cpp
  const Expr& check_bindings(const Node& node);
  const Expr& make_binding(const Variable& variable, const Expr& value, const Expr& result, Span span);
  const Expr& check_default(const Node& node, const Expr& first);
  const Expr& check_condition(const Node& node);
  const Expr& check_concatenation(const Node& node);
  const Expr* check_range_comparison(const Node& node);
  /// Reports an error and returns false if the chain `arithmetic` treats a difference of dates as milliseconds.
  bool require_no_milliseconds(const Expr& arithmetic);

  IrContext& ir_;
  DiagnosticSink& diagnostics_;
  const FunctionRegistry& functions_;
  std::size_t max_depth_;
  std::vector<Narrowing> narrowings_;
};

/// Whether the compiler itself provides a function of this name, such as `all` or `present`.
bool is_special_form(std::string_view name);

}  // namespace gatelang::lang
