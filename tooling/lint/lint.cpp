#include "lint/lint.hpp"

#include <algorithm>
#include <tuple>

#include "internal/rule_masker.hpp"
#include "ir/type_queries.hpp"
#include "lint/lint_context.hpp"
#include "values/equality.hpp"

namespace gatelang::tooling {

LintContext::LintContext(const lang::CompilationUnit& checked_unit)
    : unit(checked_unit),
      reachable(lang::collect_reachable_nodes(checked_unit.guards)),
      is_library(checked_unit.files.front().syntax->find_child(lang::NodeKind::guard) == nullptr) {
  for (const lang::ParsedFile& file : unit.files) {
    if (!file.source->is_standard() && !file.syntax->children.empty()) linted_sources.insert(file.source);
  }
  for (const lang::Record* record : unit.records) {
    for (const lang::Field& field : record->fields) {
      fields_by_variable.emplace(field.variable, &field);
      if (field.binding != nullptr) fields_by_variable.emplace(field.binding, &field);
    }
  }
}

void LintContext::report(std::string_view check, lang::Span span, std::string message, std::string hint) {
  if (linted_sources.contains(span.source)) warnings.push_back({span, std::move(message), std::move(hint), check});
}

const lang::Field* LintContext::get_original(const lang::Field* field) const {
  if (field == nullptr || field->variable == nullptr) return field;
  const auto original = fields_by_variable.find(field->variable);
  return original == fields_by_variable.end() ? field : original->second;
}

const lang::Field* LintContext::resolve_field(const lang::Expr& expr) const {
  if (expr.is(lang::ExprKind::field)) {
    const lang::Record* record = lang::strip_nullable(*expr[0].type).record;
    const lang::Field* field = record == nullptr ? nullptr : record->find_field(expr.value.text());
    return field != nullptr && field->variable != nullptr && fields_by_variable.contains(field->variable)
               ? get_original(field)
               : nullptr;
  }
  const auto field =
      expr.is(lang::ExprKind::variable) ? fields_by_variable.find(expr.variable) : fields_by_variable.end();
  return field != fields_by_variable.end() && field->second->variable == expr.variable ? field->second : nullptr;
}

bool are_equal_constants(runtime::Value lhs, runtime::Value rhs) {
  runtime::Budget unlimited_budget;
  return runtime::equal(lhs, rhs, unlimited_budget);
}

std::vector<LintWarning> lint_unit(const lang::CompilationUnit& unit) {
  LintContext context(unit);
  lint_fields(context);
  lint_clamps(context);
  lint_tautologies(context);
  lint_downgrades(context);
  lint_nullability(context);
  lint_declarations(context);
  apply_suppressions(context);

  if (context.warnings.empty()) return {};
  const RuleMasker masker(unit);
  std::vector<LintWarning> warnings;
  for (const lang::CompileError& warning : context.warnings)
    warnings.push_back({masker.make_diagnostic(warning), warning.code});
  const auto get_key = [](const LintWarning& warning) {
    return std::tie(warning.file, warning.begin, warning.check, warning.message);
  };
  std::ranges::sort(warnings, {}, get_key);
  // A spread copies fields and rules, so each copy can have the same warning.
  warnings.erase(std::ranges::unique(warnings, {}, get_key).begin(), warnings.end());
  return warnings;
}

}  // namespace gatelang::tooling
