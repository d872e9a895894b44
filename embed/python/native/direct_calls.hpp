#pragma once

// Support for functions that Python calls directly, without nanobind's dispatch. Only the frequent calls use it.

#include <utility>

#include "values.hpp"

namespace gatelang::python {

/// Sets the Python error for the exception that is being handled, and returns null.
[[gnu::cold]] PyObject* raise_current_exception() noexcept;

/// Returns a new reference to the object that `function` returns, or null with the Python error set.
template <class Function>
PyObject* translate_to_c_api(Function function) noexcept {
  try {
    return function().release().ptr();
  } catch (...) {
    return raise_current_exception();
  }
}

/// Casts a C API method of any calling convention for a `PyMethodDef`.
template <class Function>
PyCFunction to_method_pointer(Function* function) {
  return reinterpret_cast<PyCFunction>(reinterpret_cast<void*>(function));
}

/// The layout of an instance of a type that `create_native_type` returns.
template <class Content>
struct NativeObject {
  PyObject header;
  Content content;

  static inline PyTypeObject* type = nullptr;
  static inline PyObject* free_block = nullptr;

  static Content& get_content(PyObject* self) { return reinterpret_cast<NativeObject*>(self)->content; }

  /// `create` and `deallocate` are for a type that the garbage collector does not track. They reuse the last block.
  template <class... Members>
  static nb::object create(Members&&... members) {
    PyObject* self = std::exchange(free_block, nullptr);
    nb::object object = steal_or_throw(self != nullptr ? PyObject_Init(self, type) : PyObject_New(PyObject, type));
    new (&get_content(object.ptr())) Content{std::forward<Members>(members)...};
    return object;
  }
  static void deallocate(PyObject* self) {
    get_content(self).~Content();
    if (PyObject* previous = std::exchange(free_block, self)) PyObject_Free(previous);
    Py_DECREF(type);
  }

  /// A getter, or a method with no parameters, that returns `function(content)`.
  template <auto function, class Unused = void>
  static PyObject* call(PyObject* self, Unused*) noexcept {
    return translate_to_c_api([&] { return nb::cast(function(get_content(self))); });
  }
  template <auto function>
  static PyGetSetDef define_getter(const char* name) {
    return {name, call<function>, nullptr, nullptr, nullptr};
  }
  template <auto function>
  static PyMethodDef define_method(const char* name) {
    return {name, call<function, PyObject>, METH_NOARGS, nullptr};
  }
};

/// Adds a final type to `module`, which Python code cannot instantiate. `qualified_name` must have static storage.
template <class Content>
void create_native_type(nb::module_& module, const char* qualified_name, PyType_Slot* slots, unsigned flags = 0) {
  PyType_Spec spec = {qualified_name, sizeof(NativeObject<Content>), 0,
                      static_cast<unsigned>(Py_TPFLAGS_DEFAULT | Py_TPFLAGS_DISALLOW_INSTANTIATION | flags), slots};
  auto* type = reinterpret_cast<PyTypeObject*>(steal_or_throw(PyType_FromSpec(&spec)).release().ptr());
  NativeObject<Content>::type = type;
  if (PyModule_AddType(module.ptr(), type) != 0) nb::raise_python_error();
}

}  // namespace gatelang::python
