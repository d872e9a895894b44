#include "check/captures.hpp"

#include <algorithm>
#include <iterator>
#include <unordered_set>

namespace gatelang::lang {
namespace {

/// Collects the free variables of the expressions in types and record members.
class VariableCollector {
 public:
  /// If `includes_fallbacks` is false, the values of `else` and `fill` are skipped.
  explicit VariableCollector(bool includes_fallbacks) : includes_fallbacks_(includes_fallbacks) {}

  bool has_variable(const Variable* variable) const { return variables_.contains(variable); }

  void add_expression(const Expr* expr) {
    if (expr == nullptr) return;
    for (const Variable* variable : collect_free_variables(*expr)) variables_.insert(variable);
  }

  void add_slot(const Slot& slot) {
    add_type(*slot.type);
    if (!includes_fallbacks_) return;
    for (const Fallback& fallback : slot.fallbacks) add_expression(fallback.value);
  }

  void add_type(const Type& type) {
    if (!visited_types_.insert(&type).second) return;
    for (const Condition& condition : type.conditions) {
      add_expression(condition.test);
      add_expression(condition.message);
    }
    for (const StringConstraint& constraint : type.constraints) {
      for (const Expr* argument : constraint.arguments) add_expression(argument);
    }
    if (type.formula != nullptr) {
      for (const Expr* expr : {type.formula->input_list, type.formula->examples, type.formula->name})
        add_expression(expr);
    }
    if (type.one_per != nullptr && includes_fallbacks_) add_expression(type.one_per->fill);
    if (type.record != nullptr) variables_.insert(type.record->captures.begin(), type.record->captures.end());
    // The operands of a declared type were checked at the top level, where no variable is in scope.
    if (!type.name.empty()) return;
    if (type.element != nullptr) add_slot(*type.element);
    if (type.key != nullptr) add_type(*type.key);
    for (const Type* alternative : type.alternatives) add_type(*alternative);
  }

 private:
  bool includes_fallbacks_;
  VariableSet variables_;
  std::unordered_set<const Type*> visited_types_;
};

}  // namespace

bool type_reads_any(const Type& type, const VariableSet& variables) {
  VariableCollector collector(false);
  collector.add_type(type);
  return std::ranges::any_of(variables, [&](const Variable* variable) { return collector.has_variable(variable); });
}

std::vector<const Variable*> collect_captures(const Record& record, const std::vector<const Variable*>& candidates) {
  if (candidates.empty()) return {};
  VariableCollector collector(true);
  for (const Field& field : record.fields) {
    collector.add_slot(field);
    collector.add_expression(field.computed);
  }
  for (const Rule& rule : record.rules) {
    collector.add_expression(rule.test);
    collector.add_expression(rule.message);
    for (const Rule::Assignment& assignment : rule.assignments) collector.add_expression(assignment.replacement.value);
  }
  std::vector<const Variable*> captures;
  std::ranges::copy_if(candidates, std::back_inserter(captures),
                       [&](const Variable* variable) { return collector.has_variable(variable); });
  return captures;
}

}  // namespace gatelang::lang
