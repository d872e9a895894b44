// The Python type `Patches`.

#include "patches.hpp"

#include "bindings.hpp"
#include "inline_caches.hpp"
#include "memory/pool.hpp"

namespace gatelang::python {

struct PatchView {
  /// Both are null once `list` is set.
  PendingPatches* pending;
  nb::object stream;
  nb::object list;

  ~PatchView() {
    if (pending != nullptr) pending->view_ = nullptr;
  }

  Py_ssize_t get_size() const {
    return pending != nullptr ? static_cast<Py_ssize_t>(pending->patches_.size()) : PyList_GET_SIZE(list.ptr());
  }
  nb::handle get_list();
};

namespace {

using PatchesObject = NativeObject<PatchView>;

/// Set once, and never freed.
constinit PyObject* empty_patches = nullptr;
constinit ValueSite patch_site;

nb::object patch_to_python(const runtime::Patch& patch, runtime::Arena& arena) {
  const auto make_text = [&](std::string_view text) { return runtime::Value::string(arena.copy_text(text)); };
  const runtime::Member members[] = {{make_text("op"), make_text(name(patch.operation))},
                                     {make_text("path"), make_text(runtime::format_pointer(patch))},
                                     {make_text("value"), patch.value}};
  return to_python(runtime::Value::object(members, std::size(members)), patch_site);
}

/// A slot that calls the C API's `function` on the converted list.
template <auto function, class... Arguments>
PyObject* forward_to_list(PyObject* self, Arguments... arguments) {
  return translate_to_c_api(
      [&] { return steal_or_throw(function(PatchesObject::get_content(self).get_list().ptr(), arguments...)); });
}

Py_ssize_t get_patch_count(PyObject* self) { return PatchesObject::get_content(self).get_size(); }

}  // namespace

nb::handle PatchView::get_list() {
  if (pending == nullptr) return list;
  const auto arena = runtime::Pool<runtime::Arena>::acquire_lease();
  arena->reset();
  nb::list converted;
  for (const runtime::Patch& patch : pending->patches_) converted.append(patch_to_python(patch, *arena));
  list = std::move(converted);
  std::exchange(pending, nullptr)->view_ = nullptr;
  stream.reset();
  return list;
}

void PendingPatches::convert_view() { PatchesObject::get_content(nb::borrow(view_).ptr()).get_list(); }

nb::object PendingPatches::get_view(nb::handle stream) {
  if (patches_.empty()) return nb::borrow(empty_patches);
  if (view_ != nullptr) return nb::borrow(view_);
  nb::object view = PatchesObject::create(this, nb::borrow(stream), nb::object());
  view_ = view.ptr();
  return view;
}

void bind_patches(nb::module_& module) {
  static char description[] = "The changes that one call made to a stream's value: a sequence of dicts.";
  PyType_Slot slots[] = {
      {Py_tp_doc, description},
      {Py_tp_dealloc, reinterpret_cast<void*>(PatchesObject::deallocate)},
      {Py_sq_length, reinterpret_cast<void*>(get_patch_count)},
      {Py_sq_item, reinterpret_cast<void*>(forward_to_list<PySequence_GetItem, Py_ssize_t>)},
      {Py_mp_subscript, reinterpret_cast<void*>(forward_to_list<PyObject_GetItem, PyObject*>)},
      {Py_tp_iter, reinterpret_cast<void*>(forward_to_list<PyObject_GetIter>)},
      {Py_tp_repr, reinterpret_cast<void*>(forward_to_list<PyObject_Repr>)},
      {Py_tp_richcompare, reinterpret_cast<void*>(forward_to_list<PyObject_RichCompare, PyObject*, int>)},
      {0, nullptr}};
  create_native_type<PatchView>(module, "gatelang._native.Patches", slots, Py_TPFLAGS_SEQUENCE);
  empty_patches = PatchesObject::create(nullptr, nb::object(), nb::list()).release().ptr();
}

}  // namespace gatelang::python
