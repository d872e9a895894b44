#include <algorithm>
#include <boost/container/static_vector.hpp>
#include <cmath>
#include <optional>

#include "gatelang/errors.hpp"
#include "internal/host_functions.hpp"
#include "json/writer.hpp"
#include "text/utf8.hpp"
#include "values.hpp"
#include "values/number.hpp"

namespace gatelang::python {
namespace {

/// Each enclosing container prepends its segment to `path` as the exception propagates.
struct ConversionError {
  std::string reason;
  std::string path = {};
};
struct DepthLimitError {};

/// Returns `std::nullopt` if `key` is not a `str` or has a lone surrogate.
std::optional<std::string_view> get_key_text(PyObject* key) {
  if (!PyUnicode_Check(key)) return {};
  Py_ssize_t size = PyUnicode_GET_LENGTH(key);
  const char* text = PyUnicode_IS_COMPACT_ASCII(key) ? static_cast<const char*>(PyUnicode_DATA(key))
                                                     : PyUnicode_AsUTF8AndSize(key, &size);
  if (text != nullptr) return std::string_view(text, static_cast<std::size_t>(size));
  PyErr_Clear();
  return {};
}

/// The field of each key of the previous record in a list, by position. The records of a list usually share their key
/// objects, so comparing addresses replaces the search by name.
class FieldCache {
 public:
  /// Returns null if `key` is not one of `shape.fields`. Each record must look up its keys in order, from `index` 0.
  const GivenShape::Field* find_field(std::size_t index, PyObject* key, const GivenShape& shape) {
    if (index < entries_.size() && entries_[index].key.ptr() == key) [[likely]] {
      return entries_[index].field;
    }
    return search_field(index, key, shape);
  }

 private:
  struct Entry {
    nb::object key;
    const GivenShape::Field* field;
  };

  [[gnu::noinline]] const GivenShape::Field* search_field(std::size_t index, PyObject* key, const GivenShape& shape) {
    const std::optional<std::string_view> text = get_key_text(key);
    const GivenShape::Field* field = text ? shape.find_field(*text) : nullptr;
    // Releasing any other key could run Python code.
    Entry entry{PyUnicode_CheckExact(key) ? nb::borrow(key) : nb::object(), field};
    if (index < entries_.size()) {
      entries_[index] = std::move(entry);
    } else if (index < entries_.capacity()) {
      entries_.push_back(std::move(entry));
    }
    return field;
  }

  boost::container::static_vector<Entry, 32> entries_;
};

class ValueConverter {
 public:
  explicit ValueConverter(runtime::Arena& arena) : arena_(arena) {}

  std::size_t bytes() const { return bytes_; }
  bool is_partial() const { return is_partial_; }

  [[gnu::always_inline]] runtime::Value copy(PyObject* data, const GivenShape& shape, std::size_t depth) {
    return PyUnicode_Check(data) ? copy_string(data) : copy_non_string(data, shape, depth);
  }

 private:
  static constexpr std::size_t scalar_bytes = 4;

  [[gnu::noinline]] runtime::Value copy_non_string(PyObject* data, const GivenShape& shape, std::size_t depth) {
    bytes_ += scalar_bytes;
    if (data == Py_None) return runtime::Value::null();
    if (PyBool_Check(data)) return runtime::Value::boolean(data == Py_True);
    if (PyLong_Check(data)) return copy_int(data);
    if (PyFloat_Check(data)) return copy_float(PyFloat_AS_DOUBLE(data));
    if (depth == 0) throw DepthLimitError();
    // Converting an object runs Python code, which may drop the last reference to any container.
    const nb::object owner = nb::borrow(data);
    if (PyDict_CheckExact(data)) {
      if (shape.other_members != nullptr) return copy_dict(data, shape, depth - 1);
      FieldCache fields;
      return copy_record(data, shape, fields, depth - 1);
    }
    if (PyList_CheckExact(data) || PyTuple_CheckExact(data)) return copy_sequence(data, *shape.elements, depth - 1);
    return copy_object(owner, shape, depth - 1);
  }

  [[gnu::always_inline]] runtime::Value copy_string(PyObject* string) {
    // Fast path. A compact ASCII string's text follows its header, so the fixed-size block that ends with the text is
    // always readable.
    constexpr std::size_t block = 32;
    static_assert(block <= sizeof(PyASCIIObject));
    const auto size = static_cast<std::size_t>(PyUnicode_GET_LENGTH(string));
    if (!PyUnicode_IS_COMPACT_ASCII(string) || size > block) return copy_string_slow_path(string);
    char* copied = arena_.allocate_array<char>(block);
    std::memcpy(copied, reinterpret_cast<const char*>(string) + sizeof(PyASCIIObject) + size - block, block);
    bytes_ += size + scalar_bytes;
    return runtime::Value::string({copied + block - size, size});
  }

