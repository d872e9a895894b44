#include "diff/diff.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_map>

#include "diff/comparison.hpp"
#include "internal/rule_masker.hpp"

namespace gatelang::tooling {
namespace {

GuardDiff diff_guards(const lang::GuardDeclaration& before, const lang::GuardDeclaration& after) {
  GuardDiff result{before.name, before.version, after.version};
  if (after.version < before.version)
    result.changes.push_back(
        {"$", "version", fmt::format("the version decreased from {} to {}", before.version, after.version)});
  diff::GuardComparer(result.changes).compare_guards(before, after);
  const auto get_plan_json = [](const lang::GuardDeclaration& guard) {
    return guard.ladder ? guard.ladder->json() : "";
  };
  if (get_plan_json(before) != get_plan_json(after)) {
    // Removing the block breaks a host that does not pass its own `Plan`.
    const char* change_text = !before.ladder ? "added" : after.ladder ? "changed" : "removed";
    result.changes.push_back({"$", "ladder", fmt::format("ladder {}", change_text),
                              after.ladder ? BreakingScope::none : BreakingScope::consumer});
  }
  return result;
}

std::vector<GuardDiff> diff_all_guards(const lang::CompilationUnit& old_rules, const lang::CompilationUnit& new_rules) {
  // The guard of a JSON Schema file is named after the file, so the names need not match.
  const auto is_schema = [](const lang::CompilationUnit& unit) {
    return unit.guards.size() == 1 && unit.files.front().syntax->children.empty();
  };
  if (is_schema(old_rules) && is_schema(new_rules)) return {diff_guards(*old_rules.guards[0], *new_rules.guards[0])};
  std::unordered_map<std::string_view, const lang::GuardDeclaration*> unpaired;
  for (const lang::GuardDeclaration* guard : new_rules.guards) unpaired.emplace(guard->name, guard);
  std::vector<GuardDiff> diffs;
  for (const lang::GuardDeclaration* before : old_rules.guards) {
    const auto after = unpaired.extract(before->name);
    if (after.empty()) {
      diffs.push_back({before->name, before->version, {}, {{"$", "guard", "guard removed", BreakingScope::consumer}}});
      continue;
    }
    diffs.push_back(diff_guards(*before, *after.mapped()));
    if (before == old_rules.guards.front() && after.mapped() != new_rules.guards.front()) {
      const std::string message =
          fmt::format("no longer the first guard, so the default guard is now `{}`", new_rules.guards.front()->name);
      diffs.back().changes.push_back({"$", "guard", message, BreakingScope::consumer});
    }
  }
  for (const lang::GuardDeclaration* guard : new_rules.guards) {
    if (unpaired.contains(guard->name))
      diffs.push_back({guard->name, {}, guard->version, {{"$", "guard", "guard added"}}});
  }
  return diffs;
}

}  // namespace

bool GuardDiff::is_breaking() const {
  return std::ranges::any_of(changes,
                             [](const ContractChange& change) { return change.breaks != BreakingScope::none; });
}

std::vector<GuardDiff> diff_rule_files(const lang::CompilationUnit& old_rules, const lang::CompilationUnit& new_rules) {
  std::vector<GuardDiff> diffs = diff_all_guards(old_rules, new_rules);
  for (const lang::CompilationUnit* unit : {&old_rules, &new_rules}) {
    const RuleMasker masker(*unit);
    for (GuardDiff& guard : diffs) {
      for (ContractChange& change : guard.changes) change.message = masker.mask_message(change.message);
    }
  }
  return diffs;
}

}  // namespace gatelang::tooling
