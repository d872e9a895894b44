// Compiles rules, schemas and formulas, and converts the host's options and callbacks.

#include <cstring>

#include "bindings.hpp"
#include "gatelang/formula.hpp"
#include "gatelang/formula_json.hpp"
#include "internal/compiled_rules.hpp"
#include "internal/formula_description.hpp"
#include "internal/live_rules.hpp"
#include "internal/named_dialects.hpp"
#include "internal/named_limits.hpp"
#include "results/failure_code.hpp"

namespace gatelang::python {
namespace {

nb::object call_python(nb::handle callable, const nb::tuple& arguments) {
  return steal_or_throw(enter_python([&] { return PyObject_CallObject(callable.ptr(), arguments.ptr()); }));
}

/// Runs `callback` with the GIL held, and converts a Python `Exception` to Error.
template <class Callback>
auto run_callback(Callback callback) {
  const GilScope gil = GilScope::acquire();
  try {
    return callback();
  } catch (nb::python_error& error) {
    if (!error.matches(PyExc_Exception)) throw Interruption{std::move(error)};
    throw Error(std::string(TextArgument(nb::repr(error.value()), "a repr").view()));
  }
}

Datum call_host_function(nb::handle callable, std::span<const Value> arguments) {
  return run_callback([&] {
    nb::list values;
    for (const Value argument : arguments) values.append(to_python(HandleAccess::unwrap(argument)));
    return Datum::Json{python_to_json(call_python(callable, nb::tuple(values)), "return value")};
  });
}

/// Borrows `validator`, a `_pydantic.ModelValidator`, which the caller keeps alive.
HostValidator make_host_validator(nb::handle validator) {
  return [validator](std::string_view json) {
    return run_callback([&]() -> std::optional<HostValidationFailure> {
      const nb::object failure = call_python(validator, nb::make_tuple(nb::bytes(json.data(), json.size())));
      if (failure.is_none()) return {};
      return HostValidationFailure{nb::cast<std::vector<std::string>>(failure[0]),
                                   std::string(TextArgument(failure[1], "the message").view())};
    });
  };
}

PythonGuard find_guard(const Rules& rules, std::string_view name, nb::object source) {
  const Guard guard = rules.guard(name);
  const nb::object validator = source.attr("validator");
  const nb::object into = source.attr("into");
  return {validator.is_none() ? guard : add_host_validator(guard, make_host_validator(validator)), std::move(source),
          into};
}

Limits read_limits(nb::handle settings) {
  Limits limits;
  for (const auto [name, value] : nb::cast<nb::dict>(settings.attr("limits"))) {
    const std::string limit_name = nb::str(name).c_str();
    std::size_t count = 0;
    if (!nb::try_cast(value, count, false))
      throw Error("limits." + limit_name + " must be an int from 0 to 2^64 - 1, not " + nb::repr(value).c_str());
    set_limit(limits, limit_name, count);
  }
  return limits;
}

nb::bytes read_file(const nb::bytes& path, nb::handle settings) {
  const auto text = read_rule_file(to_path(path), read_limits(settings).rule_file_bytes);
  if (text) return nb::bytes(text->data(), text->size());
  PyErr_SetFromErrno(PyExc_OSError);
  nb::raise_python_error();
}

template <auto compiler>
Rules compile_source(nb::handle source, nb::handle name, nb::handle settings, nb::handle read_import,
                     nb::handle resolve) {
  const TextArgument text(source, "the rules");
  const TextArgument file(name, "the name");
  Options options = read_options(settings);
  options.read_import = make_file_reader(read_import);
  options.schemas.resolve = make_file_reader(resolve);
  const GilScope gil = GilScope::release();
  return compile_rules_with(compiler, text.view(), file.view(), options);
}

void set_live_path(const LiveRules& live, const nb::bytes& path, bool has_import_reader) {
  HandleAccess::get_data(live)->set_path(path.c_str(), has_import_reader);
}

void reload_live_rules(const LiveRules& live, nb::handle load_and_replace) {
  // The thread that holds the reload mutex needs the GIL, so this one must not wait for the mutex while holding it.
  const GilScope released = GilScope::release();
  HandleAccess::get_data(live)->reload_with([&](const std::filesystem::path& path) {
    const GilScope acquired = GilScope::acquire();
    call_python(load_and_replace, nb::make_tuple(nb::bytes(path.c_str())));
  });
}

nb::object export_rule_tools(const Rules& rules, std::string_view target, nb::handle given) {
  const auto shapes = std::make_shared<const GivenShapeGraph>(rules);
  return exported_schema_to_python(export_tools(rules, {schema_target(target), to_given(given, shapes)}));
}

Formula compile_formula(nb::handle source, const std::vector<std::pair<std::string, std::string>>& declared_inputs,
                        std::optional<std::vector<std::string>> calls, nb::handle settings) {
  std::vector<Formula::Input> inputs;
  for (const auto& [name, type] : declared_inputs) inputs.push_back({name, type});
  const Options options = read_options(settings);
  return Formula::compile(TextArgument(source, "the formula").view(), inputs,
                          {options.limits, std::move(calls), options.functions, options.today});
}

std::expected<Evaluation, FormulaError> run_formula(const Formula& formula, nb::handle inputs) {
  std::string json;
  try {
    json = python_to_json(inputs, "inputs");
  } catch (const Error& error) {
    return std::unexpected(
        FormulaError(std::string(runtime::get_code_name(runtime::FailureCode::bad_input)), error.what()));
  }
  return formula.try_evaluate_json(json);
}

nb::object evaluate_formula(const Formula& formula, nb::handle inputs) {
  const auto evaluation = run_formula(formula, inputs);
  if (!evaluation) throw FormulaError(evaluation.error());
  return to_python(HandleAccess::unwrap(evaluation->value()));
}

nb::object try_evaluate_formula(const Formula& formula, nb::handle inputs) {
  const auto evaluation = run_formula(formula, inputs);
  if (evaluation) return make_record("Evaluation", true, to_python(HandleAccess::unwrap(evaluation->value())));
  return make_record("Evaluation", false, nb::none(), evaluation.error().code(),
                     text_to_python(evaluation.error().what()));
}

}  // namespace

std::string to_path(const nb::bytes& path) {
  if (std::strlen(path.c_str()) != path.size()) throw Error("path must not contain a null character");
  return path.c_str();
}

Options read_options(nb::handle settings) {
  Options options;
  options.limits = read_limits(settings);
  options.today = nb::cast<std::string>(settings.attr("today"));
  options.allow_unregistered_functions = nb::cast<bool>(settings.attr("allow_unregistered_functions"));
  options.functions = read_functions(settings.attr("functions"));
  options.schemas.dialect = parse_dialect_name(nb::cast<std::string>(settings.attr("dialect")));
  options.schemas.formats = nb::cast<std::optional<bool>>(settings.attr("formats"));
  options.schemas.naive_times = nb::cast<bool>(settings.attr("naive_times"));
  return options;
}

std::function<std::optional<std::string>(const std::string&)> make_file_reader(nb::handle callable) {
  return [callable](const std::string& name) -> std::optional<std::string> {
    const GilScope gil = GilScope::acquire();
    const nb::object text = call_python(callable, nb::make_tuple(nb::bytes(name.data(), name.size())));
    if (text.is_none()) return {};
    return std::string(TextArgument(text, "a file's text").view());
  };
}

void apply_validator(nb::handle validator, Result& result) {
  apply_host_validator(make_host_validator(validator), result);
}

nb::object convert_result_value(Result& result, nb::handle into) {
  const nb::object converter = import_attribute("gatelang._conversion", "ValueConverter")(into);
  apply_validator(converter, result);
  if (result.outcome() == Outcome::rejected) return {};
  const std::string json = result.value().json();
  return converter.attr("get_instance")(nb::bytes(json.data(), json.size()));
}

std::vector<Function> read_functions(nb::handle declarations) {
  std::vector<Function> functions;
  for (const nb::handle declaration : declarations) {
    functions.push_back({nb::cast<std::string>(declaration.attr("name")),
                         nb::cast<std::vector<std::string>>(declaration.attr("parameters")),
                         nb::cast<std::string>(declaration.attr("returns")),
                         [declaration](auto arguments) { return call_host_function(declaration, arguments); }});
  }
  return functions;
}

void bind_compilers(nb::module_& module) {
  module.def("read_file", read_file);
  nb::class_<Rules>(module, "Rules")
      .def_static("rules", compile_source<lang::compile_rules>)
      .def_static("schema", compile_source<lang::compile_schema_guard>)
      .def_static("validator", compile_source<lang::compile_validator>)
      .def("guard_names", &Rules::guard_names)
      .def("export_tools", export_rule_tools, "target"_a, "given"_a.none())
      .def("guard", find_guard);
  nb::class_<LiveRules>(module, "LiveRules")
      .def(nb::init<Rules>())
      .def("set_path", set_live_path)
      .def("reload_with", reload_live_rules)
      .def("require_guard", [](const LiveRules& live, std::string_view name) { live.guard(name); })
      .def("replace", &LiveRules::replace);
  nb::class_<Formula>(module, "Formula")
      .def_static("compile", compile_formula, "text"_a, "inputs"_a, "calls"_a.none(), "settings"_a)
      .def("evaluate", evaluate_formula)
      .def("try_evaluate", try_evaluate_formula)
      .def("json", serialize_formula)
      .def("describe", [](const Formula& formula) { return json_to_python(serialize_formula_description(formula)); });
}

}  // namespace gatelang::python
