#include "emit/requirements.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <vector>

#include "ir/compilation_unit.hpp"
#include "ir/type_queries.hpp"
#include "json/value_formatting.hpp"

namespace gatelang::lang {
namespace {

using runtime::Relation;

std::string_view get_variable_name(const Variable& variable) {
  return variable.name == "it" ? "the value" : variable.name;
}

bool is_path(const Expr& expr) {
  return expr.is(ExprKind::variable) || expr.is(ExprKind::given) || (expr.is(ExprKind::field) && is_path(expr[0]));
}

/// Returns the names of the variables that `expr` reads, or an empty string if there are none.
std::string list_inputs(const Expr& expr) {
  std::vector<std::string_view> names;
  for (const Variable* variable : collect_free_variables(expr)) names.push_back(get_variable_name(*variable));
  return fmt::format("{}", fmt::join(names, " and "));
}

std::string_view describe_relation(std::uint8_t relation, bool compares_dates) {
  if (relation == Relation::equal) return "is";
  if (relation == Relation::not_equal) return "is not";
  const bool is_less = (relation & Relation::less) != 0;
  const bool is_inclusive = (relation & Relation::equal) != 0;
  if (compares_dates && is_inclusive) return is_less ? "is not after" : "is not before";
  if (compares_dates) return is_less ? "is before" : "is after";
  if (is_inclusive) return is_less ? "is at most" : "is at least";
  return is_less ? "is less than" : "is more than";
}

std::string describe_condition(const Expr& condition, bool expected, bool is_nested = false) {
  const std::string_view verb = expected ? "is" : "is not";
  switch (condition.kind) {
    case ExprKind::logical_not: return describe_condition(condition[0], !expected, is_nested);
    case ExprKind::logical_and:
    case ExprKind::logical_or: {
      std::vector<std::string> parts;
      for (const Expr* part : condition.operands) parts.push_back(describe_condition(*part, expected, true));
      const std::string joined =
          fmt::format("{}", fmt::join(parts, condition.is(ExprKind::logical_and) == expected ? " and " : " or "));
      return is_nested ? fmt::format("({})", joined) : joined;
    }
    case ExprKind::compare: {
      const auto relation = static_cast<std::uint8_t>(expected ? condition.flags : condition.flags ^ Relation::all);
      return fmt::format("{} {} {}", describe_operand(condition[0]),
                         describe_relation(relation, condition[0].type->is(TypeKind::date)),
                         describe_operand(condition[1]));
    }
    case ExprKind::present: return fmt::format("{} {} present", describe_operand(condition[0]), verb);
    case ExprKind::in_set:
      return fmt::format("{} {} in {}", describe_operand(condition[0]), verb, runtime::format_preview(condition.value));
    case ExprKind::in_collection:
      return fmt::format("{} {} in {}", describe_operand(condition[0]), verb, describe_operand(condition[1]));
    case ExprKind::matches:
      return fmt::format("{} {} in the {} format", describe_operand(condition[0]), verb,
                         expected ? "required" : "forbidden");
    case ExprKind::all:
    case ExprKind::any:
      return fmt::format("for {} {} in {}, {}", condition.is(ExprKind::all) == expected ? "every" : "some",
                         condition.variable->name, describe_operand(condition[0]),
                         describe_condition(condition[1], expected, true));
    case ExprKind::is_type:
      return fmt::format("{} {} {}", describe_operand(condition[0]), verb, describe_shape(*condition.tested_type));
    case ExprKind::call_function:
    case ExprKind::call: {
      std::vector<std::string> arguments;
      for (const Expr* argument : condition.operands) arguments.push_back(describe_operand(*argument));
      return fmt::format("the test {} is {} for {}",
                         condition.function != nullptr ? condition.function->name : condition.builtin->name, expected,
                         arguments.empty() ? "the answer" : fmt::format("{}", fmt::join(arguments, " and ")));
    }
    default: return fmt::format("{} is {}", describe_operand(condition), expected);
  }
}

}  // namespace

std::string describe_operand(const Expr& expr) {
  if (expr.has_constant_value()) return runtime::format_preview(expr.constant_value);
  if (expr.is(ExprKind::variable)) return std::string(get_variable_name(*expr.variable));
  if (expr.is(ExprKind::given)) return std::string(expr.given->key.text());
  if (is_path(expr)) return fmt::format("{}.{}", describe_operand(expr[0]), expr.value.text());
  if (expr.is(ExprKind::call) && expr.builtin->name == "today") return "today's date";
  if (expr.is(ExprKind::call) && expr.operands.size() == 1) {
    if (expr.builtin->name == "len") return "the length of " + describe_operand(expr[0]);
    if (expr.builtin->name == "sum" && is_path(expr[0])) return "the sum of " + describe_operand(expr[0]);
  }
  const std::string inputs = list_inputs(expr);
  return inputs.empty() ? "the computed value" : "the value computed from " + inputs;
}

std::string describe_requirement(const Expr& condition) {
  return "it is required that " + describe_condition(condition, true);
}

}  // namespace gatelang::lang
