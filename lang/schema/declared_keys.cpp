#include "schema/declared_keys.hpp"

#include <algorithm>
#include <deque>
#include <map>
#include <unordered_map>
#include <unordered_set>

#include <fmt/format.h>
#include "schema/resource_registry.hpp"
#include "schema/tags.hpp"

namespace gatelang::lang {
namespace {

using SubschemaList = std::vector<const Subschema*>;
constexpr runtime::KindMask container_kinds = runtime::make_kind_mask(Kind::list, Kind::object);

bool accepts_containers(const Subschema* schema) {
  return schema != nullptr && (schema->possible_kinds & container_kinds) != 0;
}

bool is_selected_by_kind_or_tag(const SubschemaList& branches) {
  const auto count_branches = [&](Kind kind) {
    return std::ranges::count_if(branches, [&](const Subschema* branch) { return branch->accepts(kind); });
  };
  if (count_branches(Kind::list) > 1) return false;
  return count_branches(Kind::object) <= 1 || find_union_tag(branches).value_or(UnionTag()).is_required;
}

/// A subset construction: each generated subschema represents the set of subschemas that can apply at one position.
class DeclaredKeysBuilder {
 public:
  DeclaredKeysBuilder(const Subschema& root, IrContext& ir) : root_(root), ir_(ir) {}

  const Subschema& build() {
    // The root is not cached, because only there does an object without `properties` declare no keys.
    Subschema& result = create_node();
    fill_node(result, {{&root_, true}}, true);
    for (; !pending_.empty(); pending_.pop_front())
      fill_node(*pending_.front()->second, pending_.front()->first, false);
    return result;
  }

 private:
  /// Each subschema, with whether it applies unconditionally.
  using Position = std::map<const Subschema*, bool>;
  using NodeCache = std::map<Position, Subschema*>;

  void charge_cost(std::size_t cost) {
    constexpr std::size_t max_cost = 2'000'000;
    cost_ += cost;
    if (cost_ > max_cost) {
      throw SchemaError{
          {root_.span,
           fmt::format("the schema is too large to check for undeclared keys: the analysis exceeds {} steps",
                       max_cost)}};
    }
  }

  Subschema& create_node() {
    constexpr std::size_t node_cost = 20;
    charge_cost(node_cost);
    // A `keyword_count` of 1 would mark the node as only a reference or only a type.
    return ir_.store(Subschema{.json = Value::boolean(true), .span = root_.span, .keyword_count = 2});
  }

  static void add_schema(Position& position, const Subschema* schema, bool is_unconditional) {
    if (accepts_containers(schema)) position[&schema->resolve_references()] |= is_unconditional;
  }

  const Subschema* get_node(const Position& position) {
    if (position.empty()) return &accept_all_;
    charge_cost(position.size());
    const auto [entry, is_new] = nodes_.try_emplace(position);
    if (is_new) {
      entry->second = &create_node();
      pending_.push_back(entry);
    }
    return entry->second;
  }

  /// Adds the subschemas that apply in place. `tagged_union` receives one union that a tag can resolve.
  Position expand_position(const Position& position, const SubschemaList*& tagged_union) {
    Position expanded;
    std::vector<std::pair<const Subschema*, bool>> stack(position.begin(), position.end());
    while (!stack.empty()) {
      const auto [schema, is_unconditional] = stack.back();
      stack.pop_back();
      if (!accepts_containers(schema)) continue;
      charge_cost(1 + schema->any_of.size() + schema->one_of.size() + schema->all_of.size() +
                  schema->dependencies.size());
      const auto [entry, is_new] = expanded.try_emplace(schema, is_unconditional);
      if (!is_new && (entry->second || !is_unconditional)) continue;
      entry->second = is_unconditional;
      for (const Subschema* part : schema->all_of) stack.emplace_back(part, is_unconditional);
      for (const Subschema* part : {schema->condition, schema->then, schema->otherwise})
        stack.emplace_back(part, false);
      for (const Subschema::Dependency& dependency : schema->dependencies) stack.emplace_back(dependency.schema, false);
      for (const SubschemaList* branches : {&schema->any_of, &schema->one_of}) {
        const auto is_selected = [&](const Subschema* branch) {
          const auto found = position.find(&branch->resolve_references());
          return found != position.end() && found->second;
        };
        if (branches->empty() || std::ranges::any_of(*branches, is_selected)) continue;
        if (is_unconditional && find_union_tag(*branches).value_or(UnionTag()).is_required) tagged_union = branches;
        const bool has_single_branch = std::ranges::count_if(*branches, accepts_containers) == 1;
        for (const Subschema* branch : *branches) stack.emplace_back(branch, is_unconditional && has_single_branch);
      }
    }
    return expanded;
  }

