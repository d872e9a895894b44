// Discovers the reachable subschemas, and analyzes the graph of in-place applicators.

#include "schema/reader.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "schema/document_root.hpp"
#include "schema/tags.hpp"

namespace gatelang::lang {
namespace {

using runtime::KindMask;

KindMask get_schema_kinds(Value value) {
  return value.is_number() ? runtime::number_kinds : runtime::make_kind_mask(value.kind());
}

/// Requires `possible_kinds` to be computed for the subschemas that `schema` applies in place.
KindMask compute_possible_kinds(const Subschema& schema) {
  // Zod writes `undefined` as `{"not": {}}`.
  KindMask kinds = schema.negated != nullptr && schema.negated->accepts_all() ? 0 : schema.kinds;
  const auto narrow_to_any = [&](const auto& options, auto get_kinds) {
    KindMask option_kinds = 0;
    for (const auto& option : options) option_kinds |= std::invoke(get_kinds, option);
    kinds &= option_kinds;
  };
  if (!schema.constant.is(Kind::absent)) kinds &= get_schema_kinds(schema.constant);
  if (schema.enum_values) narrow_to_any(*schema.enum_values, get_schema_kinds);
  for (const Subschema* part : schema.all_of) kinds &= part->possible_kinds;
  if (!schema.any_of.empty()) narrow_to_any(schema.any_of, &Subschema::possible_kinds);
  if (!schema.one_of.empty()) narrow_to_any(schema.one_of, &Subschema::possible_kinds);
  return kinds;
}

}  // namespace

const Subschema* SchemaReader::read(std::string_view name, std::string_view text, std::string_view fragment) {
  try {
    const Location root = registry_.add_root_document(name, text);
    const Location target = registry_.resolve_reference(root, fragment);
    if (use_ == SchemaUse::guard && lacks_schema_keywords(*target.json)) {
      ResourceRegistry::throw_schema_error(
          target, "has no JSON Schema keyword that constrains a value, so it is not a JSON Schema",
          "pass a JSON Schema with a keyword such as `type` or `properties`, or `{}` to accept any value");
    }
    const Subschema* schema = get_subschema(target, enter_resource(nullptr, root));
    // `entries_` is a work queue, so a long chain of references needs no recursion.
    for (std::size_t index = 0; index < entries_.size(); ++index) read_keywords(entries_[index]);
    for (const SubschemaEntry& entry : rewritten_entries_) entries_.push_back(entry);
    analyze_tags(sort_topologically());
    return schema;
  } catch (SchemaError& exception) {
    diagnostics_.add(std::move(exception.error));
    return nullptr;
  }
}

const Subschema* SchemaReader::get_subschema(const Location& location, const DynamicScope* scope) {
  constexpr std::size_t max_subschemas = 100'000;
  scope = enter_resource(scope, location);
  const auto [cached, is_new] = subschemas_.try_emplace({location.json, scope});
  if (!is_new) return cached->second;
  if (entries_.size() == max_subschemas) {
    ResourceRegistry::throw_schema_error(location, fmt::format("exceeds the limit of {} subschemas", max_subschemas));
  }
  Subschema& schema = ir_.store(Subschema{.json = *location.json, .span = location.span, .name = location.name});
  entries_.push_back({schema, location, scope});
  return cached->second = &schema;
}

const SchemaReader::DynamicScope* SchemaReader::enter_resource(const DynamicScope* scope, const Location& location) {
  const Resource& resource = *location.resource;
  if (resource.dynamic_anchors.empty()) return scope;
  const auto [cached, is_new] = scopes_.try_emplace({scope, &resource}, scope);
  const auto is_unbound = [&](const auto& anchor) {
    return find_dynamic_anchor(scope, anchor.first, location) == nullptr;
  };
  if (is_new && std::ranges::any_of(resource.dynamic_anchors, is_unbound)) {
    cached->second = &ir_.store(DynamicScope{scope, &resource});
  }
  return cached->second;
}

const Location* SchemaReader::find_dynamic_anchor(const DynamicScope* scope, std::string_view name,
                                                  const Location& location) {
  const Location* outermost = nullptr;
  for (; scope != nullptr; scope = scope->parent) {
    charge_cost(1 + name.size() / runtime::Budget::bytes_per_step, location);
    const auto& anchors = scope->resource->dynamic_anchors;
    if (const auto anchor = anchors.find(name); anchor != anchors.end()) outermost = &anchor->second;
  }
  return outermost;
}

std::shared_ptr<const runtime::Pattern> SchemaReader::compile_pattern(std::string_view source,
                                                                      const Location& location) {
  constexpr std::size_t max_patterns = 2000;
  charge_cost(source.size(), location);
  auto& compiled = patterns_[source];
  if (patterns_.size() > max_patterns) {
    ResourceRegistry::throw_schema_error(location, fmt::format("exceeds the limit of {} patterns", max_patterns));
  }
  try {
    if (compiled == nullptr) compiled = std::make_shared<const runtime::Pattern>(source, "u");
  } catch (const runtime::PatternError& error) {
    ResourceRegistry::throw_schema_error(location,
                                         fmt::format("is not a supported regular expression: {}", error.what()));
  }
  return compiled;
}

// Dynamic scopes can multiply the work of a small document.
void SchemaReader::charge_cost(std::size_t cost, const Location& location) {
  constexpr std::size_t max_cost = 4'000'000;
  cost_ += cost;
  if (cost_ > max_cost)
    ResourceRegistry::throw_schema_error(
        location, fmt::format("makes the schema too large to compile: reading it exceeds {} steps", max_cost));
}

// An iterative depth-first search. A cycle of in-place applicators is an error, because validation would not terminate.
std::vector<Subschema*> SchemaReader::sort_topologically() {
  struct Visit {
    const SubschemaEntry* entry = nullptr;
    bool is_started = false;
    /// The length of the longest in-place chain that starts here; 0 until the visit is finished.
    std::size_t chain_length = 0;
  };
  std::unordered_map<const Subschema*, Visit> visits;
  std::vector<Visit*> pending;
  std::vector<Subschema*> sorted;
  for (const SubschemaEntry& entry : entries_) pending.push_back(&(visits[&entry.schema] = {&entry}));
  std::ranges::reverse(pending);
  while (!pending.empty()) {
    Visit& visit = *pending.back();
    const std::vector<const Subschema*> parts =
        visit.chain_length > 0 ? std::vector<const Subschema*>() : visit.entry->schema.get_same_instance_subschemas();
    if (!std::exchange(visit.is_started, true)) {
      for (const Subschema* part : parts) {
        Visit& next = visits.at(part);
        if (next.is_started && next.chain_length == 0) {
          ResourceRegistry::throw_schema_error(
              visit.entry->location, "is in a reference cycle: it applies itself to the same value without end");
        }
        if (!next.is_started) pending.push_back(&next);
      }
      continue;
    }
    pending.pop_back();
    if (visit.chain_length > 0) continue;
    for (const Subschema* part : parts) visit.chain_length = std::max(visit.chain_length, visits.at(part).chain_length);
    if (++visit.chain_length > options_.limits.rule_file_depth) {
      ResourceRegistry::throw_schema_error(
          visit.entry->location,
          fmt::format("applies a chain of more than {} schemas to one value (limits.rule_file_depth)",
                      options_.limits.rule_file_depth));
    }
    visit.entry->schema.possible_kinds = compute_possible_kinds(visit.entry->schema);
    sorted.push_back(&visit.entry->schema);
  }
  return sorted;
}

void SchemaReader::analyze_tags(const std::vector<Subschema*>& schemas) {
  const auto is_union = [](const Subschema* schema) { return schema->any_of.size() > 1 || schema->one_of.size() > 1; };
  if (std::ranges::none_of(schemas, is_union)) return;
  for (Subschema* schema : schemas) {
    if (use_ == SchemaUse::guard) {
      require_defaulted_tags(*schema, schema->any_of);
      require_defaulted_tags(*schema, schema->one_of);
    }
    schema->tags = collect_tag_properties(*schema, ir_);
  }
}

}  // namespace gatelang::lang
