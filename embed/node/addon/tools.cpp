// Tool calls.

#include "gatelang/tools.hpp"

#include <map>
#include <string>
#include <vector>

#include "internal/handles.hpp"
#include "internal/tool_set.hpp"
#include "internal/tool_stream.hpp"
#include "options.hpp"
#include "streams.hpp"

namespace gatelang::node {
namespace {

/// The payload of a Tools handle.
struct ValidatedTools {
  Tools tools;
  /// By the tool's qualified name.
  std::multimap<std::string, HostValidator, std::less<>> validators = {};

  void apply_validators(std::string_view name, Result& result) const {
    const auto [first, last] = validators.equal_range(name);
    for (auto entry = first; entry != last; ++entry) apply_host_validator(entry->second, result);
  }
  ToolResultHook make_hook() const {
    return [this](std::string_view name, Result& result) { apply_validators(name, result); };
  }
};

/// The arguments are the definitions, the settings, the policy's rules, and pairs of a tool's name and a callback.
napi_value compile_tools(NapiEnv js, const Arguments& args) {
  ToolOptions options{.limits = read_limits(js, js.get_property(args[1], "limits")),
                      .exact = js.get_bool(js.get_property(args[1], "exact")),
                      .junk = js.get_bool(js.get_property(args[1], "junk")),
                      .schemas = read_schema_options(js, js.get_property(args[1], "schemas"))};
  if (!js.is_undefined(args[2])) options.rules = js.get_handle_payload<Rules>(args[2]);
  const std::string json = js.get_string(args[0]);
  ValidatedTools validated{Tools::compile(json, options)};
  for (napi_value pair : js.get_elements(args[3])) {
    const std::vector<napi_value> parts = js.get_elements(pair);
    validated.validators.emplace(js.get_string(parts.at(0)), read_validator(js, parts.at(1)));
  }
  // Only the tools that are called get compiled, which is typically a small share of the definitions.
  return js.make_handle(std::move(validated), estimate_compiled_bytes(json.size() / 8));
}

napi_value get_tool_names(NapiEnv js, const Arguments& args) {
  return js.make_string_array(js.get_handle_payload<ValidatedTools>(args[0]).tools.names());
}

napi_value get_definition_error(NapiEnv js, const Arguments& args) {
  const std::optional<std::string> error =
      js.get_handle_payload<ValidatedTools>(args[0]).tools.definition_error(js.get_string(args[1]));
  return error ? js.make_string(*error) : nullptr;
}

napi_value check_tool_call(NapiEnv js, const Arguments& args) {
  const ValidatedTools& validated = js.get_handle_payload<ValidatedTools>(args[0]);
  Result result = validated.tools.check(js.get_string(args[1]), js.get_bytes(args[2]), read_given(js, args[3]));
  validated.apply_validators(HandleAccess::get_data(result)->check_result.guard, result);
  return js.make_result(result);
}

void put_tool_calls(Tape& tape, const ToolCalls& checked) {
  tape.put_flag(checked.ok());
  tape.put_flag(checked.failure.has_value());
  if (checked.failure) tape.put_named_result(*checked.failure);
  tape.put_count(checked.calls.size());
  for (const ToolCall& call : checked.calls) {
    tape.put_text(call.id);
    tape.put_text(call.name);
    tape.put_named_result(call.result);
    tape.put_text(call.name_space);
  }
}

napi_value check_tool_calls(NapiEnv js, const Arguments& args) {
  const ValidatedTools& validated = js.get_handle_payload<ValidatedTools>(args[0]);
  const ToolCalls checked =
      check_tool_response(validated.tools, js.get_bytes(args[1]), read_given(js, args[2]), validated.make_hook());
  return js.make_tape([&](Tape& tape) { put_tool_calls(tape, checked); });
}

napi_value start_tool_stream(NapiEnv js, const Arguments& args) {
  const Given given = read_given(js, args[1]);
  return OpenStream::make_handle(js, js.get_handle_payload<ValidatedTools>(args[0]).tools.stream(given), given);
}

/// The second argument is the stream. Returns a tape of its last changes and the calls.
napi_value finish_streamed_calls(NapiEnv js, const Arguments& args) {
  const ToolResultHook hook = js.get_handle_payload<ValidatedTools>(args[0]).make_hook();
  OpenStream& open_stream = OpenStream::from_handle(js, args[1]);
  const ToolCalls checked = open_stream.access(
      [&](OpenStream::Variant& stream) { return finish_tool_stream(std::get<ToolStream>(stream), hook); });
  return open_stream.close(js, [&](Tape& tape) { put_tool_calls(tape, checked); });
}

constexpr ExportedFunction tool_table[] = {
    {"compileTools", compile_tools},
    {"getToolNames", get_tool_names},
    {"getDefinitionError", get_definition_error},
    {"checkToolCall", check_tool_call},
    {"checkToolCalls", check_tool_calls},
    {"startToolStream", start_tool_stream},
    {"finishToolStream", finish_streamed_calls},
};

}  // namespace

std::span<const ExportedFunction> get_tool_exports() { return tool_table; }

}  // namespace gatelang::node
