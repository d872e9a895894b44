#include "formula/form.hpp"

#include <fmt/format.h>

#include "json/value_formatting.hpp"
#include "source/diagnostics.hpp"
#include "text/utf8.hpp"
#include "values/number.hpp"
#include "values/value_index.hpp"

namespace gatelang::lang {
namespace {

using runtime::format_preview;

/// A select has the type `any` until its options are loaded.
const Type* find_form_type(std::string_view type_name) {
  if (const Type* type = find_input_type(type_name)) return type;
  if (type_name == "time") return &get_time_type();
  return type_name == "select" ? &get_primitive_type(TypeKind::any) : nullptr;
}

/// A model that must write every key leaves the unneeded ones null or blank.
bool is_unset(Value value) {
  return value.is_null_or_absent() || (value.is(Kind::string) && runtime::is_blank(value.text()));
}

}  // namespace

bool is_form_type_name(std::string_view type_name) { return find_form_type(type_name) != nullptr; }

std::expected<void, std::string> Form::load_inputs(const FormulaType& contract, Value declarations,
                                                   runtime::Budget& budget) {
  inputs.clear();
  ir_.clear();
  if (contract.input_record != nullptr) {
    for (const Field& field : contract.input_record->fields) {
      if (!field.is_hidden)
        inputs.push_back({.name = field.key.text(), .type = field.type, .optional = field.optional});
    }
  }
  if (!declarations.is(Kind::list)) return {};
  runtime::ValueIndex names(declarations.size(), ir_.arena);
  for (const Value declaration : declarations.items()) {
    const Value name = declaration.find(contract.name_key.text());
    const Type* type = &get_primitive_type(TypeKind::number);
    if (!contract.type_key.is(Kind::absent)) {
      const Value type_name = declaration.find(contract.type_key.text());
      type = type_name.is(Kind::string) ? find_form_type(type_name.text()) : nullptr;
    }
    if (!name.is(Kind::string) || type == nullptr) {
      return std::unexpected(
          fmt::format("the input {} needs a name, and the type number, int, date, time, datetime, text, bool or select",
                      format_preview(declaration)));
    }
    if (names.add(name, budget) != runtime::ValueIndex::npos)
      return std::unexpected(fmt::format("two inputs are named {}", format_preview(name)));
    const Value optional = declaration.find("optional");
    FormulaInput input{name.text(), type, true, optional.is(Kind::boolean) && optional.as_bool()};
    const auto status =
        load_bounds(input, declaration)
            .and_then([&] { return load_options(input, declaration.find("options"), type->is(TypeKind::any), budget); })
            .and_then([&] { return load_default(input, declaration.find("default")); });
    if (!status) return std::unexpected(fmt::format("the input {} {}", quote_code(input.name), status.error()));
    inputs.push_back(input);
  }
  return {};
}

std::expected<void, std::string> Form::load_bounds(FormulaInput& input, Value declaration) {
  const bool is_numeric = input.type->is(TypeKind::number) || input.type->is(TypeKind::integer);
  if (!is_numeric && !input.type->is(TypeKind::date) && input.type != &get_time_type()) return {};
  const FormulaInput bound_input{{}, is_numeric ? &get_primitive_type(TypeKind::number) : input.type, true};
  for (const auto& [key, target] : {std::pair{"min", &input.min}, std::pair{"max", &input.max}}) {
    const Value declared = declaration.find(key);
    // A number does not bound a date or a time.
    if (is_unset(declared) || (!is_numeric && declared.is_number())) continue;
    const auto bound = bind_input(bound_input, declared, ir_.arena);
    if (!bound) return std::unexpected(fmt::format("has an invalid `{}`: it {}", key, bound.error()));
    *target = *bound;
  }
  if (input.type->is(TypeKind::integer)) {
    runtime::Budget unlimited_budget;
    runtime::ArithmeticContext arithmetic{ir_.arena, unlimited_budget};
    for (const auto& [bound, rounding] :
         {std::pair{&input.min, runtime::Rounding::up}, std::pair{&input.max, runtime::Rounding::down}}) {
      if (!bound->is_number() || runtime::is_integral(*bound)) continue;
      *bound = runtime::round_number(*bound, 0, rounding, arithmetic);
      if (!bound->is_number()) return std::unexpected(fmt::format("has an invalid bound: {}", arithmetic.error));
    }
  }
  if (input.min.is(Kind::absent) || input.max.is(Kind::absent) || compare_with_bound(input.min, input.max) <= 0)
    return {};
  return std::unexpected(fmt::format("allows no value from its `min` of {} to its `max` of {}",
                                     format_preview(declaration.find("min")), format_preview(declaration.find("max"))));
}

std::expected<void, std::string> Form::load_options(FormulaInput& input, Value options, bool is_select,
                                                    runtime::Budget& budget) {
  if (!options.is(Kind::list) || options.size() == 0) {
    if (is_select) return std::unexpected("is a select, so it needs a list of `options`");
    return {};
  }
  budget.charge(options.size());
  auto* members = ir_.arena.allocate_array<Value>(options.size());
  for (std::size_t index = 0; index < options.size(); ++index) {
    const Value option = options.items()[index];
    const Value value = option.is(Kind::object) ? option.find("value") : option;
    if (!value.is_number() && !value.is(Kind::string) && !value.is(Kind::boolean)) {
      return std::unexpected(
          fmt::format("has the option {}, which is not a string, a number, a bool or a record with such a `value`",
                      format_preview(option)));
    }
    const auto member = bind_input({{}, input.type, true, false, {}, input.min, input.max}, value, ir_.arena);
    if (!member) return std::unexpected("has an invalid option: it " + member.error());
    members[index] = *member;
  }
  // A set has no date arithmetic, so the options of a date or a date-time are only suggestions.
  if (const std::string_view type_name = get_input_type_name(*input.type); type_name.starts_with("date")) return {};
  input.type = &ir_.store(Type{.kind = TypeKind::set, .members = {members, options.size()}});
  return {};
}

std::expected<void, std::string> Form::load_default(FormulaInput& input, Value default_value) {
  // The empty string is a valid default of a text input.
  if (is_unset(default_value) && !(default_value.is(Kind::string) && is_instance(default_value, *input.type)))
    return {};
  const auto value = bind_input(input, default_value, ir_.arena);
  if (!value) return std::unexpected("has an invalid `default`: it " + value.error());
  input.default_value = *value;
  return {};
}

}  // namespace gatelang::lang
