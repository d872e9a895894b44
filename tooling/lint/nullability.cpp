// The check `maybe_absent`: a rule or computed field uses an optional or nullable field without a null check.

#include <fmt/format.h>

#include <algorithm>

#include "ir/type_queries.hpp"
#include "lint/lint_context.hpp"

namespace gatelang::tooling {
namespace {

/// Returns true if `parent` can be evaluated with an absent or null operand.
bool accepts_null_operand(const lang::Expr& parent) {
  if (parent.function != nullptr) {
    return std::ranges::any_of(parent.function->parameters, [](const lang::Variable* parameter) {
      return (lang::get_kind_mask(*parameter->type) & runtime::null_or_absent_kinds) != 0;
    });
  }
  switch (parent.kind) {
    case lang::ExprKind::compare:
      return parent.flags == runtime::Relation::equal || parent.flags == runtime::Relation::not_equal;
    case lang::ExprKind::field:
    case lang::ExprKind::element: return (parent.flags & lang::Expr::optional_chain) != 0;
    case lang::ExprKind::call: return parent.builtin->name == "blank";
    case lang::ExprKind::present:
    case lang::ExprKind::is_type:
    case lang::ExprKind::coalesce:
    case lang::ExprKind::in_set:
    case lang::ExprKind::in_collection: return true;
    default: return false;
  }
}

/// Returns true if `parent` copies its operands to its result without inspecting them.
bool forwards_operands(const lang::Expr& parent) {
  return parent.is(lang::ExprKind::conditional) || parent.is(lang::ExprKind::list) ||
         parent.is(lang::ExprKind::record) || parent.is(lang::ExprKind::map);
}

class NullabilityLinter {
 public:
  explicit NullabilityLinter(LintContext& context) : context_(context) {}

  /// A null check anywhere in a record suppresses the warning for that field.
  void collect_null_tests(const lang::Expr& root) {
    lang::any_subexpression(root, [&](const lang::Expr& parent) {
      if (!accepts_null_operand(parent)) return false;
      for (const lang::Expr* operand : parent.operands) handled_fields_.insert(context_.resolve_field(*operand));
      return false;
    });
  }

  void report_uses(const lang::Expr& root) {
    lang::any_subexpression(root, [&](const lang::Expr& parent) {
      // Stop at a conditional: its operands may fail on purpose, as in `!refunded || refund > 0`.
      if (parent.is(lang::ExprKind::logical_or) || parent.is(lang::ExprKind::conditional)) return true;
      if (!forwards_operands(parent))
        std::ranges::for_each(parent.operands, [&](const lang::Expr* use) { report_use(*use); });
      return false;
    });
  }

 private:
  void report_use(const lang::Expr& use) {
    const lang::Field* field = context_.resolve_field(use);
    if (field == nullptr || field->computed != nullptr) return;
    const bool accepts_null = !field->type->is(lang::TypeKind::any) &&
                              (lang::get_kind_mask(*field->type) & runtime::make_kind_mask(runtime::Kind::null)) != 0;
    if (!(field->optional || accepts_null) || !handled_fields_.insert(field).second) return;
    const std::string name = use.span.summarize();
    context_.report(lints::maybe_absent, use.span,
                    fmt::format("{} may be {}, and then this fails the record", lang::quote_code(name),
                                field->optional ? "absent" : "null"),
                    fmt::format("write `{0} == null || …` or `({0} ?? VALUE)`, or require the field", name));
  }

  LintContext& context_;
  std::unordered_set<const lang::Field*> handled_fields_;
};

}  // namespace

void lint_nullability(LintContext& context) {
  for (const lang::Record* record : context.reachable.records) {
    std::vector<const lang::Expr*> unhandled;
    NullabilityLinter linter(context);
    for (const lang::Field& field : record->fields) {
      if (field.computed == nullptr || !field.fallbacks.empty()) continue;
      linter.collect_null_tests(*field.computed);
      unhandled.push_back(field.computed);
    }
    for (const lang::Rule& rule : record->rules) {
      linter.collect_null_tests(*rule.test);
      if (!rule.warns && rule.assignments.empty()) unhandled.push_back(rule.test);
    }
    for (const lang::Expr* expr : unhandled) linter.report_uses(*expr);
  }
}

}  // namespace gatelang::tooling
