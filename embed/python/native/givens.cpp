// Given data, converted from Python objects as far as a guard reads it.

#include "bindings.hpp"
#include "internal/handles.hpp"

namespace gatelang::python {
namespace {

Given parse_given(nb::handle given) {
  const TextArgument json(given, "given");
  return run_without_gil_if_large(json.size(), [&] { return Given::parse(json.view()); });
}

/// Returns the data unprepared, with the object that it came from if it is a partial copy.
PythonGiven convert_given(nb::handle given, const SharedGivenShapes& shapes) {
  if (given.is_none()) return {};
  if (nb::isinstance<PythonGiven>(given)) {
    const auto& prepared = nb::cast<const PythonGiven&>(given);
    const bool is_reusable =
        prepared.shapes == nullptr || prepared.shapes == shapes || prepared.shapes->get_json() == shapes->get_json();
    return is_reusable ? prepared : convert_given(prepared.original, shapes);
  }
  if (TextArgument::accepts(given)) return {parse_given(given)};
  auto data = std::make_shared<Given::Data>();
  const ConversionResult copied = copy_given(given, shapes->get_root(), data->arena);
  data->value = copied.value;
  data->bytes = copied.bytes;
  if (!copied.is_partial) return {HandleAccess::make_given(std::move(data))};
  return {HandleAccess::make_given(std::move(data)), shapes, nb::borrow(given)};
}

/// Lets Python collect a Given that its original object refers to.
int traverse_given(PyObject* self, visitproc visit, void* arg) {
  Py_VISIT(Py_TYPE(self));
  if (nb::inst_ready(self)) Py_VISIT(nb::inst_ptr<PythonGiven>(self)->original.ptr());
  return 0;
}

}  // namespace

ConversionResult copy_given(nb::handle given, const GivenShape& shape, runtime::Arena& arena) {
  try {
    return from_python(given, "given", arena, shape);
  } catch (const Error& error) {
    throw GivenError(error.what());
  }
}

Given to_given(nb::handle given, const SharedGivenShapes& shapes) { return convert_given(given, shapes).given; }

PythonGiven prepare_given(const PythonGuard& guard, nb::handle given) {
  PythonGiven converted = convert_given(given, guard.given_shapes);
  const auto& content = HandleAccess::get_data(converted.given);
  converted.given = run_without_gil_if_large(content == nullptr ? 0 : content->bytes,
                                             [&] { return guard.guard.prepare(converted.given); });
  return converted;
}

void bind_givens(nb::module_& module) {
  static PyType_Slot slots[] = {{Py_tp_traverse, reinterpret_cast<void*>(traverse_given)}, {0, nullptr}};
  const nb::class_<PythonGiven> given_class(module, "Given", "Given data that Guard.prepare has typed and indexed.",
                                            nb::type_slots(slots));
  nb::class_<GivenShape>(module, "GivenShape")
      .def_prop_ro("is_complete", [](const GivenShape& shape) { return &shape == &GivenShape::complete; })
      .def_prop_ro(
          "elements", [](const GivenShape& shape) { return shape.elements; }, nb::rv_policy::reference)
      .def(
          "find_member",
          [](const GivenShape& shape, nb::handle key) {
            return PyUnicode_Check(key.ptr()) ? shape.find_member(TextArgument(key, "a key").view())
                                              : shape.other_members;
          },
          "key"_a.none(), nb::rv_policy::reference);
}

}  // namespace gatelang::python
