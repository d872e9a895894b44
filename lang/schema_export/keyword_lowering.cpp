// Lowers the keywords of one subschema.

#include <fmt/format.h>

#include <algorithm>
#include <unordered_set>

#include "json/accessors.hpp"
#include "json/writer.hpp"
#include "schema/answer_path.hpp"
#include "schema/json_pointer.hpp"
#include "schema_export/regex_writer.hpp"
#include "schema_export/schema_lowering.hpp"
#include "source/diagnostics.hpp"
#include "text/token_list.hpp"
#include "text/utf8.hpp"
#include "values/equality.hpp"
#include "values/number.hpp"

namespace gatelang::lang {
namespace {

namespace fields = runtime::fields;

constexpr std::size_t max_schema_nesting = 100;
constexpr std::string_view universal_keywords =
    "type title description enum anyOf items properties required additionalProperties";

bool is_bare_union(Value schema) {
  return fields::has_member(schema, "anyOf") && !fields::has_member(schema, "type") &&
         !fields::has_member(schema, "enum");
}

bool explicitly_accepts_null(Value schema) {
  if (is_bare_union(schema)) return std::ranges::any_of(fields::get_items(schema, "anyOf"), explicitly_accepts_null);
  if (fields::has_member(schema, "enum"))
    return std::ranges::any_of(fields::get_items(schema, "enum"), &Value::is_null_or_absent);
  return includes_type_name(schema.find("type"), "null");
}

/// Merges two `properties` objects. A key that is in both gets the `allOf` of its two schemas.
Value merge_properties(Value existing, Value other, runtime::Arena& arena) {
  std::vector<runtime::Member> merged(fields::get_members(existing).begin(), fields::get_members(existing).end());
  std::unordered_map<std::string_view, std::size_t> indexes;
  for (const runtime::Member& member : merged) indexes.emplace(member.key.text(), indexes.size());
  for (const runtime::Member& member : fields::get_members(other)) {
    const auto found = indexes.find(member.key.text());
    if (found == indexes.end()) {
      merged.push_back(member);
    } else {
      Value& stored = merged[found->second].value;
      stored = ObjectBuilder(arena).set("allOf", {stored, member.value}).build();
    }
  }
  return Value::object(arena.copy_array<runtime::Member>(merged).data(), merged.size());
}

}  // namespace

Value SchemaLowerer::lower_subschema(Value schema, LoweringContext context) {
  ObjectBuilder node(arena_, schema);
  budget_.charge(16 * (1 + node.size()));
  if (++context.nesting > max_schema_nesting || is_false_schema(schema)) {
    report_incompatibility(Resolution::unresolvable, context,
                           is_false_schema(schema)
                               ? "does not accept the schema `false`"
                               : fmt::format("does not accept schemas nested more than {} deep", max_schema_nesting),
                           "remove this subschema");
    return ObjectBuilder(arena_).build();
  }
  merge_all_of(node, context);
  if (node.has("$ref")) return lower_reference(node, context);
  const bool has_type_array = node.get("type").is(Kind::list);
  lower_enum(node, context);
  lower_union(node, context);
  const auto has_type = [&](std::string_view name) { return includes_type_name(node.get("type"), name); };
  if (!node.has("type") && (node.has("properties") || node.has("items"))) {
    report_incompatibility(Resolution::rewritten, context, "needs a `type` for every value");
    node.set("type", node.has("properties") ? "object" : "array");
  }
  if (profile_.is_closed && !node.has("type") && !node.has("anyOf")) {
    report_incompatibility(Resolution::unresolvable, context, "needs a `type` for every value",
                           "replace `any` with the types that you expect, as in `string | number | null`");
  }
  has_type("array") ? lower_items(node, context) : void(node.take("items"));
  if (has_type("object")) {
    lower_object(node, context);
  } else {
    for (const char* keyword : {"properties", "required", "additionalProperties"}) node.take(keyword);
  }
  remove_unsupported_keywords(node, context);
  if (!profile_.accepts_enum_with_type_array && node.has("enum") && node.get("type").is(Kind::list)) {
    if (has_type_array)
      report_incompatibility(Resolution::rewritten, context, "does not accept `enum` together with a `type` array");
    split_enum_by_type(node);
  }
  return node.build();
}

void SchemaLowerer::merge_all_of(ObjectBuilder& node, const LoweringContext& context) {
  const std::span<const Value> branches = fields::get_items(node.take("allOf"));
  if (branches.empty()) return;
  if (!runtime::contains_token(profile_.keywords, "allOf"))
    report_incompatibility(Resolution::rewritten, context, "does not accept `allOf`");
  const auto is_reference = [](Value branch) { return fields::has_member(branch, "$ref"); };
  if (std::ranges::count(branches, Kind::object, &Value::kind) > 1 && std::ranges::any_of(branches, is_reference)) {
    report_incompatibility(Resolution::rewritten, context, "does not accept a `$ref` among several `allOf` branches");
  }
  if (branches.size() == 1 && fields::get_members(branches[0]).size() == 1 && fields::has_member(branches[0], "$ref") &&
      !node.has("$ref") && !node.has("properties")) {
    node.set("$ref", branches[0].find("$ref"));
    return;
  }
  std::vector<Value> pending(branches.rbegin(), branches.rend());
  if (node.has("$ref")) pending.push_back(ObjectBuilder(arena_).set("$ref", node.take("$ref")).build());
  while (!pending.empty()) {
    const Value branch = pending.back();
    pending.pop_back();
    merge_branch(node, branch, context, pending);
  }
}

void SchemaLowerer::merge_branch(ObjectBuilder& node, Value branch, const LoweringContext& context,
                                 std::vector<Value>& pending) {
  for (const auto& [key, value] : fields::get_members(branch)) {
    const std::string_view keyword = key.text();
    const Value existing = node.get(keyword);
    budget_.charge(16 + node.size() + fields::get_members(existing).size() + fields::get_members(value).size() +
                   fields::get_items(existing).size() + fields::get_items(value).size());
    const Value target =
        keyword == "$ref" ? resolve_local_reference(document_, fields::get_string(value), budget_) : Value();
    if (!target.is(Kind::absent)) {
      pending.push_back(target);
    } else if (keyword == "allOf") {
      pending.insert(pending.end(), fields::get_items(value).rbegin(), fields::get_items(value).rend());
    } else if (existing.is(Kind::absent)) {
      node.set(keyword, value);
    } else if (keyword == "properties") {
      node.set(keyword, merge_properties(existing, value, arena_));
    } else if (keyword == "required") {
      std::vector<Value> names(fields::get_items(existing).begin(), fields::get_items(existing).end());
      names.insert(names.end(), fields::get_items(value).begin(), fields::get_items(value).end());
      node.set(keyword, names);
    } else if (is_assertion(keyword) && !runtime::equal(existing, value, budget_)) {
      report_omitted_keyword(keyword, value, context);
    }
  }
}

void SchemaLowerer::lower_union(ObjectBuilder& node, const LoweringContext& context) {
  if (node.get("type").is(Kind::list)) ++union_count_;
  const bool is_exclusive = node.has("oneOf") && !node.has("anyOf");
  const bool accepts_one_of = runtime::contains_token(profile_.keywords, "oneOf");
  if (is_exclusive) {
    if (!accepts_one_of) {
      report_incompatibility(Resolution::omitted, context, "does not accept `oneOf`",
                             "oneOf: no second alternative fits");
    }
    node.set("anyOf", node.take("oneOf"));
  }
  if (node.has("oneOf")) report_omitted_keyword("oneOf", node.take("oneOf"), context);
  const std::span<const Value> branches = fields::get_items(node.get("anyOf"));
  if (branches.empty()) return;
  const auto has_shape = [](Value branch) {
    return std::ranges::any_of(fields::get_members(branch), [](const runtime::Member& member) {
      return runtime::contains_token("type enum const properties items $ref allOf anyOf oneOf", member.key.text());
    });
  };
  const bool is_shaped = node.has("properties") || node.has("items") || node.has("enum");
  if (!std::ranges::all_of(branches, has_shape) && (is_shaped || node.has("type"))) {
    return report_omitted_keyword("anyOf", node.take("anyOf"), context);
  }
  // Sibling assertions move into each branch, because closed objects cannot be intersected.
  ObjectBuilder common(arena_);
  for (const auto& [key, value] : node.build().members()) {
    const bool is_common = key.text() != "anyOf" && is_assertion(key.text());
    if (is_common) common.add(key, node.take(key.text()));
    if (is_common) budget_.charge_bytes(node.size());
  }
  if (common.size() > 0)
    report_incompatibility(Resolution::rewritten, context, "does not accept an assertion as a sibling of `anyOf`");
  std::vector<Value> lowered;
  for (const Value branch : branches) {
    const Value combined =
        common.size() == 0 ? branch : ObjectBuilder(arena_).set("allOf", {branch, common.build()}).build();
    lowered.push_back(lower_subschema(combined, context));
  }
  node.take("anyOf");
  node.set(is_exclusive && accepts_one_of ? "oneOf" : "anyOf", lowered);
  ++union_count_;
}

void SchemaLowerer::lower_items(ObjectBuilder& node, const LoweringContext& context) {
  LoweringContext child_context = context;
  child_context.path = make_child_path(context.path, "[]");
  if (node.get("items").is(Kind::list)) {
    node.set("prefixItems", node.take("items")).set("items", node.take("additionalItems"));
  }
  const std::span<const Value> prefix_items = fields::get_items(node.get("prefixItems"));
  if (is_false_schema(node.get("items"))) {
    node.take("items");
    if (!node.has("maxItems")) node.set("maxItems", Value::integer(std::ssize(prefix_items)));
  }
  if (runtime::contains_token(profile_.keywords, "prefixItems")) {
    std::vector<Value> lowered;
    for (const Value item : prefix_items) lowered.push_back(lower_subschema(item, child_context));
    if (!prefix_items.empty()) node.set("prefixItems", lowered);
  } else if (!prefix_items.empty()) {
    std::vector<Value> choices(prefix_items.begin(), prefix_items.end());
    if (node.has("items")) choices.push_back(node.get("items"));
    report_omitted_keyword("prefixItems", node.take("prefixItems"), context);
    node.set("items", ObjectBuilder(arena_).set("anyOf", choices).build());
  }
  node.set("items", lower_subschema(node.get("items"), child_context));
}

void SchemaLowerer::lower_object(ObjectBuilder& node, const LoweringContext& context) {
  if (context.depth == profile_.max_depth) {
    report_incompatibility(Resolution::unresolvable, context,
                           fmt::format("accepts objects at most {} deep", profile_.max_depth), "flatten the records");
  }
  const Value others = node.get("additionalProperties");
  if (profile_.is_closed && !is_false_schema(others)) {
    // A root with no keyword about its keys is a tool with no parameters, not a map.
    const bool is_root = context.definition_index == 0 && context.nesting == 1;
    const bool is_map =
        fields::get_members(node.get("properties")).empty() &&
        ((!node.has("properties") && !is_root) || !others.is(Kind::absent) || node.has("patternProperties"));
    report_incompatibility(
        is_map ? Resolution::unresolvable : Resolution::rewritten, context,
        "needs every object to list its keys, with `additionalProperties: false`",
        "replace the map with a list of records, as in `[{ key: string, value: int }] unique by key`");
    node.set("additionalProperties", Value::boolean(false));
  } else if (node.has("patternProperties")) {
    // `patternProperties` will be removed, after which `additionalProperties` would also apply to the matching keys.
    if (!profile_.is_closed && node.has("additionalProperties"))
      report_omitted_keyword("additionalProperties", node.take("additionalProperties"), context);
  } else if (others.is(Kind::object)) {
    LoweringContext child_context = context;
    child_context.path = make_child_path(context.path, ".*");
    child_context.is_optional = true;
    node.set("additionalProperties", lower_subschema(others, child_context));
  }
  lower_properties(node, context);
}

void SchemaLowerer::lower_properties(ObjectBuilder& node, const LoweringContext& context) {
  std::unordered_set<std::string_view> undeclared_required;
  budget_.charge(fields::get_items(node.get("required")).size());
  for (const Value name : fields::get_items(node.get("required"))) undeclared_required.insert(fields::get_string(name));
  ObjectBuilder properties(arena_);
  std::vector<Value> required;
  for (const auto& [key, schema] : fields::get_members(node.get("properties"))) {
    const bool is_optional = undeclared_required.erase(key.text()) == 0;
    if (is_optional && is_false_schema(schema)) continue;
    budget_.charge_bytes(key.size());
    const LoweringContext child_context{make_field_path(context.path, key.text()), context.definition_index,
                                        context.depth + 1, context.nesting, context.is_optional || is_optional};
    Value lowered = lower_subschema(schema, child_context);
    if (is_optional && profile_.requires_every_field) {
      report_incompatibility(Resolution::rewritten, child_context, "needs every property to be in `required`");
      lowered = make_nullable(lowered);
    }
    if (!is_optional || profile_.requires_every_field) required.push_back(key);
    properties.add(key, lowered);
    name_character_count_ += runtime::count_code_points(key.text());
  }
  property_count_ += properties.size();
  optional_property_count_ += properties.size() - required.size();
  for (const Value name : fields::get_items(node.get("required"))) {
    if (undeclared_required.erase(fields::get_string(name)) == 0) continue;
    required.push_back(name);
    if (!profile_.is_closed) {
      properties.add(name, node.get("additionalProperties").is(Kind::object) ? node.get("additionalProperties")
                                                                             : ObjectBuilder(arena_).build());
      continue;
    }
    report_incompatibility(Resolution::unresolvable, context,
                           fmt::format("needs a schema for the required key {}", quote_code(fields::get_string(name))),
                           "add it to `properties`");
  }
  if (node.has("properties") || properties.size() > 0 || profile_.is_closed) node.set("properties", properties.build());
  if (!required.empty() || profile_.requires_every_field) node.set("required", required);
}

Value SchemaLowerer::make_nullable(Value schema) {
  if (explicitly_accepts_null(schema)) return schema;
  ObjectBuilder non_null(arena_, schema);
  ObjectBuilder nullable(arena_);
  nullable.set("description", non_null.take("description"));
  std::vector<Value> branches{non_null.build()};
  const std::span<const Value> existing = fields::get_items(schema, "anyOf");
  if (is_bare_union(schema)) branches.assign(existing.begin(), existing.end());
  branches.push_back(ObjectBuilder(arena_).set("type", "null").build());
  return nullable.set("anyOf", branches).build();
}

bool SchemaLowerer::accepts_keyword(std::string_view keyword, Value value) {
  if (keyword == "format")
    return profile_.formats.empty() || runtime::contains_token(profile_.formats, fields::get_string(value));
  if (!runtime::contains_token(profile_.keywords, keyword)) return runtime::contains_token(universal_keywords, keyword);
  if (keyword == "pattern") {
    budget_.charge(fields::get_string(value).size());
    return is_supported_pattern(fields::get_string(value), profile_);
  }
  return keyword != "minItems" || !value.is_number() ||
         runtime::to_double(value) <= static_cast<double>(profile_.max_min_items);
}

std::string SchemaLowerer::format_hint(std::string_view keyword, Value value) {
  std::string hint = fmt::format("{}: ", keyword);
  value.is(Kind::string) && keyword != "default" ? void(hint += value.text()) : runtime::write_json(hint, value);
  return hint;
}

// A removed default or scalar constraint is appended to the description, so that the model still sees it.
void SchemaLowerer::remove_unsupported_keywords(ObjectBuilder& node, const LoweringContext& context) {
  const Value original = node.build();
  std::string hints;
  for (const auto& [key, value] : original.members()) {
    const std::string_view keyword = key.text();
    if (accepts_keyword(keyword, value)) continue;
    budget_.charge_bytes(node.size());
    keyword == "minItems" ? void(node.set(keyword, Value::integer(1))) : void(node.take(keyword));
    if (keyword != "default") {
      if (!is_assertion(keyword) && keyword != "format") continue;
      report_omitted_keyword(keyword, value, context);
      if (value.is_any(runtime::make_kind_mask(Kind::list, Kind::object))) continue;
    }
    hints += (hints.empty() ? "(" : ", ") + format_hint(keyword, value);
  }
  if (!hints.empty()) append_description(node, hints + ")");
}

}  // namespace gatelang::lang
