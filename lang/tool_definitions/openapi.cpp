#include "tool_definitions/openapi.hpp"

#include <algorithm>

#include <fmt/format.h>
#include "json/accessors.hpp"
#include "json/value_formatting.hpp"
#include "source/diagnostics.hpp"
#include "text/token_list.hpp"
#include "text/utf8.hpp"
#include "values/number.hpp"

namespace gatelang::lang {
namespace {

namespace fields = runtime::fields;

constexpr std::string_view openapi_counts = "minItems maxItems minLength maxLength minProperties maxProperties";
constexpr std::string_view other_openapi_fields =
    "type format title description nullable default example enum items properties required additionalProperties "
    "propertyOrdering anyOf minimum maximum pattern defs ref";

bool is_openapi_field(std::string_view name) {
  return runtime::contains_token(openapi_counts, name) || runtime::contains_token(other_openapi_fields, name);
}

/// Gemini also accepts field names in snake case, such as `min_items`.
std::string to_camel_case(std::string_view name) {
  const std::size_t underscore_offset = name.find('_');
  if (underscore_offset == std::string_view::npos || underscore_offset + 1 == name.size()) return std::string(name);
  std::string camel(name);
  camel.erase(underscore_offset, 1)[underscore_offset] &= ~0x20;
  return is_openapi_field(camel) ? camel : std::string(name);
}

/// Counts and the members of a numeric `enum` may be encoded as strings.
Value as_number(Value value) {
  const Value number = value.is(Kind::string) ? runtime::try_parse_number(value.text()) : value;
  return number.is_number() ? number : value;
}

void allow_null(ObjectBuilder& node, runtime::Arena& arena) {
  if (node.has("$ref") && !node.has("anyOf")) {
    node.set("anyOf", std::vector{ObjectBuilder(arena).set("$ref", node.take("$ref")).build()});
  }
  const std::string_view type = fields::get_string(node.get("type"));
  if (!type.empty() && type != "null") node.set("type", {node.get("type"), runtime::make_string_value("null", arena)});
  if (node.has("enum"))
    node.set("enum", runtime::append_item(fields::get_items(node.get("enum")), Value::null(), arena));
  if (node.has("anyOf"))
    node.set("anyOf", runtime::append_item(fields::get_items(node.get("anyOf")),
                                           ObjectBuilder(arena).set("type", "null").build(), arena));
}

void translate_fields(ObjectBuilder& node, runtime::Arena& arena) {
  if (node.get("type").is(Kind::string)) node.set("type", runtime::to_lower(node.get("type").text()));
  const std::string_view type = fields::get_string(node.get("type"));
  if (type == "type_unspecified") node.take("type");
  if ((type == "integer" || type == "number") && node.get("enum").is(Kind::list)) {
    std::vector<Value> members;
    for (const Value member : node.get("enum").items()) members.push_back(as_number(member));
    node.set("enum", members);
  }
  if (const std::string_view target = fields::get_string(node.get("ref")); target.starts_with("#/defs/")) {
    node.take("ref");
    node.set("$ref", "#/$" + std::string(target.substr(2)));
  }
  if (node.take("nullable").is_identical(Value::boolean(true))) allow_null(node, arena);
}

/// Returns an empty string if Gemini accepts the field.
std::string find_openapi_field_error(std::string_view name, Value value) {
  if (!is_openapi_field(name)) return "Gemini's `parameters` have no field " + quote_code(name);
  if (name == "type" && !value.is(Kind::string))
    return fmt::format("in Gemini's `parameters`, `type` must be a string, not {}", runtime::format_preview(value));
  const auto is_string = [](Value member) { return member.is(Kind::string); };
  if (name == "enum" && !std::ranges::all_of(fields::get_items(value), is_string)) {
    return "in Gemini's `parameters`, the members of an `enum` must be strings";
  }
  return {};
}

Value translate_openapi(Value schema, runtime::Arena& arena, runtime::Budget& budget, std::string& error) {
  if (!schema.is(Kind::object)) return schema;
  budget.charge(16 * (1 + schema.size()) + fields::get_items(schema, "enum").size());
  ObjectBuilder node(arena);
  for (const auto& [key, value] : schema.members()) {
    const std::string name = to_camel_case(key.text());
    // The SDKs write null for a field that is not set.
    if (value.is_null_or_absent() && is_openapi_field(name)) continue;
    const bool is_unknown = !is_openapi_field(name);
    if (error.empty()) error = find_openapi_field_error(name, value);
    is_unknown ? node.add(key, value)
               : void(node.set(name, runtime::contains_token(openapi_counts, name) ? as_number(value) : value));
  }
  node.set("$defs", node.take("defs"));
  const auto translate = [&](Value part) { return translate_openapi(part, arena, budget, error); };
  ObjectBuilder translated(arena, map_subschemas(node.build(), arena, translate));
  translate_fields(translated, arena);
  return translated.build();
}

}  // namespace

OpenApiConversion convert_openapi_schema(Value parameters, runtime::Arena& arena, runtime::Budget& budget) {
  OpenApiConversion conversion;
  conversion.schema = translate_openapi(parameters, arena, budget, conversion.error);
  return conversion;
}

}  // namespace gatelang::lang
