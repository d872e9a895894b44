#include "schema_export/conditions.hpp"

#include "ir/expr.hpp"
#include "values/number.hpp"

namespace gatelang::lang {
namespace {

constexpr std::pair<std::string_view, std::string_view> formats_by_function[] = {
    {"is_date", "date"}, {"is_time", "time"},   {"is_datetime", "date-time"},
    {"is_uuid", "uuid"}, {"is_email", "email"}, {"is_url", "uri"},
};

}  // namespace

std::pair<std::string_view, Value> translate_condition(const Condition& condition, runtime::Arena& arena) {
  using runtime::Relation;
  const Expr& test = *condition.test;
  const auto is_subject = [&](const Expr& part) {
    return part.is(ExprKind::variable) && part.variable == condition.it;
  };
  if (test.is(ExprKind::call) && test.operands.size() == 1 && is_subject(test[0])) {
    for (const auto& [function, format] : formats_by_function) {
      if (function == test.builtin->name) return {"format", runtime::make_string_value(format, arena)};
    }
  }
  if (!test.is(ExprKind::compare) || !test[1].constant_value.is_number()) return {};
  const Expr& left = test[0];
  if (is_subject(left) && test.flags == Relation::greater) return {"exclusiveMinimum", test[1].constant_value};
  if (is_subject(left) && test.flags == Relation::less) return {"exclusiveMaximum", test[1].constant_value};
  const bool is_remainder = left.is(ExprKind::arithmetic) && left.operands.size() == 2 && is_subject(left[0]) &&
                            left.steps[0].op == runtime::Opcode::remainder && left[1].constant_value.is_number();
  if (is_remainder && test.flags == Relation::equal && get_sign(test[1].constant_value) == 0 &&
      get_sign(left[1].constant_value) > 0) {
    return {"multipleOf", left[1].constant_value};
  }
  return {};
}

}  // namespace gatelang::lang
