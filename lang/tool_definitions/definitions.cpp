#include "tool_definitions/definitions.hpp"

#include <fmt/format.h>

#include <algorithm>

#include <fmt/ranges.h>
#include <ranges>
#include "json/accessors.hpp"
#include "json/value_formatting.hpp"
#include "schema/answer_path.hpp"
#include "source/diagnostics.hpp"
#include "text/token_list.hpp"
#include "tool_definitions/openapi.hpp"

namespace gatelang::lang {
namespace {

namespace fields = runtime::fields;

/// The keys that wrap a definition or a list of them: in a request, an MCP result, and a Chat, Gemini or Bedrock tool.
constexpr std::string_view wrapper_keys[] = {
    "tools",  "result",   "function",  "functions", "functionDeclarations", "function_declarations",
    "custom", "toolSpec", "toolConfig"};
constexpr std::string_view parameter_keys[] = {"parameters", "input_schema", "inputSchema", "parametersJsonSchema",
                                               "parameters_json_schema"};
constexpr std::string_view result_schema_keys =
    "outputSchema output_schema response responseJsonSchema response_json_schema";

/// What a definition inherits from the objects that wrap it.
struct DefinitionContext {
  std::string_view name_space = {};
  /// The `type` of the enclosing tool, if it is `function` or `custom`.
  std::string_view type = {};
};

class DefinitionReader {
 public:
  explicit DefinitionReader(runtime::Arena& arena) : arena_(arena) {}

  void read_entry(Value entry, const std::string& path, DefinitionContext context) {
    if (entry.is(Kind::list)) {
      std::size_t index = 0;
      for (const Value item : entry.items())
        read_entry(item, make_child_path(path, fmt::format("[{}]", index++)), context);
      return;
    }
    if (!entry.is(Kind::object))
      throw_definition_error(path, "a tool definition must be an object, not " + runtime::format_preview(entry));
    const std::string_view type = fields::get_string(entry, "type");
    if (type == "function" || type == "custom") context.type = type;
    if (type == "namespace") context.name_space = require_name(entry, path);
    for (const std::string_view key : wrapper_keys) {
      if (entry.find(key).is_any(make_kind_mask(Kind::object, Kind::list))) {
        return read_entry(entry.find(key), make_field_path(path, key), context);
      }
    }
    read_tool(entry, path, context);
  }

  std::vector<ToolDefinition> definitions;

 private:
  void read_tool(Value tool, const std::string& path, DefinitionContext context) {
    const auto has_key = [&](std::string_view key) { return fields::has_member(tool, key); };
    const bool has_schema = std::ranges::any_of(parameter_keys, has_key);
    if (!has_schema && context.type.empty() && is_builtin_tool(tool)) return;
    const std::string_view name = require_name(tool, path);
    const bool is_custom = !has_schema && context.type == "custom" && find_misplaced_schema(tool).empty();
    definitions.push_back({context.name_space, name, read_schema(tool, context), is_custom});
  }

  std::expected<Value, std::string> read_schema(Value tool, DefinitionContext context) {
    auto keys =
        parameter_keys | std::views::filter([&](std::string_view key) { return fields::has_member(tool, key); });
    if (std::ranges::distance(keys) > 1) {
      return std::unexpected(
          fmt::format("it has more than one schema for its arguments: `{}`", fmt::join(keys, "`, `")));
    }
    if (!keys.empty()) return read_parameters(tool, keys.front(), context);
    if (const std::string_view key = find_misplaced_schema(tool); !key.empty()) {
      return std::unexpected(fmt::format(
          "its schema must be under `parameters`, `input_schema` or `inputSchema`, not {}", quote_code(key)));
    }
    ObjectBuilder schema(arena_);
    if (context.type == "custom") return schema.set("type", "string").build();
    schema.set("type", "object").set("properties", ObjectBuilder(arena_).build());
    return schema.set("additionalProperties", Value::boolean(false)).build();
  }

  Value read_parameters(Value tool, std::string_view key, DefinitionContext context) {
    const Value schema = tool.find(key);
    if (key == "parameters" && context.type.empty())
      return convert_openapi_schema(schema, arena_, unlimited_budget_).schema;
    // Bedrock wraps the schema in `{"json": …}`.
    return fields::has_member(schema, "json") && schema.size() == 1 ? schema.find("json") : schema;
  }

  /// Matches entries such as `{"type": "web_search"}` and `{"googleSearch": {}}`.
  static bool is_builtin_tool(Value tool) {
    const auto is_setting = [](const runtime::Member& member) {
      return member.value.is_any(make_kind_mask(Kind::object, Kind::null));
    };
    return fields::has_member(tool, "type") || (tool.size() > 0 && std::ranges::all_of(tool.members(), is_setting));
  }

  /// Returns the unknown key that holds a schema, if any. Ignoring it would leave a tool with no parameters.
  static std::string_view find_misplaced_schema(Value tool) {
    for (const auto& [key, value] : tool.members()) {
      if (fields::has_member(value, "properties") && !runtime::contains_token(result_schema_keys, key.text()))
        return key.text();
    }
    return {};
  }

  static std::string_view require_name(Value entry, const std::string& path) {
    const std::string_view name = fields::get_string(entry, "name");
    if (name.empty()) throw_definition_error(path, "`name` is missing or empty");
    return name;
  }

  [[noreturn]] static void throw_definition_error(const std::string& path, std::string_view message) {
    throw ToolDefinitionError(fmt::format("{}: {}", path, message));
  }

  runtime::Arena& arena_;
  runtime::Budget unlimited_budget_;
};

}  // namespace

std::vector<ToolDefinition> read_tool_definitions(Value tools, runtime::Arena& arena) {
  DefinitionReader reader(arena);
  reader.read_entry(tools, "$", {});
  return std::move(reader.definitions);
}

bool has_external_reference(Value schema) {
  if (schema.is(Kind::list)) return std::ranges::any_of(schema.items(), has_external_reference);
  return schema.is(Kind::object) && std::ranges::any_of(schema.members(), [](const runtime::Member& member) {
           if (!member.value.is(Kind::string)) return has_external_reference(member.value);
           const std::string_view key = member.key.text();
           const std::string_view uri = member.value.text();
           if (key == "$schema") return !uri.contains("://json-schema.org/");
           return (key == "$ref" || key == "$dynamicRef" || key == "$recursiveRef") && !uri.starts_with('#');
         });
}

}  // namespace gatelang::lang
