#include "ir/expr.hpp"

#include "ir/instants.hpp"

namespace gatelang::lang {

std::vector<const Variable*> collect_free_variables(const Expr& expr) {
  std::vector<const Variable*> variables;
  std::unordered_set<const Variable*> visited;
  any_subexpression(expr, [&](const Expr& subexpression) {
    const bool is_new = subexpression.variable != nullptr && visited.insert(subexpression.variable).second;
    if (is_new && subexpression.is(ExprKind::variable)) variables.push_back(subexpression.variable);
    return false;
  });
  return variables;
}

bool reads_any_variable(const Expr& expr, const VariableSet& variables) {
  return any_subexpression(expr, [&](const Expr& subexpression) {
    return subexpression.is(ExprKind::variable) && variables.contains(subexpression.variable);
  });
}

VariableSet collect_dependent_variables(const Record& record, const Field& field) {
  VariableSet changed{field.variable, field.binding};
  for (const Field& other : record.fields) {
    if (other.computed == nullptr) continue;
    bool is_dependent = reads_any_variable(*other.computed, changed);
    for (const Fallback& fallback : other.fallbacks) {
      is_dependent = is_dependent || (fallback.value != nullptr && reads_any_variable(*fallback.value, changed));
    }
    if (is_dependent) changed.insert(other.variable);
  }
  return changed;
}

bool is_impure(const runtime::Builtin& builtin) {
  return (builtin.context != nullptr && builtin.pattern_function == nullptr && !is_equality_key_function(builtin)) ||
         builtin.name == "today";
}

bool depends_on_host(const Expr& expr) {
  return any_subexpression(expr, [](const Expr& subexpression) {
    if (subexpression.is(ExprKind::call_function)) return !subexpression.function->is_constant;
    return subexpression.is(ExprKind::given) || (subexpression.is(ExprKind::call) && is_impure(*subexpression.builtin));
  });
}

bool is_constant(const Expr& expr) {
  return expr.has_constant_value() || (!depends_on_host(expr) && collect_free_variables(expr).empty());
}

}  // namespace gatelang::lang
