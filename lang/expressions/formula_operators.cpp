// The statements and operators of JavaScript, Python and spreadsheets that only a formula may use.

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "expressions/ambiguities.hpp"
#include "expressions/expression_checker.hpp"
#include "ir/type_queries.hpp"
#include "syntax/syntax_hints.hpp"
#include "values/number.hpp"

namespace gatelang::lang {
namespace {

/// Returns the product of the numeric literals that are factors of `expr`.
double multiply_literals(const Expr& expr) {
  if (expr.constant_value.is_number()) return runtime::to_double(expr.constant_value);
  if (!expr.is(ExprKind::arithmetic)) return 1;
  double product = multiply_literals(expr[0]);
  for (std::size_t index = 1; index < expr.operands.size(); ++index) {
    if (expr.steps[index - 1].op != runtime::Opcode::multiply) return 1;
    product *= multiply_literals(expr[index]);
  }
  return product;
}

}  // namespace

const Expr& ExpressionChecker::check_bindings(const Node& node) {
  // Each binding is one level of the IR, which later stages traverse recursively.
  const std::size_t max_bindings = 2 * max_depth_;
  const std::size_t outer_count = scope.size();
  std::vector<const Expr*> values;
  const auto declare = [&](const Node& name, const Expr& value) {
    scope.push_back(&ir_.make_variable(name.text, *value.type, get_span(name)));
    values.push_back(&value);
  };
  for (std::size_t index = 0; index + 1 < node.children.size(); index += 2) {
    const Node& target = node[index];
    if (values.size() + target.children.size() >= max_bindings) {
      scope.resize(outer_count);
      return report_error(get_span(target), fmt::format("the formula has more than {} bindings", max_bindings), {},
                          FailureCode::depth);
    }
    const bool is_destructuring = target.is(NodeKind::list);
    declare(target,
            is_destructuring ? check_as(node[index + 1], runtime::accepts::list, "`[…] =`") : check(node[index + 1]));
    const Variable& list = *scope.back();
    const Slot* slot = strip_nullable(*list.type).element;
    for (std::int64_t position = 0; const Node* name : target.children) {
      const Span span = get_span(*name);
      declare(
          *name,
          make_expr(ExprKind::element, slot != nullptr ? *slot->type : get_primitive_type(TypeKind::any), span,
                    make_operands({&make_variable_use(list, span), &make_constant(Value::integer(position++), span)})));
    }
  }
  const Expr* result = &check(node.last());
  for (; !values.empty(); values.pop_back(), scope.pop_back())
    result = &make_binding(*scope.back(), *values.back(), *result, get_span(node));
  return *result;
}

const Expr& ExpressionChecker::make_binding(const Variable& variable, const Expr& value, const Expr& result,
                                            Span span) {
  Expr& expr = make_expr(ExprKind::bind, *result.type, span, make_operands({&value, &result}));
  expr.variable = &variable;
  return expr;
}

// `first` is the checked first operand of the `||` chain `node`.
const Expr& ExpressionChecker::check_default(const Node& node, const Expr& first) {
  const Exprs parts = allocate_operands(node.children.size() / 2 + 1);
  const Type* type = first.type;
  parts[0] = &first;
  for (std::size_t index = 1; index < parts.size(); ++index) {
    parts[index] = &check(node[index * 2]);
    type = &unify_branch(*type, *parts[index], "the operands of `||`");
  }
  // In SQL, `||` concatenates. A literal is a plausible default only at the end, and with no leading space.
  const Value last = parts.back()->constant_value;
  if (std::ranges::any_of(parts.first(parts.size() - 1), &Expr::has_constant_value) ||
      (last.is(Kind::string) && last.text().starts_with(' '))) {
    return report_error(get_span(node[1]), "`||` takes bools, or a value and then its default",
                        "write `+` to join text");
  }
  Expr& expr = make_expr(ExprKind::coalesce, *type, get_span(node), parts);
  expr.flags = Expr::skips_falsy;
  return expr;
}

// In a formula, a numeric input is false if it is 0 or omitted. Text is no condition, because "no" would be true.
const Expr& ExpressionChecker::check_condition(const Node& node) {
  const Expr& condition = check(node);
  if (is_formula() && condition.is(ExprKind::variable) &&
      (get_parameter_mask(*condition.type) & ~runtime::accepts::null_or_absent) == runtime::accepts::number) {
    const Expr& zero = make_constant(Value::integer(0), condition.span);
    const Expr& number = make_expr(ExprKind::coalesce, get_primitive_type(TypeKind::number), condition.span,
                                   make_operands({&condition, &zero}));
    return make_comparison(number, Operator::not_equal, zero, condition.span);
  }
  return require_type(condition, runtime::accepts::boolean, "a condition") ? condition
                                                                           : make_error_node(condition.span);
}

// `&` joins text in a spreadsheet, and bools in Python. Between numbers it may also be a bitwise operator.
const Expr& ExpressionChecker::check_concatenation(const Node& node) {
  namespace accepts = runtime::accepts;
  const Exprs parts = allocate_operands(node.children.size() / 2 + 1);
  runtime::ParameterTypeMask mask = 0;
  for (std::size_t index = 0; index < parts.size(); ++index) {
    parts[index] = &check(node[index * 2]);
    mask |= get_parameter_mask(*parts[index]->type);
  }
  if (mask == accepts::boolean)
    return make_expr(ExprKind::logical_and, get_primitive_type(TypeKind::boolean), get_span(node), parts);
  if ((mask & accepts::text) == 0 || (mask & (accepts::boolean | accepts::list | accepts::object)) != 0) {
    return report_error(get_span(node[1]), "`&` joins text with text, numbers or dates", "write `&&` for \"and\"",
                        FailureCode::syntax);
  }
  return make_expr(ExprKind::template_string, get_primitive_type(TypeKind::string), get_span(node), parts);
}

// `low <= x < high`, with both operators in one direction.
const Expr* ExpressionChecker::check_range_comparison(const Node& node) {
  const auto is_ascending = [](Operator sign) { return sign == Operator::less || sign == Operator::less_equal; };
  const auto is_descending = [](Operator sign) { return sign == Operator::greater || sign == Operator::greater_equal; };
  const Operator signs[] = {node[1].op, node[3].op};
  if (node.children.size() != 5 ||
      !(std::ranges::all_of(signs, is_ascending) || std::ranges::all_of(signs, is_descending)))
    return nullptr;
  const Span span = get_span(node);
  const Expr& first = check(node[0]);
  const Expr& middle = check(node[2]);
  const Variable& variable = ir_.make_variable({}, *middle.type, middle.span);
  const Expr& use = make_variable_use(variable, middle.span);
  const Expr& both = make_predicate(
      ExprKind::logical_and, span,
      {&make_comparison(first, signs[0], use, span), &make_comparison(use, signs[1], check(node[4]), span)});
  return &make_binding(variable, middle, both, span);
}

bool ExpressionChecker::require_no_milliseconds(const Expr& arithmetic) {
  // No conversion of days divides by as much as the milliseconds of a minute.
  constexpr double min_divisor = 60'000;
  const Expr& first = arithmetic[0];
  const bool is_magnitude = first.is(ExprKind::call) && first.builtin->name == "abs" && !first.operands.empty();
  if (!is_date_difference(is_magnitude ? first[0] : first)) return true;
  double divisor = 1;
  for (std::size_t index = 1; index < arithmetic.operands.size(); ++index) {
    if (arithmetic.steps[index - 1].op == runtime::Opcode::divide) divisor *= multiply_literals(arithmetic[index]);
  }
  if (divisor < min_divisor) return true;
  report_error(arithmetic.span, "a date minus a date is days, not milliseconds", std::string(date_object_hint));
  return false;
}

}  // namespace gatelang::lang
