#include "results.hpp"

#include <array>
#include <cstddef>

#include "bindings.hpp"
#include "gatelang/formula.hpp"
#include "internal/handles.hpp"

namespace gatelang::python {
namespace {

struct PythonResult {
  /// Both are borrowed from objects that are never freed. The interpreter reads them as slots, with no call.
  PyObject* ok;
  PyObject* outcome;
  Result result;
  nb::object source;
  /// Both are converted on first access.
  nb::object value;
  nb::object formulas = {};
};
using ResultObject = NativeObject<PythonResult>;

constinit std::array<PyObject*, static_cast<std::size_t>(Outcome::escalated) + 1> outcome_names = {};

nb::object get_value(PythonResult& self) {
  if (!self.value.is_valid()) self.value = to_python(HandleAccess::get_data(self.result)->check_result.value);
  return self.value;
}

nb::object get_findings(const PythonResult& self) {
  nb::list list;
  for (const Finding& finding : self.result.findings()) {
    list.append(make_record("Finding", optional_text_to_python(name(finding.gate)),
                            optional_text_to_python(finding.code), text_to_python(finding.path),
                            optional_text_to_python(name(finding.action)), text_to_python(finding.message),
                            to_python(HandleAccess::unwrap(finding.was)), to_python(HandleAccess::unwrap(finding.now)),
                            optional_text_to_python(finding.file), finding.line));
  }
  return list;
}

nb::object get_formulas(PythonResult& self) {
  if (self.formulas.is_valid()) return self.formulas;
  nb::dict formulas;
  for (const Formula& formula : self.result.formulas())
    formulas[text_to_python(formula.name())] =
        import_attribute("gatelang._formula", "ReleasedFormula")(formula, self.source);
  return self.formulas = formulas;
}

nb::object get_usage(const PythonResult& self) {
  const std::optional<Usage> usage = self.result.usage();
  if (!usage) return nb::none();
  const auto [input_tokens, output_tokens, cache_read_tokens, cache_write_tokens] = *usage;
  return make_record("Usage", input_tokens, output_tokens, cache_read_tokens, cache_write_tokens);
}

nb::object get_feedback(const PythonResult& self) {
  return optional_text_to_python(self.result.feedback().value_or(""));
}

nb::object convert_to_dict(const PythonResult& self) { return json_to_python(self.result.json()); }

template <auto accessor>
auto get_field(const PythonResult& self) {
  return (self.result.*accessor)();
}

template <auto accessor>
nb::object get_text_field(const PythonResult& self) {
  return optional_text_to_python(get_field<accessor>(self));
}

template <auto accessor>
nb::object get_enum_field(const PythonResult& self) {
  return optional_text_to_python(name(get_field<accessor>(self)));
}

PyObject* describe_result(PyObject* self) {
  return translate_to_c_api([&] {
    const Result& result = ResultObject::get_content(self).result;
    std::string text = "<Result " + std::string(name(result.outcome()));
    if (!result.ok()) text += ", " + std::string(name(result.gate())) + ": " + std::string(result.code());
    return text_to_python(text + ">");
  });
}

int is_result_ok(PyObject* self) { return ResultObject::get_content(self).ok == Py_True ? 1 : 0; }

}  // namespace

nb::object result_to_python(Result&& result, nb::handle source, nb::object&& value) {
  const runtime::CheckResult& checked = HandleAccess::get_data(result)->check_result;
  return ResultObject::create(checked.ok() ? Py_True : Py_False,
                              outcome_names[static_cast<std::size_t>(checked.outcome)], std::move(result),
                              nb::borrow(source), std::move(value));
}

const Result& get_native_result(nb::handle result) {
  if (!Py_IS_TYPE(result.ptr(), ResultObject::type))
    nb::raise_type_error("result must be a Result, not %s", Py_TYPE(result.ptr())->tp_name);
  return ResultObject::get_content(result.ptr()).result;
}

void bind_results(nb::module_& module) {
  for (std::size_t index = 0; index < outcome_names.size(); ++index) {
    const std::string outcome(name(static_cast<Outcome>(index)));
    outcome_names[index] = steal_or_throw(PyUnicode_InternFromString(outcome.c_str())).release().ptr();
  }
  constexpr Py_ssize_t ok_offset = sizeof(PyObject);
  static PyMemberDef members[] = {{"ok", Py_T_OBJECT_EX, ok_offset, Py_READONLY, nullptr},
                                  {"outcome", Py_T_OBJECT_EX, ok_offset + sizeof(PyObject*), Py_READONLY, nullptr},
                                  {}};
  static PyGetSetDef getters[] = {ResultObject::define_getter<get_value>("value"),
                                  ResultObject::define_getter<get_enum_field<&Result::gate>>("gate"),
                                  ResultObject::define_getter<get_text_field<&Result::code>>("code"),
                                  ResultObject::define_getter<get_field<&Result::retry>>("retry"),
                                  ResultObject::define_getter<get_enum_field<&Result::posture>>("posture"),
                                  ResultObject::define_getter<get_feedback>("feedback"),
                                  ResultObject::define_getter<get_formulas>("formulas"),
                                  ResultObject::define_getter<get_findings>("findings"),
                                  ResultObject::define_getter<get_field<&Result::findings_omitted>>("findings_omitted"),
                                  ResultObject::define_getter<get_text_field<&Result::guard>>("guard"),
                                  ResultObject::define_getter<get_field<&Result::version>>("version"),
                                  ResultObject::define_getter<get_text_field<&Result::model>>("model"),
                                  ResultObject::define_getter<get_usage>("usage"),
                                  {}};
  static PyMethodDef methods[] = {ResultObject::define_method<get_field<&Result::json>>("json"),
                                  ResultObject::define_method<convert_to_dict>("to_dict"),
                                  {}};
  static char description[] = "The result of checking one answer. Its truth value is `ok`.";
  PyType_Slot slots[] = {{Py_tp_doc, description},
                         {Py_tp_dealloc, reinterpret_cast<void*>(ResultObject::deallocate)},
                         {Py_tp_repr, reinterpret_cast<void*>(describe_result)},
                         {Py_nb_bool, reinterpret_cast<void*>(is_result_ok)},
                         {Py_tp_members, members},
                         {Py_tp_getset, getters},
                         {Py_tp_methods, methods},
                         {0, nullptr}};
  create_native_type<PythonResult>(module, "gatelang._native.Result", slots);
}

}  // namespace gatelang::python
