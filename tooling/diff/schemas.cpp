// Compares the JSON Schemas that two types are validated against. They are compared as text, so any edit is breaking.

#include <unordered_set>

#include "diff/comparison.hpp"
#include "ir/subschema.hpp"

namespace gatelang::tooling::diff {
namespace {

std::vector<const lang::Subschema*> get_child_schemas(const lang::Subschema& schema) {
  std::vector<const lang::Subschema*> children = schema.get_same_instance_subschemas();
  children.insert(children.end(), schema.prefix_items.begin(), schema.prefix_items.end());
  children.insert(children.end(), {schema.items, schema.contains, schema.unevaluated_items,
                                   schema.additional_properties, schema.property_names, schema.unevaluated_properties});
  for (const auto& property : schema.properties) children.push_back(property.schema);
  for (const auto& property : schema.pattern_properties) children.push_back(property.schema);
  return children;
}

/// Returns the canonical text of each schema in `pending` and of each schema reachable from one.
std::set<std::string> format_reachable_schemas(std::vector<const lang::Subschema*> pending) {
  std::set<std::string> texts;
  std::unordered_set<const lang::Subschema*> seen{nullptr};
  while (!pending.empty()) {
    const lang::Subschema* schema = pending.back();
    pending.pop_back();
    if (!seen.insert(schema).second) continue;
    std::string text = format_canonical(schema->json);
    // Include the targets: if two references swap targets, the set of schema texts alone does not change.
    for (const lang::Subschema* target : schema->all_of) text += format_canonical(target->json);
    texts.insert(std::move(text));
    for (const lang::Subschema* child : get_child_schemas(*schema)) pending.push_back(child);
  }
  return texts;
}

}  // namespace

void GuardComparer::compare_schemas(const ComparisonContext& context, const UnionAlternative& before,
                                    const UnionAlternative& after) {
  if (format_reachable_schemas(before.schemas) == format_reachable_schemas(after.schemas)) return;
  const std::string change_text = before.schemas.empty() ? "added" : after.schemas.empty() ? "removed" : "changed";
  report_change(context.path, "schema", "JSON Schema " + change_text,
                context.get_scope(!after.schemas.empty(), !before.schemas.empty()));
}

void GuardComparer::compare_additional_keys(const ComparisonContext& context, OldNewPair<const lang::Type*> types,
                                            OldNewPair<InheritedModifiers> modifiers) {
  if (types.before != nullptr && types.after != nullptr) {
    pending_tasks_.push_back({context, types, std::move(modifiers)});
  } else if (types.has_changed()) {
    report_change(context.path, "schema",
                  types.after ? "additional keys are now kept" : "additional keys are no longer kept",
                  context.get_narrowing_scope() | context.get_widening_scope());
  }
}

}  // namespace gatelang::tooling::diff
