#pragma once

// Converts values between Python and the runtime.

#include <nanobind/nanobind.h>

#include <string>
#include <string_view>

#include "internal/given_shape.hpp"
#include "memory/arena.hpp"
#include "values/value.hpp"

namespace gatelang::python {

namespace nb = nanobind;

/// Takes ownership of a new reference from the C API. If it is null, throws the pending Python error.
inline nb::object steal_or_throw(PyObject* object) {
  if (object == nullptr) nb::raise_python_error();
  return nb::steal(object);
}

/// Returns the attribute `name` of `module`, which it imports on first use. Both must be string literals.
nb::object import_attribute(const char* module, const char* name);

/// The bytes of a `str` or `bytes`. A lone surrogate is encoded as invalid UTF-8, which every parser rejects.
class TextArgument {
 public:
  /// Throws TypeError, which names the `subject`.
  TextArgument(nb::handle source, const char* subject) : owner_(nb::borrow(source)) {
    if (PyUnicode_CheckExact(source.ptr()) && PyUnicode_IS_COMPACT_ASCII(source.ptr())) {
      view_ = {static_cast<const char*>(PyUnicode_DATA(source.ptr())),
               static_cast<std::size_t>(PyUnicode_GET_LENGTH(source.ptr()))};
    } else if (PyBytes_CheckExact(source.ptr())) {
      view_ = {PyBytes_AS_STRING(source.ptr()), static_cast<std::size_t>(PyBytes_GET_SIZE(source.ptr()))};
    } else {
      encode_text(source, subject);
    }
  }
  static bool accepts(nb::handle source) { return PyUnicode_Check(source.ptr()) || PyBytes_Check(source.ptr()); }

  std::string_view view() const { return view_; }
  std::size_t size() const { return view_.size(); }

 private:
  void encode_text(nb::handle source, const char* subject);

  nb::object owner_;
  std::string_view view_;
};

nb::object text_to_python(std::string_view text);
/// Returns None if `text` is empty.
nb::object optional_text_to_python(std::string_view text);
/// Returns None for an absent value. A number is an `int` if it is written as one, a `float` if that round-trips, and
/// otherwise a `Decimal`.
nb::object to_python(runtime::Value value);
/// Parses JSON that the library wrote, with no depth limit.
nb::object json_to_python(std::string_view json);

/// Python data, copied into an arena.
struct ConversionResult {
  runtime::Value value;
  /// The approximate size of `value` as JSON, which scales the step and memory limits.
  std::size_t bytes = 0;
  /// True if the shape was not `GivenShape::complete` and a member may have been skipped.
  bool is_partial = false;
};
/// Both throw Error for data that is not JSON. The message has its path, starting with `subject`.
ConversionResult from_python(nb::handle data, std::string_view subject, runtime::Arena& arena,
                             const GivenShape& shape = GivenShape::complete);
std::string python_to_json(nb::handle data, std::string_view subject);

}  // namespace gatelang::python
