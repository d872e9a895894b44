#include "formula/input.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "formats/formats.hpp"
#include "ir/instants.hpp"
#include "ir/type_queries.hpp"
#include "json/value_formatting.hpp"
#include "text/name_matching.hpp"
#include "text/utf8.hpp"
#include "values/date.hpp"
#include "values/equality.hpp"
#include "values/number.hpp"

namespace gatelang::lang {
namespace {

/// The first name of each kind is the canonical one.
constexpr std::pair<std::string_view, TypeKind> primitive_input_types[] = {
    {"number", TypeKind::number}, {"date", TypeKind::date},       {"text", TypeKind::string},
    {"bool", TypeKind::boolean},  {"int", TypeKind::integer},     {"integer", TypeKind::integer},
    {"string", TypeKind::string}, {"boolean", TypeKind::boolean},
};

bool is_time_of_day(std::string_view text) {
  const auto is_below = [](std::string_view digits, std::string_view limit) {
    return digits.find_first_not_of("0123456789") == std::string_view::npos && digits < limit;
  };
  return text.size() == 5 && text[2] == ':' && is_below(text.substr(0, 2), "24") && is_below(text.substr(3), "60");
}

/// Parses a JSON number, which may also have a plus sign, leading zeros, or no digit before its point.
Value parse_form_number(std::string_view text, runtime::Arena& arena) {
  const bool is_negative = text.starts_with('-');
  if (is_negative || text.starts_with('+')) text.remove_prefix(1);
  if (text.starts_with('-')) return {};
  while (text.size() > 1 && text[0] == '0' && text[1] >= '0' && text[1] <= '9') text.remove_prefix(1);
  return runtime::try_parse_number(
      arena.copy_text(fmt::format("{}{}{}", is_negative ? "-" : "", text.starts_with('.') ? "0" : "", text)));
}

std::string describe_input_type(const Type& type) {
  if (type.is(TypeKind::set)) return runtime::format_alternatives(type.members);
  if (&type == &get_time_type()) return "a time as HH:MM";
  return &type == &get_datetime_type() ? "a date-time" : describe_shape(type);
}

}  // namespace

const Type& get_time_type() {
  static const Type time{.kind = TypeKind::string, .name = "time"};
  return time;
}

const Type* find_input_type(std::string_view type_name) {
  for (const auto& [name, kind] : primitive_input_types) {
    if (name == type_name) return &get_primitive_type(kind);
  }
  return type_name == "datetime" ? &get_datetime_type() : nullptr;
}

std::string_view get_input_type_name(const Type& type) {
  if (type.is(TypeKind::set)) return "select";
  if (&type == &get_time_type()) return "time";
  if (type.is(TypeKind::string) && is_datetime_type(type)) return "datetime";
  for (const auto& [name, kind] : primitive_input_types) {
    if (type.is(kind)) return name;
  }
  return "any";
}

bool is_instance(Value value, const Type& type) {
  runtime::Budget unlimited_budget;
  switch (type.kind) {
    case TypeKind::number: return value.is_number();
    case TypeKind::integer: return value.is_number() && runtime::is_integral(value);
    case TypeKind::date: return value.is(Kind::string) && runtime::parse_date(value.text());
    case TypeKind::string:
      if (!value.is(Kind::string)) return false;
      if (&type == &get_time_type()) return is_time_of_day(value.text());
      return !is_datetime_type(type) || runtime::is_datetime(value.text());
    case TypeKind::set:
      return std::ranges::any_of(type.members,
                                 [&](Value member) { return runtime::equal(member, value, unlimited_budget); });
    default: return value.is_any(get_kind_mask(type));
  }
}

int compare_with_bound(Value value, Value bound) {
  return bound.is_number() ? runtime::compare_numbers(value, bound) : value.text().compare(bound.text());
}

Value convert_form_text(Value value, const Type& type, runtime::Arena& arena) {
  if (!value.is(Kind::string) || is_instance(value, type)) return value;
  const std::string_view text = runtime::trim_padding(value.text());
  // A checked HTML checkbox submits `on`.
  const Value converted = text == "true" || text == "on" ? Value::boolean(true)
                          : text == "false"              ? Value::boolean(false)
                                                         : parse_form_number(text, arena);
  return !converted.is(Kind::absent) && is_instance(converted, type) ? converted : value;
}

std::expected<Value, std::string> bind_input(const FormulaInput& input, Value value, runtime::Arena& arena) {
  const Type& type = *input.type;
  const bool is_empty_control =
      input.is_form_field && value.is(Kind::string) && runtime::is_blank(value.text()) && !is_instance(value, type);
  if ((value.is(Kind::null) || is_empty_control) && input.may_be_omitted()) return input.default_value;
  if (input.is_form_field) value = convert_form_text(value, type, arena);
  const auto make_error = [&](std::string_view expected) {
    return std::unexpected(
        fmt::format("must be {}, but it is {}", expected,
                    value.is(Kind::absent) ? "missing or not valid" : runtime::format_preview(value)));
  };
  if (!is_instance(value, type)) return make_error(describe_input_type(type));
  if (!input.min.is(Kind::absent) && compare_with_bound(value, input.min) < 0)
    return make_error("at least " + runtime::format_preview(input.min));
  if (!input.max.is(Kind::absent) && compare_with_bound(value, input.max) > 0)
    return make_error("at most " + runtime::format_preview(input.max));
  return value;
}

}  // namespace gatelang::lang
