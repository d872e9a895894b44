#include <map>
#include <utility>

#include "bindings.hpp"
#include "gatelang/formula.hpp"

namespace gatelang::python {
namespace {

template <class... Details>
void set_error(const char* type, const Error& error, Details... details) {
  const nb::object instance = import_attribute("gatelang._errors", type)(text_to_python(error.what()), details...);
  PyErr_SetObject(instance.type().ptr(), instance.ptr());
}

nb::list diagnostics_to_python(const RuleError& error) {
  nb::list list;
  for (const Diagnostic& diagnostic : error.diagnostics()) {
    list.append(make_record("Diagnostic", text_to_python(diagnostic.file), diagnostic.line, diagnostic.column,
                            text_to_python(diagnostic.message), text_to_python(diagnostic.hint),
                            text_to_python(diagnostic.excerpt)));
  }
  return list;
}

void translate_error(const std::exception_ptr& exception, void*) {
  try {
    std::rethrow_exception(exception);
  } catch (Interruption& interruption) {
    interruption.error.restore();
  } catch (const RuleError& error) {
    set_error("RuleError", error, diagnostics_to_python(error));
  } catch (const FormulaError& error) {
    set_error("FormulaError", error, error.code());
  } catch (const GivenError& error) {
    set_error("GivenError", error);
  } catch (const Error& error) {
    set_error("Error", error);
  }
}

}  // namespace

nb::object import_attribute(const char* module, const char* name) {
  // An import costs more than a check. The attributes are never freed, and the GIL protects the map.
  static auto& attributes = *new std::map<std::pair<const char*, const char*>, nb::object>();
  const auto found = attributes.find({module, name});
  if (found != attributes.end()) return found->second;
  nb::object attribute = nb::module_::import_(module).attr(name);
  attributes.try_emplace({module, name}, attribute);
  return attribute;
}

PyObject* raise_current_exception() noexcept {
  // Rethrowing inside a nanobind function runs the exception translators, which set the Python error.
  const nb::object raise =
      nb::cpp_function([exception = std::current_exception()] { std::rethrow_exception(exception); });
  return PyObject_CallNoArgs(raise.ptr());
}

}  // namespace gatelang::python

NB_MODULE(_native, module) {
  using namespace gatelang::python;
  // A guard that a daemon thread still holds at exit is not a leak.
  nb::set_leak_warnings(false);
  nb::register_exception_translator(translate_error);
  module.attr("version") = GATELANG_VERSION;
  module.def("to_json", python_to_json, "data"_a.none(), "subject"_a);
  module.def("from_json", json_to_python, "json"_a);
  bind_results(module);
  bind_patches(module);
  bind_streams(module);
  bind_givens(module);
  bind_guards(module);
  bind_compilers(module);
  bind_tools(module);
  bind_ladders(module);
  bind_reports(module);
}
