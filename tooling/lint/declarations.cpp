// The checks `no_posture`, `no_spares` and `unused`.

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "lint/lint_context.hpp"

namespace gatelang::tooling {
namespace {

bool has_repairs(const lang::GuardDeclaration* guard) {
  const lang::ReachableNodes reachable = lang::collect_reachable_nodes({&guard, 1});
  const auto has_downgrade = [](const lang::Record* record) {
    return std::ranges::any_of(record->rules, [](const lang::Rule& rule) { return !rule.assignments.empty(); });
  };
  return std::ranges::any_of(reachable.slots, [](const lang::Slot* slot) { return !slot->fallbacks.empty(); }) ||
         std::ranges::any_of(reachable.one_pers,
                             [](const lang::OnePer* one_per) { return one_per->fill != nullptr; }) ||
         std::ranges::any_of(reachable.records, has_downgrade);
}

void lint_postures(LintContext& context) {
  for (const lang::GuardDeclaration* guard : context.unit.guards) {
    if (!lang::is_in_main_file(context.unit, guard->span) || guard->on_failure.value != nullptr || !has_repairs(guard))
      continue;
    context.report(lints::no_posture, guard->span,
                   fmt::format("{} repairs invalid values, but returns null if a call fails or an answer is truncated",
                               lang::quote_code(guard->name)),
                   "add `on failure degrade VALUE` to return a default, or `on failure escalate` to ask a person");
  }
}

void lint_spares(LintContext& context) {
  for (const lang::JunkPattern* pattern : lang::collect_junk_patterns(context.unit, context.unit.files.front())) {
    if (!pattern->spares.empty()) continue;
    context.report(lints::no_spares, pattern->span,
                   fmt::format("the pattern {} has no example of valid text that it must not match",
                               lang::quote_code(pattern->rule.name)),
                   "add `spares \"…\"` with the most similar text that must pass");
  }
}

/// Returns the declaration offsets of the main file's names that are referenced outside their own declaration.
std::set<std::uint32_t> find_used_name_offsets(const lang::CompilationUnit& unit) {
  std::map<std::uint32_t, const lang::Node*> declared;
  for (const lang::Declaration* declaration : unit.declarations) {
    if (lang::is_in_main_file(unit, declaration->span)) declared.emplace(declaration->span.begin, declaration->syntax);
  }
  std::set<std::uint32_t> used;
  for (const lang::Reference& reference : unit.references) {
    if (!lang::is_in_main_file(unit, reference.definition)) continue;
    const auto declaration_entry = declared.find(reference.definition.begin);
    const bool is_within_itself = declaration_entry != declared.end() && lang::is_in_main_file(unit, reference.use) &&
                                  reference.use.begin >= declaration_entry->second->begin &&
                                  reference.use.begin < declaration_entry->second->end;
    if (!is_within_itself) used.insert(reference.definition.begin);
  }
  return used;
}

void lint_unused_names(LintContext& context) {
  const std::set<std::uint32_t> used = find_used_name_offsets(context.unit);
  const auto is_unused = [&](lang::Span name) {
    return lang::is_in_main_file(context.unit, name) && !used.contains(name.begin);
  };
  for (const lang::Declaration* declaration : context.unit.declarations) {
    const bool is_junk = declaration->syntax->is(lang::NodeKind::junk_list);
    if (context.is_library || !is_unused(declaration->span) || (is_junk && declaration->name == "default")) continue;
    context.report(lints::unused, declaration->span,
                   fmt::format("{} is never used", lang::quote_code(declaration->name)),
                   is_junk ? fmt::format("write {} in a guard, or remove the list",
                                         lang::quote_code(fmt::format("junk default + {}", declaration->name)))
                           : "use it or remove it");
  }
  for (const auto& [variable, field] : context.fields_by_variable) {
    // An importer can read the `let` of a record that it spreads.
    const bool is_let = field->is_hidden && !context.is_library;
    if ((variable != field->binding && !is_let) || !is_unused(variable->span)) continue;
    const std::string declaration = fmt::format("{} {}", is_let ? "let" : "as", variable->name);
    context.report(lints::unused, variable->span,
                   fmt::format("no rule or computed field uses {}", lang::quote_code(variable->name)),
                   fmt::format("use it, or remove {}", lang::quote_code(declaration)));
  }
}

}  // namespace

void lint_declarations(LintContext& context) {
  lint_postures(context);
  lint_spares(context);
  lint_unused_names(context);
}

}  // namespace gatelang::tooling
