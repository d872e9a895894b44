#include "ir/reachable_nodes.hpp"

#include <unordered_set>

namespace gatelang::lang {

ReachableNodes collect_reachable_nodes(std::span<const GuardDeclaration* const> guards) {
  ReachableNodes nodes;
  std::unordered_set<const void*> visited;
  std::vector<const Type*> pending;
  const auto is_new = [&](const void* node) { return node != nullptr && visited.insert(node).second; };
  const auto add_slot = [&](const Slot& slot, bool is_checked) {
    nodes.slots.push_back(&slot);
    if (is_checked) pending.push_back(slot.type);
  };
  for (const GuardDeclaration* guard : guards) {
    if (is_new(guard)) add_slot(guard->output, true);
  }
  while (!pending.empty()) {
    const Type* type = pending.back();
    pending.pop_back();
    if (!is_new(type)) continue;
    pending.insert(pending.end(), type->alternatives.begin(), type->alternatives.end());
    if (type->is(TypeKind::recursion)) pending.push_back(*type->target);
    if (is_new(type->element)) add_slot(*type->element, true);
    if (is_new(type->one_per)) nodes.one_pers.push_back(type->one_per);
    if (!is_new(type->record)) continue;
    nodes.records.push_back(type->record);
    for (const Field& field : type->record->fields) add_slot(field, field.computed == nullptr);
  }
  return nodes;
}

JunkPatterns collect_junk_patterns(const CompilationUnit& unit, const ParsedFile& file) {
  JunkPatterns patterns;
  for (const Declaration* list : unit.declarations) {
    if (list->span.source != file.source || list->syntax->find_child(NodeKind::junk_choice) != nullptr) continue;
    patterns.insert(patterns.end(), list->junk.begin(), list->junk.end());
  }
  return patterns;
}

}  // namespace gatelang::lang
