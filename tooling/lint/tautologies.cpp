// The check `idle_rule`: the field types already imply a rule's condition. Only proven cases are reported.

#include <fmt/format.h>

#include <algorithm>

#include "ir/type_queries.hpp"
#include "lint/lint_context.hpp"
#include "values/number.hpp"

namespace gatelang::tooling {
namespace {

/// Returns the mask of `Relation` bits that can hold between a number in `left` and a number in `right`.
std::uint8_t compute_range_relations(const runtime::Range& left, const runtime::Range& right) {
  const auto compare_bounds = [](runtime::Value low, runtime::Value high) {
    return low.is(runtime::Kind::absent) || high.is(runtime::Kind::absent) ? -1 : runtime::compare_numbers(low, high);
  };
  const int left_order = compare_bounds(left.low, right.high);
  const int right_order = compare_bounds(right.low, left.high);
  return static_cast<std::uint8_t>((left_order < 0 ? runtime::Relation::less : 0) |
                                   (right_order < 0 ? runtime::Relation::greater : 0) |
                                   (left_order <= 0 && right_order <= 0 ? runtime::Relation::equal : 0));
}

class TautologyProver {
 public:
  explicit TautologyProver(const LintContext& context) : context_(context) {}

  /// Returns true only if `condition` evaluates to `expected` for all values of the declared types.
  bool always_evaluates_to(const lang::Expr& condition, bool expected) const {
    const auto evaluates_to_expected = [&](const lang::Expr* operand) {
      return always_evaluates_to(*operand, expected);
    };
    const auto& operands = condition.operands;
    switch (condition.kind) {
      case lang::ExprKind::constant:
        return condition.constant_value.is(runtime::Kind::boolean) && condition.constant_value.as_bool() == expected;
      case lang::ExprKind::logical_not: return always_evaluates_to(condition[0], !expected);
      case lang::ExprKind::logical_and:
        return expected ? std::ranges::all_of(operands, evaluates_to_expected)
                        : is_decided_by_operand(condition, false);
      case lang::ExprKind::logical_or:
        return expected ? is_decided_by_operand(condition, true) ||
                              (is_infallible(condition) && has_exhaustive_inequalities(condition))
                        : std::ranges::all_of(operands, evaluates_to_expected);
      case lang::ExprKind::compare:
        return (compute_possible_relations(condition) & condition.flags) ==
               (expected ? compute_possible_relations(condition) : 0);
      case lang::ExprKind::in_set: return expected && is_always_member(condition[0], condition.value);
      case lang::ExprKind::in_collection:
        return expected && is_always_member(condition[0], condition[1].constant_value);
      case lang::ExprKind::present: return expected && get_non_null_type(condition[0]) != nullptr;
      case lang::ExprKind::all:
        return expected && get_non_null_type(condition[0]) != nullptr && always_evaluates_to(condition[1], true);
      case lang::ExprKind::call: return !expected && condition.builtin->name == "blank" && is_never_blank(condition[0]);
      default: return false;
    }
  }

 private:
  /// An evaluation error fails the rule, so every operand before the deciding one must be infallible.
  bool is_decided_by_operand(const lang::Expr& chain, bool expected) const {
    for (const lang::Expr* operand : chain.operands) {
      if (always_evaluates_to(*operand, expected)) return true;
      if (!is_infallible(*operand)) break;
    }
    return false;
  }

  bool is_infallible(const lang::Expr& expr) const {
    if (expr.has_constant_value() || get_non_null_type(expr) != nullptr) return true;
    constexpr lang::ExprKind infallible_kinds[] = {lang::ExprKind::compare, lang::ExprKind::logical_not,
                                                   lang::ExprKind::logical_and, lang::ExprKind::logical_or,
                                                   lang::ExprKind::in_set};
    return std::ranges::contains(infallible_kinds, expr.kind) &&
           std::ranges::all_of(expr.operands, [&](const lang::Expr* operand) { return is_infallible(*operand); });
  }

  /// Returns the declared type of `expr` if it is never absent or null. Otherwise returns null.
  const lang::Type* get_non_null_type(const lang::Expr& expr) const {
    const lang::Field* field = context_.resolve_field(expr);
    if (field == nullptr || field->optional || field->computed != nullptr) return nullptr;
    if ((lang::get_kind_mask(*field->type) & runtime::make_kind_mask(runtime::Kind::null)) != 0) return nullptr;
    if (!expr.is(lang::ExprKind::field)) return field->type;
    const bool is_element =
        expr[0].is(lang::ExprKind::variable) && !context_.fields_by_variable.contains(expr[0].variable);
    return expr[0].type->is(lang::TypeKind::record) && (is_element || get_non_null_type(expr[0]) != nullptr)
               ? field->type
               : nullptr;
  }