  [[gnu::noinline]] runtime::Value copy_string_slow_path(PyObject* string) {
    Py_ssize_t size = 0;
    const char* text = PyUnicode_AsUTF8AndSize(string, &size);
    if (text == nullptr) {
      PyErr_Clear();
      throw ConversionError{"the string has a lone surrogate"};
    }
    bytes_ += static_cast<std::size_t>(size) + scalar_bytes;
    if (bytes_ > UINT32_MAX) throw ConversionError{"the data is longer than 4 GiB"};
    return runtime::Value::string(arena_.copy_text({text, static_cast<std::size_t>(size)}));
  }

  runtime::Value copy_int(PyObject* integer) {
    int overflow = 0;
    const long long small = PyLong_AsLongLongAndOverflow(integer, &overflow);
    if (overflow == 0) return runtime::Value::integer(small);
    return copy_decimal(import_attribute("decimal", "Decimal")(nb::handle(integer)));
  }

  runtime::Value copy_float(double real) {
    if (!std::isfinite(real))
      throw ConversionError{std::isnan(real) ? "NaN is not a number in JSON" : "the number is infinite"};
    return to_value(real, arena_);
  }

  runtime::Value copy_decimal(nb::handle decimal) {
    const std::string_view text = copy_string(nb::str(decimal).ptr()).text();
    const runtime::Value number = runtime::try_parse_number(text);
    if (!number.is_number()) throw ConversionError{runtime::escape_for_display(text) + " is not a number in JSON"};
    return number;
  }

  /// The host's objects are scattered, so most of the time is otherwise spent waiting for memory.
  static void prefetch_items(PyObject* sequence, Py_ssize_t index, Py_ssize_t size) {
    PyObject** items = PySequence_Fast_ITEMS(sequence);
    __builtin_prefetch(items[std::min(index + 4, size - 1)]);
    PyObject* item = items[std::min(index + 2, size - 1)];
    if (!PyDict_CheckExact(item)) return;
    const char* table = reinterpret_cast<const char*>(reinterpret_cast<PyDictObject*>(item)->ma_keys);
    __builtin_prefetch(table);
    __builtin_prefetch(table + 64);
  }

  runtime::Value copy_sequence(PyObject* sequence, const GivenShape& element_shape, std::size_t depth) {
    const Py_ssize_t size = PySequence_Fast_GET_SIZE(sequence);
    auto* items = arena_.allocate_array<runtime::Value>(static_cast<std::size_t>(size));
    const bool has_records = element_shape.other_members == nullptr && depth > 0;
    FieldCache fields;
    for (Py_ssize_t index = 0; index < size; ++index) {
      if (PySequence_Fast_GET_SIZE(sequence) != size) throw ConversionError{"the list changed while it was read"};
      prefetch_items(sequence, index, size);
      try {
        PyObject* item = PySequence_Fast_GET_ITEM(sequence, index);
        if (has_records && PyDict_CheckExact(item)) {
          bytes_ += scalar_bytes;
          items[index] = copy_record(nb::borrow(item).ptr(), element_shape, fields, depth - 1);
        } else {
          items[index] = copy(item, element_shape, depth);
        }
      } catch (ConversionError& error) {
        error.path.insert(0, "[" + std::to_string(index) + "]");
        throw;
      }
    }
    return runtime::Value::list(items, static_cast<std::size_t>(size));
  }

  runtime::Value copy_dict(PyObject* dict, const GivenShape& shape, std::size_t depth) {
    const auto size = static_cast<std::size_t>(PyDict_GET_SIZE(dict));
    auto* members = arena_.allocate_array<runtime::Member>(size);
    Py_ssize_t position = 0;
    for (runtime::Member& member : std::span(members, size)) {
      PyObject* key = nullptr;
      PyObject* value = nullptr;
      if (PyDict_Next(dict, &position, &key, &value) == 0) throw ConversionError{"the dict changed while it was read"};
      if (!PyUnicode_Check(key))
        throw ConversionError{std::string("a key must be a str, not ") + Py_TYPE(key)->tp_name};
      member.key = copy_string(key);
      member.value = copy_member(member.key, value, *shape.find_member(member.key.text()), depth);
    }
    return runtime::Value::object(members, size);
  }

