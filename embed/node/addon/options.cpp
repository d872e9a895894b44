#include "options.hpp"

#include "internal/handles.hpp"
#include "internal/named_dialects.hpp"
#include "internal/named_limits.hpp"

namespace gatelang::node {
namespace {

using TextReader = std::function<std::optional<std::string>(const std::string&)>;

TextReader make_text_reader(NapiEnv js, napi_value callback) {
  if (js.is_undefined(callback)) return {};
  return [js, id = js.get_int64(callback)](const std::string& name) {
    napi_value text = js.invoke_callback(id, js.make_string(name));
    return js.is_undefined(text) ? std::nullopt : std::optional(js.get_string(text));
  };
}

/// The callback returns its result as JSON bytes, or an error message as a string.
Datum call_host_function(NapiEnv js, std::int64_t callback, std::span<const Value> arguments) {
  napi_value returned = js.invoke_callback(callback, js.make_tape([&](Tape& tape) {
    tape.put_count(arguments.size());
    for (const Value argument : arguments) tape.put(HandleAccess::unwrap(argument));
  }));
  if (js.has_type(returned, napi_string)) throw Error(js.get_string(returned));
  return Datum::Json{js.get_string(returned)};
}

std::vector<Function> read_functions(NapiEnv js, napi_value list) {
  std::vector<Function> functions;
  for (napi_value declaration : js.get_elements(list)) {
    const std::int64_t id = js.get_int64(js.get_property(declaration, "callback"));
    functions.push_back({js.get_string(js.get_property(declaration, "name")),
                         js.get_strings(js.get_property(declaration, "parameters")),
                         js.get_string(js.get_property(declaration, "returns")),
                         [js, id](std::span<const Value> arguments) { return call_host_function(js, id, arguments); }});
  }
  return functions;
}

}  // namespace

Limits read_limits(NapiEnv js, napi_value limits) {
  Limits result;
  for (napi_value pair : js.get_elements(limits)) {
    const std::vector<napi_value> parts = js.get_elements(pair);
    set_limit(result, js.get_string(parts.at(0)), static_cast<std::uint64_t>(js.get_int64(parts.at(1))));
  }
  return result;
}

Options read_options(NapiEnv js, napi_value options) {
  Options result;
  result.limits = read_limits(js, js.get_property(options, "limits"));
  result.read_import = make_text_reader(js, js.get_property(options, "readImport"));
  result.today = js.get_string(js.get_property(options, "today"));
  result.functions = read_functions(js, js.get_property(options, "functions"));
  result.allow_unregistered_functions = js.get_bool(js.get_property(options, "allowUnregisteredFunctions"));
  result.schemas = read_schema_options(js, js.get_property(options, "schemas"));
  return result;
}

SchemaOptions read_schema_options(NapiEnv js, napi_value options) {
  napi_value formats = js.get_property(options, "formats");
  return {.dialect = parse_dialect_name(js.get_string(js.get_property(options, "dialect"))),
          .formats = js.is_undefined(formats) ? std::nullopt : std::optional(js.get_bool(formats)),
          .resolve = make_text_reader(js, js.get_property(options, "resolve"))};
}

FormulaOptions read_formula_options(NapiEnv js, napi_value options) {
  napi_value calls = js.get_property(options, "calls");
  return {.limits = read_limits(js, js.get_property(options, "limits")),
          .calls = js.is_undefined(calls) ? std::nullopt : std::optional(js.get_strings(calls)),
          .functions = read_functions(js, js.get_property(options, "functions")),
          .today = js.get_string(js.get_property(options, "today"))};
}

Given read_given(NapiEnv js, napi_value given) {
  if (js.is_undefined(given)) return {};
  return js.has_type(given, napi_external) ? js.get_handle_payload<Given>(given) : Given::parse(js.get_bytes(given));
}

std::size_t estimate_given_bytes(const Given& given) {
  std::size_t bytes = 0;
  for (const Given::Data* data = HandleAccess::get_data(given).get(); data != nullptr; data = data->source.get()) {
    // An arena grows by doubling, so its blocks can be twice the size of its contents.
    bytes += sizeof *data + 2 * data->arena.get_used_bytes();
  }
  return bytes;
}

HostValidator read_validator(NapiEnv js, napi_value callback) {
  return [js, id = js.get_int64(callback)](std::string_view json) -> std::optional<HostValidationFailure> {
    napi_value returned = js.invoke_callback(id, js.make_json_tape(json));
    if (js.is_undefined(returned)) return std::nullopt;
    if (js.has_type(returned, napi_string)) throw Error(js.get_string(returned));
    return HostValidationFailure{js.get_strings(js.get_property(returned, "path")),
                                 js.get_string(js.get_property(returned, "message"))};
  };
}

Bill read_bill(NapiEnv js, napi_value bill) {
  Bill result;
  if (napi_value usage = js.get_property(bill, "usage"); !js.is_undefined(usage)) {
    const auto count = [&](const char* key) {
      return static_cast<std::uint64_t>(js.get_int64(js.get_property(usage, key)));
    };
    result.usage =
        Usage{count("input_tokens"), count("output_tokens"), count("cache_read_tokens"), count("cache_write_tokens")};
  }
  if (napi_value cost = js.get_property(bill, "cost"); !js.is_undefined(cost))
    result.cost = Money::nearest(js.get_string(cost));
  return result;
}

}  // namespace gatelang::node
