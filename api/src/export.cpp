#include "gatelang/export.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <set>
#include <tuple>

#include "gatelang/errors.hpp"
#include "internal/handles.hpp"
#include "internal/tool_given.hpp"
#include "ir/type_queries.hpp"
#include "json/stream_writer.hpp"
#include "schema_export/schema_exporter.hpp"
#include "source/diagnostics.hpp"

namespace gatelang {
namespace {

/// Indexed by SchemaTarget.
constexpr std::string_view target_names[] = {"json-schema", "openai", "anthropic", "gemini"};

lang::IdSource make_id_source(const runtime::Program& program, const Given::Data* prepared) {
  return [&program, prepared](const lang::Table& table) -> std::optional<std::span<const runtime::Value>> {
    if (prepared == nullptr) return {};
    // The program holds a copy of each table's spec, which views the same text.
    const auto is_same_table = [&](const runtime::TableSpec& spec) {
      return spec.source.data() == table.spec.source.data();
    };
    return prepared->prepared_givens
        .tables[std::ranges::find_if(program.tables, is_same_table) - program.tables.begin()]
        .ids.keys();
  };
}

std::vector<LocalCheck> collect_local_checks(const lang::LoweringResult& lowered, const lang::ProviderProfile* profile,
                                             const std::string& error_prefix) {
  std::vector<LocalCheck> local_checks;
  std::set<std::pair<std::string_view, std::string_view>> seen;
  std::string errors;
  for (const lang::Incompatibility& incompatibility : lowered.incompatibilities) {
    if (!seen.emplace(incompatibility.path, incompatibility.detail).second) continue;
    if (incompatibility.resolution == lang::Incompatibility::Resolution::omitted) {
      local_checks.push_back({incompatibility.path, incompatibility.detail});
    } else {
      const std::string_view target_name = profile != nullptr ? profile->name : "the export";
      errors += fmt::format("\n  {}: {} {}\n    {}", incompatibility.path, target_name, incompatibility.message,
                            incompatibility.detail);
    }
  }
  if (!errors.empty()) throw Error(error_prefix + errors);
  std::ranges::stable_sort(local_checks, {}, &LocalCheck::path);
  return local_checks;
}

/// Writes one tool in the format of `target`. The description at the root of `schema` becomes the tool's.
void write_tool_definition(runtime::JsonWriter& writer, SchemaTarget target, std::string_view name,
                           runtime::Value schema) {
  // Indexed by SchemaTarget.
  constexpr std::string_view schema_keys[] = {"inputSchema", "parameters", "input_schema", "parametersJsonSchema"};
  writer.begin_object();
  if (target == SchemaTarget::openai) writer.write_member("type", "function").write_key("function").begin_object();
  writer.write_member("name", name);
  if (const runtime::Value description = schema.find("description"); description.is(runtime::Kind::string))
    writer.write_member("description", description);
  writer.write_key(schema_keys[static_cast<std::size_t>(target)]).begin_object();
  for (const auto& [key, value] : schema.members()) {
    if (key.text() != "description") writer.write_member(key.text(), value);
  }
  writer.end_object();
  if (target == SchemaTarget::openai) writer.write_member("strict", true).end_object();
  writer.end_object();
}

}  // namespace

std::string ExportedSchema::json() const {
  const auto write_check = [](runtime::JsonWriter& writer, const LocalCheck& entry) {
    writer.write_member("path", entry.path).write_member("check", entry.check);
  };
  std::string out;
  runtime::JsonWriter writer(out);
  writer.begin_object().write_key("schema").write_raw(schema).write_objects("local", local, write_check).end_object();
  return out;
}

SchemaTarget schema_target(std::string_view name) {
  const auto found = std::ranges::find(target_names, name);
  if (found != std::end(target_names)) return static_cast<SchemaTarget>(found - target_names);
  throw Error(fmt::format("unknown target {}; the targets are json-schema, openai, anthropic and gemini",
                          lang::quote_code(name)));
}

ExportedSchema export_schema(const Guard& guard, const ExportOptions& options) {
  const Guard::Data& data = *HandleAccess::get_data(guard);
  const std::string_view target = target_names[static_cast<std::size_t>(options.target)];
  const lang::ProviderProfile* profile = lang::find_provider_profile(target);
  const std::string error_prefix =
      fmt::format("cannot export the guard {} for {}", lang::quote_code(guard.name()), target);
  if (data.declaration->takes_text && profile != nullptr) {
    throw Error(error_prefix +
                ": its output is free text, and a schema would make the model answer in JSON; send the request with no "
                "schema, and export for json-schema to get the instructions for the prompt");
  }

  const Given prepared = HandleAccess::get_data(options.given) != nullptr ? guard.prepare(options.given) : Given();
  const Given::Data* given_data = HandleAccess::get_data(prepared).get();
  runtime::Arena arena;
  runtime::Budget budget(data.limits->steps +
                         data.limits->steps_per_byte * (given_data != nullptr ? given_data->bytes : 0));
  try {
    const lang::LoweringResult lowered = lang::export_guard_schema(
        *data.unit, *data.declaration, profile, make_id_source(*data.program, given_data), arena, budget);
    ExportedSchema exported{{}, collect_local_checks(lowered, profile, error_prefix)};
    runtime::write_json(exported.schema, lowered.schema, options.indent);
    return exported;
  } catch (const runtime::LimitExceeded& exceeded) {
    throw Error(fmt::format("{}: the schema is too large ({})", error_prefix, exceeded.what()));
  }
}

ExportedSchema export_tools(const Rules& rules, const ExportOptions& options) {
  // `Rules::guard` throws if the file has no guard.
  std::ignore = rules.guard();
  runtime::Arena arena;
  // The exporter has already limited the depth of each schema.
  const auto parse_json = [&](std::string_view json) { return parse_json_copy(json, arena, INT32_MAX).value().value; };
  ExportedSchema exported;
  std::string definitions;
  runtime::JsonWriter writer(definitions);
  writer.begin_array();
  for (const std::string_view name : rules.guard_names()) {
    const Guard guard = rules.guard(name);
    if (!lang::resolve_type(*HandleAccess::get_data(guard)->declaration->output.type).is(lang::TypeKind::record)) {
      throw Error(
          fmt::format("cannot export the guard {} as a tool: its output is not a record", lang::quote_code(name)));
    }
    const bool needs_calls = HandleAccess::get_data(options.given) != nullptr && uses_earlier_calls(guard);
    const ExportedSchema tool = export_schema(
        guard, {options.target, needs_calls ? CallHistory(options.given).make_given(guard) : options.given});
    write_tool_definition(writer, options.target, name, parse_json(tool.schema));
    for (const LocalCheck& local : tool.local)
      exported.local.push_back({std::string(name) + local.path.substr(1), local.check});
  }
  writer.end_array();
  runtime::write_json(exported.schema, parse_json(definitions), options.indent);
  return exported;
}

}  // namespace gatelang
