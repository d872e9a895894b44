#pragma once

// Declarations that the extension's source files share.
//
// No C++ object of the library owns a Python object, because a pooled result keeps its rules until its thread exits,
// which may be after the interpreter has finalized. A host function is borrowed from the Python object that can call
// it.

#include <nanobind/nanobind.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include "gatelang/errors.hpp"
#include "gatelang/export.hpp"
#include "gatelang/function.hpp"
#include "gatelang/guard.hpp"
#include "gatelang/rules.hpp"
#include "gil.hpp"
#include "results.hpp"
#include "values.hpp"

namespace gatelang::python {

using namespace nb::literals;

using SharedGivenShapes = std::shared_ptr<const GivenShapeGraph>;

struct PythonGuard {
  /// Converts the value to `into`, or if that is None to `default_into`.
  nb::object wrap_result(Result&& result, nb::handle into = Py_None) const;

  Guard guard;
  /// The `_source.Source` that the guard was compiled from. It owns the host functions, and is the pickled state.
  nb::object source;
  /// The model of `from_schema(model, as_model=True)`, borrowed from `source`, or None.
  nb::handle default_into = Py_None;
  SharedGivenShapes given_shapes = std::make_shared<const GivenShapeGraph>(guard);
};

struct PythonGiven {
  Given given = {};
  /// Both are set if `given` is a partial copy of `original`. A guard with other shapes converts `original` again.
  SharedGivenShapes shapes = {};
  nb::object original = {};
};

/// A BaseException such as KeyboardInterrupt from a host function. It is not a std::exception, so that it propagates
/// through the check.
struct Interruption {
  nb::python_error error;
};

/// Constructs the named tuple `gatelang._records.<name>`.
template <class... Fields>
nb::object make_record(const char* name, Fields&&... fields) {
  return import_attribute("gatelang._records", name)(std::forward<Fields>(fields)...);
}

/// Converts None, a Given, JSON text or Python data, as far as `shapes` selects it. These three throw GivenError.
Given to_given(nb::handle given, const SharedGivenShapes& shapes);
PythonGiven prepare_given(const PythonGuard& guard, nb::handle given);
/// Copies the members of Python data that `shape` selects.
ConversionResult copy_given(nb::handle given, const GivenShape& shape, runtime::Arena& arena);
/// Rejects `result` if `validator`, a `_pydantic.ModelValidator`, does.
void apply_validator(nb::handle validator, Result& result);
/// Returns the value of `result` as an instance of `into`. If it does not fit, rejects `result` and returns null.
nb::object convert_result_value(Result& result, nb::handle into);
nb::object exported_schema_to_python(const ExportedSchema& exported);
/// Throws Error if `path` contains a null character.
std::string to_path(const nb::bytes& path);
/// Converts a provider's response, as text, a dict or an SDK's object, to JSON.
TextArgument to_response_json(nb::handle response);
/// `declarations` is a sequence of `_functions.HostFunction`, which the caller keeps alive.
std::vector<Function> read_functions(nb::handle declarations);
Options read_options(nb::handle settings);
/// The reader is valid for one compilation, during which the caller keeps `callable` alive and has released the GIL.
std::function<std::optional<std::string>(const std::string&)> make_file_reader(nb::handle callable);

void bind_results(nb::module_& module);
void bind_patches(nb::module_& module);
void bind_streams(nb::module_& module);
void bind_givens(nb::module_& module);
void bind_guards(nb::module_& module);
void bind_compilers(nb::module_& module);
void bind_tools(nb::module_& module);
void bind_ladders(nb::module_& module);
void bind_reports(nb::module_& module);

}  // namespace gatelang::python
