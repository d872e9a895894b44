// The check `conflicting_downgrades`: two rules assign different values to one field, so the record fails if both are
// violated.

#include <fmt/format.h>

#include <algorithm>
#include <unordered_map>
#include <vector>

#include "lint/lint_context.hpp"
#include "values/number.hpp"

namespace gatelang::tooling {
namespace {

bool assign_same_value(const lang::Fallback& lhs, const lang::Fallback& rhs) {
  if (lhs.value == nullptr || rhs.value == nullptr) return lhs.value == rhs.value;
  if (lhs.folded_value.is(runtime::Kind::absent) || rhs.folded_value.is(runtime::Kind::absent))
    return lhs.value->span.text() == rhs.value->span.text() && lang::collect_free_variables(*lhs.value).empty();
  return are_equal_constants(lhs.folded_value, rhs.folded_value);
}

/// A comparison of a variable with a constant that holds whenever a rule's condition is false.
struct FailureConstraint {
  const lang::Variable* variable;
  runtime::Value constant;
  std::uint8_t relations;
};

void collect_constraints(const lang::Expr& condition, bool expected, std::vector<FailureConstraint>& constraints) {
  if (condition.is(lang::ExprKind::logical_not)) return collect_constraints(condition[0], !expected, constraints);
  if (condition.is(expected ? lang::ExprKind::logical_and : lang::ExprKind::logical_or)) {
    for (const lang::Expr* operand : condition.operands) collect_constraints(*operand, expected, constraints);
  } else if (condition.is(lang::ExprKind::variable)) {
    constraints.push_back({condition.variable, runtime::Value::boolean(expected), runtime::Relation::equal});
  } else if (condition.is(lang::ExprKind::compare) && condition[0].is(lang::ExprKind::variable) &&
             condition[1].has_constant_value()) {
    const auto relations =
        static_cast<std::uint8_t>(expected ? condition.flags : condition.flags ^ runtime::Relation::all);
    constraints.push_back({condition[0].variable, condition[1].constant_value, relations});
  }
}

bool are_contradictory(const FailureConstraint& lhs, const FailureConstraint& rhs) {
  if (lhs.variable != rhs.variable) return false;
  if (are_equal_constants(lhs.constant, rhs.constant)) return (lhs.relations & rhs.relations) == 0;
  if (!lhs.constant.is_number() || !rhs.constant.is_number())
    return lhs.relations == runtime::Relation::equal && rhs.relations == runtime::Relation::equal;
  const bool is_ascending = runtime::compare_numbers(lhs.constant, rhs.constant) < 0;
  return ((is_ascending ? lhs : rhs).relations & runtime::Relation::greater) == 0 &&
         ((is_ascending ? rhs : lhs).relations & runtime::Relation::less) == 0;
}

/// Returns true only if no answer can violate both rules. Constraints on `assigned` variables are ignored, because
/// their values can change between the two rules.
bool are_exclusive(const lang::Rule& lhs, const lang::Rule& rhs, const lang::VariableSet& assigned) {
  std::vector<FailureConstraint> lhs_constraints;
  std::vector<FailureConstraint> rhs_constraints;
  collect_constraints(*lhs.test, false, lhs_constraints);
  collect_constraints(*rhs.test, false, rhs_constraints);
  return std::ranges::any_of(lhs_constraints, [&](const FailureConstraint& constraint) {
    return !assigned.contains(constraint.variable) && std::ranges::any_of(rhs_constraints, [&](const auto& other) {
      return are_contradictory(constraint, other);
    });
  });
}

/// Returns true if `rule` holds once `field` has the constant `value`, as `big || action != "allow"` does for "block".
bool holds_after(const lang::Rule& rule, const lang::Field& field, runtime::Value value) {
  if (value.is(runtime::Kind::absent)) return false;
  std::vector<FailureConstraint> constraints;
  collect_constraints(*rule.test, false, constraints);
  return std::ranges::any_of(constraints, [&](const FailureConstraint& constraint) {
    return are_contradictory(constraint, {field.variable, value, runtime::Relation::equal});
  });
}

}  // namespace

std::vector<DowngradeConflict> find_downgrade_conflicts(const lang::Record& record) {
  struct Downgrade {
    const lang::Rule* rule;
    const lang::Fallback* value;
  };
  std::vector<DowngradeConflict> conflicts;
  std::unordered_map<std::uint32_t, std::vector<Downgrade>> downgrades_by_field;
  lang::VariableSet assigned;
  for (const lang::Rule& rule : record.rules) {
    for (const lang::Rule::Assignment& assignment : rule.assignments) {
      const lang::Field& field = record.fields[assignment.field];
      std::vector<Downgrade>& earlier = downgrades_by_field[assignment.field];
      const auto conflict = std::ranges::find_if(earlier, [&](const Downgrade& other) {
        return other.rule != &rule && !assign_same_value(*other.value, assignment.replacement) &&
               !holds_after(rule, field, other.value->folded_value) && !are_exclusive(*other.rule, rule, assigned);
      });
      if (conflict != earlier.end()) conflicts.push_back({conflict->rule, &rule, &assignment});
      if (earlier.empty()) assigned.merge(lang::collect_dependent_variables(record, field));
      earlier.push_back({&rule, &assignment.replacement});
    }
  }
  return conflicts;
}

void lint_downgrades(LintContext& context) {
  for (const lang::Record* record : context.unit.records) {
    for (const auto& [earlier, later, assignment] : find_downgrade_conflicts(*record)) {
      if (!lang::is_in_main_file(context.unit, later->span)) continue;
      context.report(
          lints::conflicting_downgrades, later->span,
          fmt::format("the rules {} and {} assign {} different values, so the record fails if both are violated",
                      lang::quote_code(earlier->name), lang::quote_code(later->name),
                      lang::quote_code(record->fields[assignment->field].key.text())),
          "to let the first rule win, make this condition true for the value that it assigns");
    }
  }
}

}  // namespace gatelang::tooling
