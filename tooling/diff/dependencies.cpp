#include "diff/dependencies.hpp"

#include <unordered_set>
#include <vector>

namespace gatelang::tooling {
namespace {

class DependencyCollector {
 public:
  GuardDependencies collect(const lang::GuardDeclaration& guard) {
    visit(guard.output);
    visit(guard.on_failure.value);
    while (!pending_.empty() || !pending_bodies_.empty()) {
      if (pending_.empty()) {
        const lang::Expr* body = pending_bodies_.back();
        pending_bodies_.pop_back();
        visit(body);
        continue;
      }
      const lang::Type* type = pending_.back();
      pending_.pop_back();
      visit_children(*type);
    }
    return dependencies_;
  }

 private:
  void visit(const lang::Type* type) {
    if (type != nullptr && visited_.insert(type).second) pending_.push_back(type);
  }

  void visit(const lang::FunctionDeclaration* function) {
    if (function != nullptr && dependencies_.functions.emplace(function->name, function).second)
      pending_bodies_.push_back(function->body);
  }

  void visit(const lang::Expr* expr) {
    if (expr == nullptr) return;
    lang::any_subexpression(*expr, [&](const lang::Expr& subexpression) {
      if (subexpression.is(lang::ExprKind::given) &&
          dependencies_.givens.emplace(subexpression.given->key.text(), subexpression.given).second)
        visit(subexpression.given->type);
      visit(subexpression.function);
      return false;
    });
  }

  void visit(const lang::Slot& slot) {
    visit(slot.type);
    for (const lang::Fallback& fallback : slot.fallbacks) visit(fallback.value);
  }

  void visit_children(const lang::Record& record) {
    for (const lang::Field& field : record.fields) {
      visit(field);
      visit(field.computed);
    }
    for (const lang::Rule& rule : record.rules) {
      visit(rule.test);
      visit(rule.message);
      for (const lang::Rule::Assignment& assignment : rule.assignments) visit(assignment.replacement.value);
    }
  }

  void visit_children(const lang::Type& type) {
    for (const lang::Condition& condition : type.conditions) {
      visit(condition.test);
      visit(condition.message);
    }
    for (const lang::StringConstraint& constraint : type.constraints) {
      for (const lang::Expr* argument : constraint.arguments) visit(argument);
    }
    for (const lang::Type* alternative : type.alternatives) visit(alternative);
    visit(type.key);
    if (type.element != nullptr) visit(*type.element);
    if (type.target != nullptr) visit(*type.target);
    if (type.table != nullptr) visit(type.table->rows);
    if (type.record != nullptr && visited_.insert(type.record).second) visit_children(*type.record);
    if (type.one_per != nullptr) {
      visit(type.one_per->table->rows);
      visit(type.one_per->fill);
    }
    if (type.formula != nullptr) {
      visit(type.formula->input_list);
      visit(type.formula->examples);
      for (const lang::FunctionDeclaration* function : type.formula->declared_functions) visit(function);
    }
  }

  GuardDependencies dependencies_;
  std::vector<const lang::Expr*> pending_bodies_;
  std::vector<const lang::Type*> pending_;
  std::unordered_set<const void*> visited_;
};

}  // namespace

GuardDependencies collect_dependencies(const lang::GuardDeclaration& guard) {
  return DependencyCollector().collect(guard);
}

}  // namespace gatelang::tooling