  /// Whether every object that the schema accepts is described by some `properties` keyword.
  bool declares_properties(const Subschema* schema) {
    if (schema == nullptr) return false;
    if (const auto cached = declares_.find(schema); cached != declares_.end()) return cached->second;
    const auto declares = [&](const Subschema* part) { return declares_properties(part); };
    const auto all_declare = [&](const SubschemaList& branches) {
      return !branches.empty() && std::ranges::all_of(branches, [&](const Subschema* branch) {
        return !branch->accepts(Kind::object) || declares(branch);
      });
    };
    const bool result = has_properties_keyword(*schema) || std::ranges::any_of(schema->all_of, declares) ||
                        all_declare(schema->any_of) || all_declare(schema->one_of) ||
                        (declares(schema->then) && declares(schema->otherwise));
    return declares_[schema] = result;
  }

  bool declares_properties(const Position& position) {
    bool all_declare = true;
    for (const auto& [schema, is_unconditional] : position) {
      if (!schema->accepts(Kind::object)) continue;
      if (!declares_properties(schema)) {
        all_declare = false;
      } else if (is_unconditional) {
        return true;
      }
    }
    return all_declare;
  }

  void fill_node(Subschema& node, const Position& position, bool is_root) {
    const SubschemaList* tagged_union = nullptr;
    const Position expanded = expand_position(position, tagged_union);
    if (tagged_union == nullptr) {
      fill_object_keywords(node, expanded, is_root || declares_properties(position));
      return fill_list_keywords(node, expanded);
    }
    const UnionTag tag = find_union_tag(*tagged_union).value_or(UnionTag());
    for (std::size_t index = 0; index < tag.properties.size(); ++index) {
      if (tag.properties[index] == nullptr) continue;
      Position selected = position;
      add_schema(selected, (*tagged_union)[index], true);
      Subschema& variant = create_node();
      variant.possible_kinds = runtime::make_kind_mask(Kind::object);
      variant.tags = {tag.properties[index], 1};
      variant.all_of = {get_node(selected)};
      node.any_of.push_back(&variant);
    }
    Subschema& non_object = create_node();
    non_object.kinds = non_object.possible_kinds = json_kinds & ~runtime::make_kind_mask(Kind::object);
    fill_list_keywords(non_object, expanded);
    node.any_of.push_back(&non_object);
  }

  void fill_object_keywords(Subschema& node, const Position& position, bool is_closed) {
    std::map<std::string_view, Position> children;
    Position others;
    for (const auto& [schema, is_unconditional] : position) {
      if (!schema->accepts(Kind::object)) continue;
      charge_cost(schema->properties.size() + schema->required.size() + schema->pattern_properties.size());
      is_closed = is_closed && !allows_other_keys(*schema);
      for (const auto& [key, property] : schema->properties)
        add_schema(children[key.text()], property, is_unconditional);
      for (const Value key : schema->required) children.try_emplace(key.text());
      for (const Subschema::Dependency& dependency : schema->dependencies) {
        children.try_emplace(dependency.key.text());
        for (const Value key : dependency.required) children.try_emplace(key.text());
      }
      for (const auto& [pattern, property] : schema->pattern_properties) {
        Position matched;
        add_schema(matched, property, true);
        node.pattern_properties.push_back({pattern, get_node(matched)});
      }
      add_schema(others, schema->additional_properties, is_unconditional);
      add_schema(others, schema->unevaluated_properties, is_unconditional);
    }
    for (const auto& [key, child] : children) node.properties.push_back({Value::string(key), get_node(child)});
    node.additional_properties = is_closed ? &reject_all_ : get_node(others);
    node.reports_unknown_key = is_closed;
    node.constrained_kinds |= runtime::make_kind_mask(Kind::object);
  }

