// Compiles tool definitions, and checks a model's calls.

#include "tools.hpp"

#include <map>

#include "internal/handles.hpp"
#include "streams.hpp"

namespace gatelang::python {
namespace {

PythonTools compile_tools(nb::handle definitions, nb::handle settings, bool exact, bool junk, nb::handle resolve,
                          const std::optional<Rules>& rules) {
  const TextArgument json(definitions, "the definitions");
  Options options = read_options(settings);
  options.schemas.resolve = make_file_reader(resolve);
  const GilScope gil = GilScope::release();
  return {Tools::compile(json.view(), {options.limits, exact, junk, options.schemas, rules}),
          std::make_shared<const GivenShapeGraph>(rules)};
}

nb::object check_tool_call(const PythonTools& self, nb::handle name, nb::handle arguments, nb::handle given,
                           nb::handle source, const nb::dict& validators, nb::handle into) {
  const TextArgument tool(name, "the name");
  const TextArgument json(arguments, "the arguments");
  const Given data = to_given(given, self.given_shapes);
  Result result =
      run_without_gil_if_large(json.size(), [&] { return self.tools.check(tool.view(), json.view(), data); });
  nb::object value = validate_tool_result(result.guard(), result, validators, into);
  return result_to_python(std::move(result), source, std::move(value));
}

nb::object check_tool_calls(const PythonTools& self, nb::handle response, nb::handle given, nb::handle source,
                            const nb::dict& validators, const nb::dict& into) {
  const TextArgument json = to_response_json(response);
  const Given data = to_given(given, self.given_shapes);
  return collect_tool_calls(source, validators, into, [&](const ToolResultHook& hook) {
    return run_without_gil_if_large(json.size(),
                                    [&] { return check_tool_response(self.tools, json.view(), data, hook); });
  });
}

nb::object start_tool_stream(const PythonTools& self, nb::handle given, nb::handle source, const nb::dict& validators,
                             const nb::dict& into) {
  return tool_stream_to_python(self.tools.stream(to_given(given, self.given_shapes)), source, validators, into);
}

}  // namespace

nb::object validate_tool_result(std::string_view name, Result& result, const nb::dict& validators, nb::handle into) {
  if (!validators.empty()) {
    const nb::object validator = validators.attr("get")(text_to_python(name));
    if (!validator.is_none()) apply_validator(validator, result);
  }
  return into.is_none() ? nb::object() : convert_result_value(result, into);
}

nb::object collect_tool_calls(nb::handle source, const nb::dict& validators, const nb::dict& into,
                              const std::function<ToolCalls(const ToolResultHook&)>& check) {
  std::map<const Result::Data*, nb::object> values;
  ToolResultHook validate_call;
  if (!validators.empty() || !into.empty()) {
    validate_call = [&](std::string_view name, Result& result) {
      const GilScope gil = GilScope::acquire();
      nb::object value = validate_tool_result(name, result, validators, into.attr("get")(text_to_python(name)));
      values[HandleAccess::get_data(result).get()] = std::move(value);
    };
  }
  ToolCalls checked = check(validate_call);
  const bool ok = checked.ok();
  nb::list calls;
  for (ToolCall& call : checked.calls) {
    nb::object value = std::move(values[HandleAccess::get_data(call.result).get()]);
    calls.append(make_record("ToolCall", call.id, call.name,
                             result_to_python(std::move(call.result), source, std::move(value)),
                             optional_text_to_python(call.name_space)));
  }
  return make_record("ToolCalls", ok, checked.failure ? result_to_python(std::move(*checked.failure)) : nb::none(),
                     calls);
}

void bind_tools(nb::module_& module) {
  using Self = const PythonTools&;
  const auto given = "given"_a.none();
  const auto source = "source"_a.none();
  nb::class_<PythonTools>(module, "Tools")
      .def_static("compile", compile_tools, "json"_a, "settings"_a, "exact"_a, "junk"_a, "resolve"_a, "rules"_a.none())
      .def("names", [](Self self) { return self.tools.names(); })
      .def("definition_error", [](Self self, std::string_view name) { return self.tools.definition_error(name); })
      .def("check", check_tool_call, "name"_a, "arguments"_a, given, source, "validators"_a, "into"_a.none())
      .def("stream", start_tool_stream, given, source, "validators"_a, "into"_a)
      .def("check_response", check_tool_calls, "response"_a, given, source, "validators"_a, "into"_a);
}

}  // namespace gatelang::python
