#include "partial_value.hpp"

#include <cstring>
#include <utility>

namespace gatelang::python {
namespace {

constinit ValueSite patch_key_site;
constinit ValueSite patch_value_site;

void require_success(int status) {
  if (status != 0) nb::raise_python_error();
}

nb::object key_to_python(runtime::Value key) { return to_python(key, patch_key_site); }

/// Extends `string` in place if this is its only reference, and otherwise replaces it with a copy.
void extend_string(nb::object& string, std::string_view text) {
  const Py_ssize_t length = PyUnicode_GET_LENGTH(string.ptr());
  if (length == 0 || !PyUnicode_IS_COMPACT_ASCII(string.ptr()) || !is_ascii(text)) {
    const nb::object suffix = make_string(text);
    PyObject* extended = string.release().ptr();
    PyUnicode_Append(&extended, suffix.ptr());
    string = steal_or_throw(extended);
    return;
  }
  PyObject* resized = string.release().ptr();
  const int status = PyUnicode_Resize(&resized, length + static_cast<Py_ssize_t>(text.size()));
  string = nb::steal(resized);
  require_success(status);
  std::memcpy(static_cast<char*>(PyUnicode_DATA(resized)) + length, text.data(), text.size());
}

}  // namespace

nb::handle PartialValue::find_container(const runtime::ShownContainer& container) {
  if (container.depth >= containers_.size()) containers_.resize(container.depth + 1);
  if (containers_[container.depth].address != &container) {
    nb::object object =
        container.parent == nullptr
            ? root_
            : steal_or_throw(PyObject_GetItem(find_container(*container.parent).ptr(), to_python(container.key).ptr()));
    containers_[container.depth] = {&container, std::move(object)};
  }
  return containers_[container.depth].object;
}

void PartialValue::edit_container(const runtime::Patch& patch) {
  flush_text();
  open_string_.text.reset();
  const nb::object value = to_python(patch.value, patch_value_site);
  if (patch.container == nullptr) {
    root_ = value;
    containers_.clear();
    return;
  }
  PyObject* container = find_container(*patch.container).ptr();
  if (patch.operation == PatchOperation::remove) {
    require_success(PyObject_DelItem(container, to_python(patch.key).ptr()));
  } else if (patch.key.is(runtime::Kind::string)) {
    require_success(PyDict_SetItem(container, key_to_python(patch.key).ptr(), value.ptr()));
  } else if (patch.operation == PatchOperation::add) {
    require_success(PyList_Insert(container, patch.key.as_integer(), value.ptr()));
  } else {
    require_success(PyList_SetItem(container, patch.key.as_integer(), Py_NewRef(value.ptr())));
  }
}

void PartialValue::open_string(const runtime::Patch& patch) {
  flush_text();
  open_string_.text.reset();
  OpenString opened{patch.container, patch.key, {}, {}, root_};
  if (patch.container != nullptr) {
    opened.container = find_container(*patch.container);
    // `is_open_string_reachable` needs the whole path in `containers_`.
    for (const auto* ancestor = patch.container->parent; ancestor != nullptr; ancestor = ancestor->parent)
      find_container(*ancestor);
    const bool is_member = patch.key.is(runtime::Kind::string);
    const nb::object key = is_member ? key_to_python(patch.key) : to_python(patch.key);
    opened.text = steal_or_throw(PyObject_GetItem(opened.container.ptr(), key.ptr()));
    if (is_member) opened.key_object = key;
  }
  if (!PyUnicode_CheckExact(opened.text.ptr())) nb::raise_type_error("Stream.value must not be modified");
  open_string_ = std::move(opened);
}

void PartialValue::store_open_string(nb::handle text) {
  PyObject* container = open_string_.container.ptr();
  if (open_string_.key_object.is_valid()) {
    require_success(PyDict_SetItem(container, open_string_.key_object.ptr(), text.ptr()));
  } else if (container != nullptr) {
    require_success(PyList_SetItem(container, open_string_.key.as_integer(), Py_NewRef(text.ptr())));
  } else {
    root_ = nb::borrow(text);
  }
}

void PartialValue::flush_text() {
  if (buffered_size_ == 0) return;
  const std::string_view text(buffer_.data(), std::exchange(buffered_size_, 0));
  // Removing the container's reference lets the string grow in place.
  store_open_string(Py_None);
  extend_string(open_string_.text, text);
  store_open_string(open_string_.text);
}

int PartialValue::traverse(visitproc visit, void* arg) const {
  Py_VISIT(root_.ptr());
  for (const CachedContainer& container : containers_) Py_VISIT(container.object.ptr());
  return 0;
}

}  // namespace gatelang::python