  /// Copies only the members that are in `shape.fields`.
  runtime::Value copy_record(PyObject* dict, const GivenShape& shape, FieldCache& fields, std::size_t depth) {
    const auto size = static_cast<std::size_t>(PyDict_GET_SIZE(dict));
    auto* members = arena_.allocate_array<runtime::Member>(std::min(size, shape.fields.size()));
    std::size_t count = 0;
    Py_ssize_t position = 0;
    for (std::size_t index = 0; index < size && count < shape.fields.size(); ++index) {
      PyObject* key = nullptr;
      PyObject* value = nullptr;
      if (PyDict_Next(dict, &position, &key, &value) == 0) throw ConversionError{"the dict changed while it was read"};
      const GivenShape::Field* field = fields.find_field(index, key, shape);
      if (field == nullptr) continue;
      bytes_ += field->key.size() + scalar_bytes;
      members[count++] = {field->key, copy_member(field->key, value, *field->shape, depth)};
    }
    if (count == size) return runtime::Value::object(members, count);
    is_partial_ = true;
    if (count == shape.fields.size()) return runtime::Value::object(members, count);
    return add_unread_keys(dict, shape, {members, count});
  }

  /// Returns an object with `fields`, and with null under each other key of `dict`.
  [[gnu::noinline]] runtime::Value add_unread_keys(PyObject* dict, const GivenShape& shape,
                                                   std::span<const runtime::Member> fields) {
    auto* members =
        arena_.allocate_array<runtime::Member>(fields.size() + static_cast<std::size_t>(PyDict_GET_SIZE(dict)));
    runtime::Member* end = std::ranges::copy(fields, members).out;
    PyObject* key = nullptr;
    for (Py_ssize_t position = 0; PyDict_Next(dict, &position, &key, nullptr) != 0;) {
      const std::optional<std::string_view> text = get_key_text(key);
      if (text && shape.find_field(*text) == nullptr) *end++ = {copy_string(key), runtime::Value::null()};
    }
    return runtime::Value::object(members, static_cast<std::size_t>(end - members));
  }

  [[gnu::always_inline]] runtime::Value copy_member(runtime::Value key, PyObject* value, const GivenShape& shape,
                                                    std::size_t depth) {
    try {
      return copy(value, shape, depth);
    } catch (ConversionError& error) {
      error.path.insert(0, "." + runtime::escape_for_display(key.text()));
      throw;
    }
  }

  [[gnu::noinline]] runtime::Value copy_object(nb::handle object, const GivenShape& shape, std::size_t depth) {
    if (nb::isinstance(object, import_attribute("decimal", "Decimal"))) return copy_decimal(object);
    const bool is_complete = &shape == &GivenShape::complete;
    is_partial_ = is_partial_ || !is_complete;
    const nb::object convert = import_attribute("gatelang._serialization", "to_json_compatible");
    const nb::object converted =
        is_complete ? convert(object) : convert(object, nb::cast(&shape, nb::rv_policy::reference));
    if (converted.is(object))
      throw ConversionError{std::string("no JSON representation for the type ") + Py_TYPE(object.ptr())->tp_name};
    return copy(converted.ptr(), shape, depth);
  }

  runtime::Arena& arena_;
  std::size_t bytes_ = 0;
  bool is_partial_ = false;
};

}  // namespace

void TextArgument::encode_text(nb::handle source, const char* subject) {
  if (PyUnicode_Check(source.ptr())) {
    Py_ssize_t size = 0;
    if (const char* text = PyUnicode_AsUTF8AndSize(source.ptr(), &size)) {
      view_ = {text, static_cast<std::size_t>(size)};
      return;
    }
    PyErr_Clear();
    owner_ = steal_or_throw(PyUnicode_AsEncodedString(source.ptr(), "utf-8", "surrogatepass"));
  } else if (!PyBytes_Check(source.ptr())) {
    nb::raise_type_error("%s must be str or bytes, not %s", subject, Py_TYPE(source.ptr())->tp_name);
  }
  view_ = {PyBytes_AS_STRING(owner_.ptr()), static_cast<std::size_t>(PyBytes_GET_SIZE(owner_.ptr()))};
}

ConversionResult from_python(nb::handle data, std::string_view subject, runtime::Arena& arena,
                             const GivenShape& shape) {
  constexpr std::size_t depth = runtime::JsonReader::default_max_depth;
  try {
    ValueConverter converter(arena);
    const runtime::Value value = converter.copy(data.ptr(), shape, depth);
    return {value, converter.bytes(), converter.is_partial()};
  } catch (const ConversionError& error) {
    throw Error(std::string(subject) + error.path + ": " + error.reason);
  } catch (const DepthLimitError&) {
    throw Error(std::string(subject) + ": the data contains itself, or is nested more than " + std::to_string(depth) +
                " deep");
  }
}

std::string python_to_json(nb::handle data, std::string_view subject) {
  runtime::Arena arena;
  std::string json;
  write_json(json, from_python(data, subject, arena).value);
  return json;
}

}  // namespace gatelang::python
