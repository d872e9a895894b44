// Type-checks unary, binary and conditional operators.

#include <fmt/format.h>

#include "expressions/ambiguities.hpp"
#include "expressions/expression_checker.hpp"
#include "ir/instants.hpp"
#include "ir/type_queries.hpp"

namespace gatelang::lang {
namespace {

namespace accepts = runtime::accepts;
using runtime::Opcode;
using runtime::Relation;

Opcode get_opcode(Operator sign) {
  switch (sign) {
    case Operator::plus: return Opcode::add;
    case Operator::minus: return Opcode::subtract;
    case Operator::times: return Opcode::multiply;
    case Operator::divide: return Opcode::divide;
    case Operator::remainder: return Opcode::remainder;
    default: return Opcode::power;
  }
}

std::uint8_t get_relation(Operator sign) {
  switch (sign) {
    case Operator::equal: return Relation::equal;
    case Operator::not_equal: return Relation::not_equal;
    case Operator::less: return Relation::less;
    case Operator::less_equal: return Relation::less | Relation::equal;
    case Operator::greater: return Relation::greater;
    default: return Relation::greater | Relation::equal;
  }
}

/// Whether `text + other` in a formula writes a number or a date into text. For a time or a date-time, the intent may
/// be addition.
bool joins_number_to_text(const Type& text, const Type& other) {
  if ((get_parameter_mask(text) & ~accepts::null_or_absent) != accepts::text) return false;
  return (get_parameter_mask(other) & (accepts::number | accepts::date)) != 0 && !other.is_dynamic() &&
         text.name != "time" && !is_datetime_type(text);
}

}  // namespace

const Expr& ExpressionChecker::check_unary(const Node& node) {
  const Span span = get_span(node);
  if (node[0].op == Operator::logical_not) {
    return make_expr(ExprKind::logical_not, get_primitive_type(TypeKind::boolean), span,
                     make_operands({&check_as(node[1], accepts::boolean, "`!`")}));
  }
  const Expr& operand = check_as(node[1], accepts::number, node[0].op == Operator::plus ? "`+`" : "`-`");
  if (node[0].op == Operator::plus) return operand;
  if (operand.constant_value.is_any(runtime::make_kind_mask(Kind::integer, Kind::decimal))) {
    runtime::Budget unlimited_budget;
    runtime::ArithmeticContext arithmetic{ir_.arena, unlimited_budget};
    const Value negated = runtime::negate(operand.constant_value, arithmetic);
    if (negated.is_number()) return make_constant(negated, span);
  }
  const bool is_integer = strip_nullable(*operand.type).is(TypeKind::integer);
  return make_expr(ExprKind::negate, get_primitive_type(is_integer ? TypeKind::integer : TypeKind::number), span,
                   make_operands({&operand}));
}

const Expr& ExpressionChecker::check_chain(const Node& node) {
  const Operator sign = node[1].op;
  if (sign == Operator::concatenate) return check_concatenation(node);
  if (get_precedence(sign) > Precedence::comparison) return check_arithmetic(node);
  if (get_precedence(sign) == Precedence::comparison) return check_comparison(node);
  if (sign == Operator::implies) return check_implication(node);
  if (sign != Operator::coalesce) return check_logical(node);
  const Exprs parts = allocate_operands(node.children.size() / 2 + 1);
  const Type* type = &get_primitive_type(TypeKind::unknown);
  for (std::size_t index = 0; index < parts.size(); ++index) {
    parts[index] = &check(node[index * 2]);
    type = &unify_branch(*type, *parts[index], "the operands of `??`");
  }
  return make_expr(ExprKind::coalesce, *type, get_span(node), parts);
}

const Expr& ExpressionChecker::check_logical(const Node& node) {
  const bool is_conjunction = node[1].op == Operator::logical_and;
  const Exprs parts = allocate_operands(node.children.size() / 2 + 1);
  const std::size_t outer_count = narrowings_.size();
  for (std::size_t index = 0; index < parts.size(); ++index) {
    const Expr& part = check(node[index * 2]);
    if (index == 0 && is_formula() && !is_conjunction) {
      const runtime::ParameterTypeMask mask = get_parameter_mask(*part.type) & ~accepts::null_or_absent;
      const bool has_literal_default = node.last().is(NodeKind::number) || node.last().is(NodeKind::string);
      if ((mask != 0 && (mask & ~(accepts::number | accepts::text | accepts::date)) == 0) ||
          (part.type->is_dynamic() && has_literal_default))
        return check_default(node, part);
    }
    parts[index] =
        require_type(part, accepts::boolean, is_conjunction ? "`&&`" : "`||`") ? &part : &make_error_node(part.span);
    assume_condition(part, is_conjunction);
  }
  narrowings_.resize(outer_count);
  return make_expr(is_conjunction ? ExprKind::logical_and : ExprKind::logical_or, get_primitive_type(TypeKind::boolean),
                   get_span(node), parts);
}

const Expr& ExpressionChecker::check_implication(const Node& node) {
  if (node.children.size() > 3) {
    return report_error(get_span(node[3]), "`implies` cannot be chained", "write `a && b implies c`",
                        FailureCode::syntax);
  }
  const Expr& premise = check_as(node[0], accepts::boolean, "`implies`");
  const std::size_t outer_count = narrowings_.size();
  assume_condition(premise, true);
  const Expr& conclusion = check_as(node[2], accepts::boolean, "`implies`");
  narrowings_.resize(outer_count);
  Expr& expr = make_predicate(ExprKind::logical_or, get_span(node),
                              {&make_predicate(ExprKind::logical_not, premise.span, {&premise}), &conclusion});
  expr.flags = Expr::implication;
  return expr;
}

const Expr& ExpressionChecker::check_arithmetic(const Node& node) {
  if (auto error = find_percent_sign(node, *source)) return report_error(std::move(*error));
  const Exprs parts = allocate_operands(node.children.size() / 2 + 1);
  auto* steps = ir_.arena.allocate_array<ArithmeticStep>(parts.size() - 1);
  parts[0] = &check(node[0]);
  const Type* type = parts[0]->type;
  for (std::size_t index = 1; index < parts.size(); ++index) {
    parts[index] = &check(node[index * 2]);
    type = &check_arithmetic_step(*type, node[index * 2 - 1], *parts[index], steps[index - 1]);
  }
  Expr& expr = make_expr(ExprKind::arithmetic, *type, get_span(node), parts);
  expr.steps = steps;
  return !is_formula() || require_no_milliseconds(expr) ? expr : make_error_node(expr.span);
}

const Type& ExpressionChecker::check_arithmetic_step(const Type& left, const Node& sign, const Expr& right,
                                                     ArithmeticStep& step) {
  step = {get_opcode(sign.op), sign.begin};
  const runtime::ParameterTypeMask left_mask = get_parameter_mask(left);
  const runtime::ParameterTypeMask right_mask = get_parameter_mask(*right.type);
  const bool adds = step.op == Opcode::add;
  const bool subtracts = step.op == Opcode::subtract;
  const auto is_date = [](runtime::ParameterTypeMask mask) {
    return (mask & (accepts::date | accepts::number)) == accepts::date;
  };

  if (subtracts && is_date(left_mask) && (is_date(right_mask) || right.constant_value.is(Kind::string))) {
    require_type(right, accepts::date, "`-`");
    step.date_function = functions_.find("days_between");
    step.swaps_operands = true;
    return get_primitive_type(TypeKind::integer);
  }
  const bool shifts_left = (adds || subtracts) && is_date(left_mask) && (right_mask & accepts::number) != 0;
  if (shifts_left || (adds && is_date(right_mask) && (left_mask & accepts::number) != 0)) {
    step.date_function = functions_.find("add_days");
    step.swaps_operands = !shifts_left;
    step.negates_right = subtracts;
    return get_primitive_type(TypeKind::date);
  }
  if (adds && is_formula() && (joins_number_to_text(left, *right.type) || joins_number_to_text(*right.type, left))) {
    step.op = Opcode::concatenate;
    return get_primitive_type(TypeKind::string);
  }
  const runtime::ParameterTypeMask shared =
      left_mask & right_mask & (adds ? accepts::number | accepts::text | accepts::list : accepts::number);
  if (shared == accepts::number) {
    const bool is_integer_result = step.op != Opcode::divide && step.op != Opcode::power &&
                                   strip_nullable(left).is(TypeKind::integer) &&
                                   strip_nullable(*right.type).is(TypeKind::integer);
    return get_primitive_type(is_integer_result ? TypeKind::integer : TypeKind::number);
  }
  if (shared == accepts::text) return get_primitive_type(TypeKind::string);
  if (shared != 0) return unify_or_any(left, *right.type);

  std::string hint;
  if (((left_mask | right_mask) & accepts::date) != 0)
    hint = "a date minus a date is days, and a date plus days is a date";
  if (adds && ((left_mask | right_mask) & accepts::text) != 0) hint = "to put a value into text, write \"… ${value}\"";
  diagnostics_.add(
      get_span(sign),
      fmt::format("{} cannot take {} and {}", quote_code(sign.text), describe_type(left), describe_type(*right.type)),
      hint);
  return get_primitive_type(TypeKind::unknown);
}

const Expr& ExpressionChecker::check_comparison(const Node& node) {
  if (node.children.size() > 3) {
    if (const Expr* range = is_formula() ? check_range_comparison(node) : nullptr) return *range;
    return report_error(get_span(node[3]), "comparisons cannot be chained", "write `a < b && b < c`",
                        FailureCode::syntax);
  }
  const Operator sign = node[1].op;
  if (sign == Operator::in) return check_membership(node);
  if (sign == Operator::not_in) return make_predicate(ExprKind::logical_not, get_span(node), {&check_membership(node)});
  if (sign == Operator::is || sign == Operator::is_not) return check_type_test(node);
  if (sign == Operator::matches) {
    const Expr& text = check_as(node[0], accepts::text | accepts::date, "`matches`");
    if (!node[2].is(NodeKind::pattern))
      return report_error(get_span(node[2]), "`matches` needs a pattern between slashes");
    Expr& expr =
        make_expr(ExprKind::matches, get_primitive_type(TypeKind::boolean), get_span(node), make_operands({&text}));
    expr.pattern = &ir_.store(compile_pattern(node[2]));
    return expr;
  }
  const Expr& left = check(node[0]);
  return make_comparison(left, sign, check(node[2]), get_span(node));
}

const Expr& ExpressionChecker::make_comparison(const Expr& left, Operator sign, const Expr& right, Span span) {
  // Report a mismatch at the constant operand, if there is one.
  const Expr& checked_side = left.has_constant_value() ? left : right;
  const Expr& reference_side = left.has_constant_value() ? right : left;
  if (sign == Operator::equal || sign == Operator::not_equal) {
    require_comparable(checked_side, *reference_side.type);
  } else if (constexpr auto ordered = accepts::number | accepts::text | accepts::date;
             require_type(reference_side, ordered, "a comparison")) {
    require_type(checked_side, get_parameter_mask(*reference_side.type) & ordered, "this comparison");
    if (is_datetime_type(*reference_side.type)) require_instant(checked_side);
  }
  Expr& expr = make_predicate(ExprKind::compare, span, {&left, &right});
  expr.flags = get_relation(sign);
  return expr;
}

const Expr& ExpressionChecker::check_membership(const Node& node) {
  if (node[0].is(NodeKind::unary) && node[0][0].op == Operator::logical_not && !node[0].parenthesised) {
    return report_error(get_span(node[0]), "this `!` negates only the value before `in`", "write `x not in list`");
  }
  const Expr& searched = check(node[0]);
  const Type* set = globals != nullptr && node[2].is(NodeKind::name) ? globals->find_set(get_span(node[2])) : nullptr;
  if (set != nullptr) {
    require_comparable(searched, *set);
    Expr& expr =
        make_expr(ExprKind::in_set, get_primitive_type(TypeKind::boolean), get_span(node), make_operands({&searched}));
    expr.value = Value::list(set->members.data(), set->members.size());
    return expr;
  }
  const Expr& collection = check(node[2]);
  if (get_parameter_mask(*collection.type) == accepts::text) {
    if (is_formula()) return call_standard("contains", {&collection, &searched}, get_span(node));
    return report_error(collection.span, "`in` searches a list, a map or a set, not a string",
                        "write `contains(text, part)`");
  }
  if (require_type(collection, accepts::list | accepts::object, "`in`")) {
    const Type& container = strip_nullable(*collection.type);
    if (collection.is(ExprKind::list) && !searched.has_constant_value()) {
      for (const Expr* item : collection.operands) require_comparable(*item, *searched.type);
    } else if (container.element != nullptr) {
      require_comparable(searched, container.is(TypeKind::map) ? *container.key : *container.element->type);
    }
  }
  return make_expr(ExprKind::in_collection, get_primitive_type(TypeKind::boolean), get_span(node),
                   make_operands({&searched, &collection}));
}

const Expr& ExpressionChecker::check_conditional(Nodes parts, Span span) {
  const Exprs checked = allocate_operands(parts.size());
  const Type* type = &get_primitive_type(TypeKind::unknown);
  const std::size_t outer_count = narrowings_.size();
  const auto check_branch = [&](std::size_t index) {
    checked[index] = &check(*parts[index]);
    const bool is_mixed =
        is_formula() && !type->is_dynamic() &&
        (get_parameter_mask(*type) | get_parameter_mask(*checked[index]->type)) == (accepts::number | accepts::text);
    type = is_mixed ? &make_union_type({&get_primitive_type(TypeKind::number), &get_primitive_type(TypeKind::string)})
                    : &unify_branch(*type, *checked[index], "the branches of a condition");
  };
  for (std::size_t index = 0; index + 1 < parts.size(); index += 2) {
    checked[index] = &check_condition(*parts[index]);
    const std::size_t count = narrowings_.size();
    assume_condition(*checked[index], true);
    check_branch(index + 1);
    narrowings_.resize(count);
    assume_condition(*checked[index], false);
  }
  check_branch(parts.size() - 1);
  narrowings_.resize(outer_count);
  return make_expr(ExprKind::conditional, *type, span, checked);
}

const Type& ExpressionChecker::unify_branch(const Type& accumulated, const Expr& next, std::string_view role) {
  const bool stays_date = accumulated.is(TypeKind::date) && next.constant_value.is(Kind::string) &&
                          runtime::parse_date(next.constant_value.text());
  if (stays_date) return accumulated;
  if (const Type* unified = unify_types(accumulated, *next.type)) return *unified;
  diagnostics_.add(next.span, fmt::format("{} must have one type, but one is {} and this is {}", role,
                                          describe_type(accumulated), describe_type(*next.type)));
  return accumulated;
}

}  // namespace gatelang::lang
