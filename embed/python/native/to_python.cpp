#include <boost/container/static_vector.hpp>
#include <charconv>
#include <cmath>

#include "dict_templates.hpp"
#include "gatelang/errors.hpp"
#include "inline_caches.hpp"
#include "internal/handles.hpp"
#include "json/value_formatting.hpp"
#include "values.hpp"
#include "values/number.hpp"

namespace gatelang::python {
namespace {

using runtime::Kind;

constinit DictTemplateCache dict_templates;
constinit ValueSite root_site;

bool is_round_trip(double real, runtime::Value number) {
  if (!std::isfinite(real)) return false;
  char digits[32 + runtime::Arena::padding] = {};
  const char* end = std::to_chars(digits, digits + 32, real, std::chars_format::scientific).ptr;
  return compare_numbers(runtime::parse_number({digits, end}), number) == 0;
}

nb::object decimal_to_python(const std::string& text, runtime::Value number) {
  // With no traps, an exponent outside Decimal's range yields NaN, regardless of the thread's context.
  const nb::object context = import_attribute("decimal", "Context")(nb::arg("traps") = nb::list());
  nb::object exact = import_attribute("decimal", "Decimal")(text_to_python(text), context);
  if (nb::cast<bool>(exact.attr("is_finite")())) return exact;
  throw Error("the number " + runtime::format_preview(number) +
              " is outside the range of Decimal; read it from Result.json()");
}

[[gnu::noinline]] nb::object long_number_to_python(runtime::Value number) {
  // Python's default limit for parsing an int, which takes quadratic time.
  constexpr std::size_t max_digits = 4300;
  std::string text;
  write_number(text, number);
  if (text.find_first_of(".eE") != std::string::npos) {
    const double real = to_double(number);
    if (is_round_trip(real, number)) return nb::float_(real);
  } else if (text.size() <= max_digits) {
    return steal_or_throw(PyLong_FromString(text.c_str(), nullptr, 10));
  }
  return decimal_to_python(text, number);
}

/// A decimal of at most 15 significant digits round-trips through a double.
bool is_short_fraction(runtime::Value decimal) {
  constexpr std::int64_t bound = 1'000'000'000'000'000;
  return decimal.as_integer() > -bound && decimal.as_integer() < bound && decimal.exponent() < 0 &&
         decimal.exponent() > -300;
}

/// Inlines the kinds of value that are most frequent in a container.
[[gnu::always_inline]] inline nb::object child_to_python(runtime::Value value, ValueSite& site) {
  if (value.is(Kind::string)) return site.get_string(value.text());
  if (value.is(Kind::integer)) return steal_or_throw(PyLong_FromLongLong(value.as_integer()));
  return to_python(value, site);
}

[[gnu::noinline]] nb::object list_to_python(runtime::Value list, ValueSite& site) {
  nb::object result = steal_or_throw(PyList_New(list.size()));
  Py_ssize_t index = 0;
  for (const runtime::Value item : list.items())
    PyList_SET_ITEM(result.ptr(), index++, child_to_python(item, site).release().ptr());
  return result;
}

[[gnu::always_inline]] inline void set_member(nb::handle dict, nb::handle key, runtime::Value value, ValueSite& site) {
  if (PyDict_SetItem(dict.ptr(), key.ptr(), child_to_python(value, site).ptr()) != 0) nb::raise_python_error();
}

[[gnu::noinline]] nb::object wide_object_to_python(runtime::Value object, ValueSite& site) {
  boost::container::static_vector<nb::object, DictTemplateCache::max_key_count> keys;
  ValueSite* value_sites[DictTemplateCache::max_key_count];
  KeyCursor cursor(site);
  for (const auto& [key, value] : object.members()) {
    if (value.is(Kind::absent)) continue;
    keys.push_back(cursor.get_next_key(key.text()));
    value_sites[keys.size() - 1] = &cursor.get_value_site();
  }
  nb::object result = keys.size() < DictTemplateCache::min_key_count
                          ? steal_or_throw(PyDict_New())
                          : dict_templates.make_dict({keys.data(), keys.size()});
  std::size_t index = 0;
  for (const runtime::Member& member : object.members()) {
    if (member.value.is(Kind::absent)) continue;
    set_member(result, keys[index], member.value, *value_sites[index]);
    ++index;
  }
  return result;
}

[[gnu::noinline]] nb::object object_to_python(runtime::Value object, ValueSite& site) {
  nb::object result = steal_or_throw(PyDict_New());
  KeyCursor cursor(site);
  for (const auto& [key, value] : object.members()) {
    if (value.is(Kind::absent)) continue;
    const nb::object name = cursor.get_next_key(key.text());
    set_member(result, name, value, cursor.get_value_site());
  }
  return result;
}

bool fits_template(runtime::Value object) {
  return object.size() >= DictTemplateCache::min_key_count && object.size() <= DictTemplateCache::max_key_count;
}

}  // namespace

nb::object text_to_python(std::string_view text) {
  return steal_or_throw(PyUnicode_DecodeUTF8(text.data(), static_cast<Py_ssize_t>(text.size()), "replace"));
}

nb::object optional_text_to_python(std::string_view text) { return text.empty() ? nb::none() : text_to_python(text); }

nb::object to_python(runtime::Value value) { return to_python(value, root_site); }

nb::object to_python(runtime::Value value, ValueSite& site) {
  if (value.is(Kind::object))
    return fits_template(value) ? wide_object_to_python(value, site) : object_to_python(value, site);
  if (value.is(Kind::list)) return list_to_python(value, site);
  switch (value.kind()) {
    case Kind::absent:
    case Kind::null: return nb::none();
    case Kind::boolean: return nb::bool_(value.as_bool());
    case Kind::integer: return steal_or_throw(PyLong_FromLongLong(value.as_integer()));
    case Kind::string: return site.get_string(value.text());
    case Kind::decimal:
      if (is_short_fraction(value)) return steal_or_throw(PyFloat_FromDouble(to_double(value)));
      [[fallthrough]];
    default: return long_number_to_python(value);
  }
}

nb::object json_to_python(std::string_view json) {
  runtime::Arena arena;
  const runtime::ParseResult parsed = parse_json_copy(json, arena, INT32_MAX);
  if (!parsed) throw Error(std::string(parsed.error().reason));
  return to_python(parsed->value);
}

}  // namespace gatelang::python