  void fill_list_keywords(Subschema& node, const Position& position) {
    std::size_t prefix_size = 0;
    for (const auto& entry : position) prefix_size = std::max(prefix_size, entry.first->prefix_items.size());
    for (std::size_t index = 0; index <= prefix_size; ++index) {
      charge_cost(position.size());
      Position element;
      for (const auto& [schema, is_unconditional] : position) {
        const Subschema* rest = schema->items != nullptr ? schema->items : schema->unevaluated_items;
        add_schema(element, index < schema->prefix_items.size() ? schema->prefix_items[index] : rest, is_unconditional);
      }
      (index < prefix_size ? node.prefix_items.emplace_back() : node.items) = get_node(element);
    }
    node.constrained_kinds |= runtime::make_kind_mask(Kind::list);
  }

  const Subschema& root_;
  IrContext& ir_;
  const Subschema& accept_all_ = ir_.store(Subschema{.json = Value::boolean(true), .span = root_.span});
  const Subschema& reject_all_ = ir_.store(Subschema{
      .json = Value::boolean(false), .span = root_.span, .kinds = 0, .possible_kinds = 0, .keyword_count = 1});
  NodeCache nodes_;
  std::deque<NodeCache::iterator> pending_;
  std::unordered_map<const Subschema*, bool> declares_;
  std::size_t cost_ = 0;
};

}  // namespace

bool has_properties_keyword(const Subschema& schema) {
  return (schema.constrained_kinds & runtime::make_kind_mask(Kind::object)) != 0 &&
         schema.json.find("properties").is(Kind::object);
}

bool allows_other_keys(const Subschema& schema) {
  const auto allows = [](const Subschema* others) { return others != nullptr && !others->rejects_all(); };
  return allows(schema.additional_properties) || allows(schema.unevaluated_properties) ||
         !schema.pattern_properties.empty();
}

bool has_single_key_declarations(const Subschema& root) {
  if (!has_properties_keyword(root.resolve_references())) return false;
  std::unordered_set<const Subschema*> visited;
  SubschemaList stack{&root};
  while (!stack.empty()) {
    const Subschema* next = stack.back();
    stack.pop_back();
    if (!accepts_containers(next) || !visited.insert(&next->resolve_references()).second) continue;
    const Subschema& schema = next->resolve_references();
    if (!schema.all_of.empty() || schema.condition != nullptr || !schema.dependencies.empty() ||
        !schema.pattern_properties.empty() || !schema.prefix_items.empty() || schema.unevaluated_items != nullptr ||
        (!schema.any_of.empty() && !schema.one_of.empty())) {
      return false;
    }
    const SubschemaList& branches = schema.any_of.empty() ? schema.one_of : schema.any_of;
    if (!branches.empty() && (schema.constrained_kinds != 0 || !is_selected_by_kind_or_tag(branches))) return false;
    stack.insert(stack.end(), branches.begin(), branches.end());
    for (const Subschema::Property& property : schema.properties) stack.push_back(property.schema);
    stack.insert(stack.end(), {schema.items, schema.additional_properties, schema.unevaluated_properties});
  }
  return true;
}

const Subschema& build_declared_keys_schema(const Subschema& root, IrContext& ir) {
  return DeclaredKeysBuilder(root, ir).build();
}

}  // namespace gatelang::lang
