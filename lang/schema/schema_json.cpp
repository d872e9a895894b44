#include "schema/schema_json.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <vector>

#include "json/accessors.hpp"
#include "text/token_list.hpp"
#include "values/number.hpp"

namespace gatelang::lang {
namespace {

// Arrays, not token lists, because every keyword of a compiled schema is looked up in them.
constexpr std::string_view applicators[] = {"items",
                                            "additionalProperties",
                                            "anyOf",
                                            "oneOf",
                                            "allOf",
                                            "not",
                                            "if",
                                            "then",
                                            "else",
                                            "prefixItems",
                                            "additionalItems",
                                            "contains",
                                            "propertyNames",
                                            "unevaluatedItems",
                                            "unevaluatedProperties"};
constexpr std::string_view keyed_applicators[] = {"properties", "patternProperties", "dependentSchemas",
                                                  "dependencies"};
constexpr std::string_view simple_assertions =
    "type enum const minimum maximum exclusiveMinimum exclusiveMaximum multipleOf minLength maxLength pattern minItems "
    "maxItems uniqueItems minContains maxContains required minProperties maxProperties dependentRequired $ref "
    "$dynamicRef";

std::string_view get_json_type_name(Value value) {
  switch (value.kind()) {
    case Kind::null: return "null";
    case Kind::boolean: return "boolean";
    case Kind::string: return "string";
    case Kind::list: return "array";
    case Kind::object: return "object";
    default: return runtime::is_integral(value) ? "integer" : "number";
  }
}

ObjectBuilder& set_description(ObjectBuilder& schema, std::string_view first, std::string_view last) {
  if (first.empty() && last.empty()) return schema;
  schema.set_first("description", fmt::format("{}{}{}", first, first.empty() || last.empty() ? "" : "\n", last));
  return schema;
}

}  // namespace

bool is_applicator(std::string_view keyword) { return std::ranges::contains(applicators, keyword); }

bool has_named_subschemas(std::string_view keyword) {
  return std::ranges::contains(keyed_applicators, keyword) || keyword == "$defs" || keyword == "definitions";
}

bool is_assertion(std::string_view keyword) {
  return runtime::contains_token(simple_assertions, keyword) || is_applicator(keyword) ||
         std::ranges::contains(keyed_applicators, keyword);
}

bool includes_type_name(Value type, std::string_view name) {
  const auto matches = [&](Value entry) { return runtime::fields::get_string(entry) == name; };
  return matches(type) || std::ranges::any_of(runtime::fields::get_items(type), matches);
}

Value make_type_keyword(std::span<const Value> values, runtime::Arena& arena) {
  std::vector<std::string_view> names;
  for (const Value value : values) {
    if (!std::ranges::contains(names, get_json_type_name(value))) names.push_back(get_json_type_name(value));
  }
  if (std::ranges::contains(names, "number")) std::erase(names, "integer");
  std::vector<Value> types;
  for (const std::string_view name : names) types.push_back(runtime::make_string_value(name, arena));
  return types.size() == 1 ? types.front() : runtime::make_list_value(types, arena);
}

Value map_subschemas(Value schema, runtime::Arena& arena, const std::function<Value(Value subschema)>& transform) {
  if (!schema.is(Kind::object)) return schema;
  const auto transform_recursively = [&](Value& value) {
    if (value.is_any(runtime::make_kind_mask(Kind::object, Kind::boolean))) value = transform(value);
  };
  const std::span<runtime::Member> members = arena.copy_array(schema.members());
  for (auto& [key, value] : members) {
    const std::string_view keyword = key.text();
    if (has_named_subschemas(keyword)) {
      const std::span<runtime::Member> named = arena.copy_array(runtime::fields::get_members(value));
      for (runtime::Member& entry : named) transform_recursively(entry.value);
      if (value.is(Kind::object)) value = Value::object(named.data(), named.size());
    } else if (is_applicator(keyword) && value.is(Kind::list)) {
      const std::span<Value> items = arena.copy_array(value.items());
      std::ranges::for_each(items, transform_recursively);
      value = Value::list(items.data(), items.size());
    } else if (is_applicator(keyword)) {
      transform_recursively(value);
    }
  }
  return Value::object(members.data(), members.size());
}

ObjectBuilder& prepend_description(ObjectBuilder& schema, std::string_view text) {
  return set_description(schema, text, runtime::fields::get_string(schema.get("description")));
}

ObjectBuilder& append_description(ObjectBuilder& schema, std::string_view text) {
  return set_description(schema, runtime::fields::get_string(schema.get("description")), text);
}

}  // namespace gatelang::lang
