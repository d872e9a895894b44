#include "bindings.hpp"
#include "gatelang/export.hpp"
#include "internal/handles.hpp"
#include "streams.hpp"

namespace gatelang::python {
namespace {

/// Calls `check(GuardRunner)` for an answer of `bytes` bytes. A dict of given data is copied directly into the result's
/// arena.
template <class Check>
nb::object run_check(const PythonGuard& self, CheckSession& session, nb::handle given, nb::handle into,
                     std::size_t bytes, Check check) {
  if (given.is_none() || PyDict_CheckExact(given.ptr())) {
    const ConversionResult data =
        given.is_none() ? ConversionResult() : copy_given(given, self.given_shapes->get_root(), session.arena());
    run_without_gil_if_large(bytes + data.bytes, [&] { check(session.begin(data.value, bytes + data.bytes)); });
  } else {
    const Given data = to_given(given, self.given_shapes);
    run_without_gil_if_large(bytes, [&] { check(session.begin(data, bytes)); });
  }
  return self.wrap_result(session.finish(), into);
}

nb::object check_text(const PythonGuard& self, nb::handle answer, nb::handle given, nb::handle into) {
  const TextArgument text(answer, "the answer");
  CheckSession session(self.guard);
  return run_check(self, session, given, into, text.size(),
                   [&](runtime::GuardRunner runner) { runner.check_text(text.view()); });
}

/// Both are set once, and never freed.
constinit PyObject* given_keyword = nullptr;
constinit PyObject* general_check_function = nullptr;

/// `Guard.check`. It handles a positional `text` and an optional `given` itself, and passes any other call to nanobind.
PyObject* dispatch_check(PyObject* self, PyObject* const* arguments, Py_ssize_t positional_count, PyObject* keywords) {
  return translate_to_c_api([&] {
    const bool is_plain_call = keywords == nullptr ? positional_count == 1 || positional_count == 2
                                                   : positional_count == 1 && PyTuple_GET_SIZE(keywords) == 1 &&
                                                         PyTuple_GET_ITEM(keywords, 0) == given_keyword;
    if (is_plain_call && nb::inst_ready(self)) [[likely]] {
      const bool has_given = positional_count == 2 || keywords != nullptr;
      return check_text(*nb::inst_ptr<PythonGuard>(self), arguments[0], has_given ? arguments[1] : Py_None, Py_None);
    }
    const nb::object method = steal_or_throw(PyMethod_New(general_check_function, self));
    return steal_or_throw(
        PyObject_Vectorcall(method.ptr(), arguments, static_cast<std::size_t>(positional_count), keywords));
  });
}

nb::object check_value(const PythonGuard& self, nb::handle answer, nb::handle given, nb::handle into) {
  if (TextArgument::accepts(answer)) return check_text(self, answer, given, into);
  CheckSession session(self.guard);
  const ConversionResult data = from_python(answer, "answer", session.arena());
  return run_check(self, session, given, into, data.bytes,
                   [&](runtime::GuardRunner runner) { runner.check_value(data.value); });
}

nb::object check_response(const PythonGuard& self, nb::handle response, nb::handle given, std::string_view tool,
                          nb::handle into) {
  const TextArgument json = to_response_json(response);
  CheckSession session(self.guard);
  return run_check(self, session, given, into, json.size(),
                   [&](runtime::GuardRunner runner) { runner.check_response_text(json.view(), tool); });
}

nb::object report_failed_call(const PythonGuard& self, int status, nb::handle detail, nb::handle given,
                              nb::handle into) {
  return self.wrap_result(
      self.guard.call_failed(status, TextArgument(detail, "the detail").view(), to_given(given, self.given_shapes)),
      into);
}

nb::list check_many(const PythonGuard& self, const nb::iterable& answers, nb::handle given, nb::handle into) {
  if (TextArgument::accepts(answers))
    nb::raise_type_error("check_many: texts must be an iterable of answers, not one str or bytes; use check");
  std::vector<TextArgument> texts;
  for (const nb::handle answer : answers) texts.emplace_back(answer, "each answer");
  const Given prepared = prepare_given(self, given).given;
  std::vector<Result> results;
  results.reserve(texts.size());
  {
    const GilScope gil = GilScope::release();
    for (const TextArgument& text : texts) results.push_back(self.guard.check(text.view(), prepared));
  }
  nb::list list;
  for (Result& result : results) list.append(self.wrap_result(std::move(result), into));
  return list;
}

nb::object start_stream(nb::handle object, nb::handle given, std::string tool, bool starts_in_reasoning,
                        nb::handle into) {
  const auto& self = nb::cast<const PythonGuard&>(object);
  // An invalid `into` must raise before the model is called.
  if (!into.is_none()) import_attribute("gatelang._conversion", "ValueConverter")(into);
  const StreamOptions options{.starts_in_reasoning = starts_in_reasoning, .tool = std::move(tool)};
  return stream_to_python(self.guard.stream(to_given(given, self.given_shapes), options), object, into);
}

nb::object export_guard(const PythonGuard& self, std::string_view target, nb::handle given) {
  return exported_schema_to_python(
      export_schema(self.guard, {schema_target(target), to_given(given, self.given_shapes)}));
}

nb::object replay_guard(nb::handle self, const nb::args& arguments, const nb::kwargs& options) {
  return import_attribute("gatelang._replay", "replay_logs")(self, *arguments, **options);
}

nb::tuple reduce_guard(const PythonGuard& self) {
  return nb::make_tuple(import_attribute("gatelang._rules", "restore_guard"),
                        nb::make_tuple(self.source, self.guard.name()));
}

/// Lets Python collect a guard whose host function refers back to it.
int traverse_guard(PyObject* self, visitproc visit, void* arg) {
  Py_VISIT(Py_TYPE(self));
  if (nb::inst_ready(self)) Py_VISIT(nb::inst_ptr<PythonGuard>(self)->source.ptr());
  return 0;
}

}  // namespace

nb::object PythonGuard::wrap_result(Result&& result, nb::handle into) const {
  if (into.is_none()) into = default_into;
  nb::object value = into.is_none() ? nb::object() : convert_result_value(result, into);
  const bool has_formulas = !HandleAccess::get_data(guard)->program->formulas.empty();
  return result_to_python(std::move(result), has_formulas ? nb::handle(source) : nb::handle(), std::move(value));
}

nb::object exported_schema_to_python(const ExportedSchema& exported) {
  nb::list local;
  for (const LocalCheck& check : exported.local) local.append(make_record("LocalCheck", check.path, check.check));
  return make_record("ExportedSchema", json_to_python(exported.schema), local);
}

TextArgument to_response_json(nb::handle response) {
  if (TextArgument::accepts(response)) return {response, "the response"};
  return {import_attribute("gatelang._serialization", "serialize_message")(response), "the response"};
}

void bind_guards(nb::module_& module) {
  static PyMethodDef methods[] = {{"check", to_method_pointer(dispatch_check), METH_FASTCALL | METH_KEYWORDS,
                                   "check($self, /, text, given=None, *, into=None)\n--\n\n"
                                   "Checks the text that a model wrote."},
                                  {}};
  static PyType_Slot slots[] = {
      {Py_tp_traverse, reinterpret_cast<void*>(traverse_guard)}, {Py_tp_methods, methods}, {0, nullptr}};
  const auto given = "given"_a = nb::none();
  const auto into = "into"_a = nb::none();
  given_keyword = steal_or_throw(PyUnicode_InternFromString("given")).release().ptr();
  general_check_function =
      nb::cpp_function(check_text, nb::name("check"), nb::is_method(), "text"_a.none(), given, nb::kw_only(), into)
          .release()
          .ptr();
  nb::class_<PythonGuard>(module, "Guard", "One guard of a rule file. Threads may share it.", nb::type_slots(slots))
      .def_prop_ro("name", [](const PythonGuard& self) { return self.guard.name(); })
      .def_prop_ro("version", [](const PythonGuard& self) { return self.guard.version(); })
      .def("check_value", check_value, "value"_a.none(), given, nb::kw_only(), into)
      .def("check_many", check_many, "texts"_a, given, nb::kw_only(), into)
      .def("check_response", check_response, "response"_a, given, nb::kw_only(), "tool"_a = "", into)
      .def("call_failed", report_failed_call, "status"_a, "detail"_a = "", given, nb::kw_only(), into)
      .def("stream", start_stream, given, nb::kw_only(), "tool"_a = "", "starts_in_reasoning"_a = false, into)
      .def("prepare", prepare_given, "given"_a.none())
      .def("export", export_guard, "target"_a = "json-schema", given)
      .def("replay", replay_guard)
      .def("__reduce__", reduce_guard)
      .def("__repr__", [](const PythonGuard& self) {
        return nb::str("<Guard {} v{}>").format(self.guard.name(), self.guard.version());
      });
}

}  // namespace gatelang::python