  bool is_never_blank(const lang::Expr& expr) const {
    const lang::Type* type = get_non_null_type(expr);
    return type != nullptr && type->is(lang::TypeKind::string) && !type->allow_blank;
  }

  bool is_always_member(const lang::Expr& expr, runtime::Value list) const {
    const lang::Type* type = get_non_null_type(expr);
    if (type == nullptr || !type->is(lang::TypeKind::set) || !list.is(runtime::Kind::list)) return false;
    return std::ranges::all_of(type->members, [&](runtime::Value member) {
      return std::ranges::any_of(list.items(), [&](runtime::Value item) { return are_equal_constants(item, member); });
    });
  }

  /// Detects `x != "a" || x != "b"`, which is always true and usually a typo for `&&`.
  static bool has_exhaustive_inequalities(const lang::Expr& disjunction) {
    const lang::Expr* first = nullptr;
    for (const lang::Expr* operand : disjunction.operands) {
      if (!operand->is(lang::ExprKind::compare) || operand->flags != runtime::Relation::not_equal ||
          !(*operand)[1].has_constant_value())
        continue;
      if (first == nullptr) first = operand;
      if ((*first)[0].span.text() == (*operand)[0].span.text() &&
          !are_equal_constants((*first)[1].constant_value, (*operand)[1].constant_value))
        return true;
    }
    return false;
  }

  std::optional<runtime::Range> compute_range(const lang::Expr& expr) const {
    if (expr.constant_value.is_number()) return runtime::Range::from_bounds(expr.constant_value, expr.constant_value);
    const bool is_length = expr.is(lang::ExprKind::call) && expr.builtin->name == "len";
    const lang::Type* type = get_non_null_type(is_length ? expr[0] : expr);
    if (type == nullptr) return {};
    if (!is_length) return type->range;
    const runtime::Range size = type->size.value_or(runtime::Range());
    return runtime::Range::from_bounds(
        size.low.is(runtime::Kind::absent) ? runtime::Value::integer(is_never_blank(expr[0]) ? 1 : 0) : size.low,
        size.high);
  }

  /// Returns the source text of `expr`. A computed field with no `else` is replaced by its defining expression.
  std::string_view get_definition_text(const lang::Expr& expr) const {
    const lang::Field* field = expr.is(lang::ExprKind::variable) ? context_.resolve_field(expr) : nullptr;
    const bool is_formula = field != nullptr && field->computed != nullptr && field->fallbacks.empty();
    return is_formula ? field->computed->span.text() : expr.span.text();
  }

  std::uint8_t compute_possible_relations(const lang::Expr& comparison) const {
    const lang::Expr& left = comparison[0];
    const lang::Expr& right = comparison[1];
    const bool is_repeated = get_definition_text(left) == get_definition_text(right);
    if (is_repeated && (left.span.text() != right.span.text() || is_infallible(left))) return runtime::Relation::equal;
    const bool is_never_equal =
        (right.constant_value.is(runtime::Kind::null) && get_non_null_type(left) != nullptr) ||
        (right.constant_value.is(runtime::Kind::string) && right.constant_value.size() == 0 && is_never_blank(left));
    if (is_never_equal) return runtime::Relation::not_equal;
    const std::optional<runtime::Range> left_range = compute_range(left);
    const std::optional<runtime::Range> right_range = compute_range(right);
    return left_range && right_range ? compute_range_relations(*left_range, *right_range) : runtime::Relation::all;
  }

  const LintContext& context_;
};

}  // namespace

void lint_tautologies(LintContext& context) {
  const TautologyProver prover(context);
  for (const lang::Record* record : context.unit.records) {
    for (const lang::Rule& rule : record->rules) {
      if (!lang::is_in_main_file(context.unit, rule.span) || !prover.always_evaluates_to(*rule.test, true)) continue;
      context.report(
          lints::idle_rule, rule.span,
          fmt::format("the rule {} can never fail: its condition is true for every value of the declared types",
                      lang::quote_code(rule.name)),
          "correct the condition, or remove the rule");
    }
  }
}

}  // namespace gatelang::tooling
