#include "gatelang/formula_json.hpp"

#include <fmt/format.h>

#include <memory>

#include "internal/compiled_rules.hpp"
#include "internal/formula_data.hpp"
#include "internal/formula_description.hpp"
#include "internal/handles.hpp"
#include "internal/host_functions.hpp"
#include "internal/named_limits.hpp"
#include "internal/type_json.hpp"
#include "ir/instants.hpp"
#include "ir/type_queries.hpp"
#include "values/number.hpp"

namespace gatelang {
namespace formula_json {
namespace {

using runtime::Kind;

constexpr int format_version = 1;
/// Each level of a record type takes three levels of JSON.
constexpr std::size_t max_json_depth = 512;

runtime::Value require_member(runtime::Value object, std::string_view key, Kind kind) {
  return require_serialized_member(object, key, make_kind_mask(kind));
}

std::string_view require_text(runtime::Value object, std::string_view key) {
  return require_member(object, key, Kind::string).text();
}

const lang::Type& require_type(runtime::Value object, std::string_view key, lang::IrContext& ir) {
  return read_type_json(require_serialized_member(object, key, type_json_kinds), ir);
}

void write_input(runtime::JsonWriter& writer, const lang::FormulaInput& input) {
  writer.write_member("name", input.name).write_member("form_field", input.is_form_field);
  write_type_json(writer.write_member("optional", input.optional).write_key("type"), *input.type);
  for (const auto& [key, value] :
       {std::pair{"default", input.default_value}, std::pair{"min", input.min}, std::pair{"max", input.max}})
    writer.write_member(key, value.is(Kind::absent) ? runtime::Value::null() : value);
}

lang::FormulaInput read_input(runtime::Value json, lang::IrContext& ir) {
  lang::FormulaInput input{require_text(json, "name"), &require_type(json, "type", ir),
                           require_member(json, "form_field", Kind::boolean).as_bool(),
                           require_member(json, "optional", Kind::boolean).as_bool()};
  // A bound is compared with the input's values, so all of them must be numbers, or all strings.
  const runtime::KindMask kinds = get_kind_mask(*input.type);
  const runtime::KindMask numbers = get_kind_mask(lang::get_primitive_type(lang::TypeKind::number));
  const runtime::KindMask bound_kinds = (kinds & ~numbers) == 0                 ? numbers
                                        : kinds == make_kind_mask(Kind::string) ? kinds
                                                                                : 0;
  const auto read_optional = [&](std::string_view key, runtime::KindMask value_kinds) {
    const runtime::Value value = require_serialized_member(json, key, value_kinds | make_kind_mask(Kind::null));
    return value.is(Kind::null) ? runtime::Value() : value;
  };
  input.min = read_optional("min", bound_kinds);
  input.max = read_optional("max", bound_kinds);
  input.default_value = read_optional("default", kinds | numbers);
  if (!input.default_value.is(Kind::absent) && !lang::is_instance(input.default_value, *input.type))
    throw_malformed_member("default");
  return input;
}

std::string serialize_contract(const Formula::Data& data) {
  std::string json;
  runtime::JsonWriter writer(json);
  writer.begin_object().write_member("version", format_version).write_objects("inputs", data.form.inputs, write_input);
  writer.write_objects("definitions", data.definitions,
                       [](runtime::JsonWriter& out, const Formula::Data::Definition& definition) {
                         out.write_member("name", definition.name).write_member("text", definition.text);
                         write_type_json(out.write_key("type"), *definition.type);
                       });
  write_type_json(writer.write_key("returns"),
                  data.result_type != nullptr ? *data.result_type : lang::get_primitive_type(lang::TypeKind::any));
  const Limits& limits = data.limits;
  writer.write_key("limits").begin_object();
  writer.write_member("formula_bytes", limits.formula_bytes).write_member("formula_depth", limits.formula_depth);
  writer.write_member("formula_steps", limits.formula_steps).write_member("formula_memory", limits.formula_memory);
  writer.end_object().end_object();
  return json;
}

void read_limits(runtime::Value json, Limits& limits) {
  for (const runtime::Member& member : json.members()) {
    if (!member.value.is_number() || !runtime::is_integral(member.value) || runtime::get_sign(member.value) < 0)
      throw_malformed_member("limits");
    set_limit(limits, member.key.text(),
              static_cast<std::uint64_t>(runtime::to_integer(member.value).value_or(INT64_MAX)));
  }
}

/// A name in `calls` that is not in `data.functions` is an error only if the formula calls it.
lang::FormulaType read_calls(runtime::Value calls, Formula::Data& data) {
  lang::FormulaType contract;
  contract.allows_all_functions = calls.is(Kind::null);
  if (contract.allows_all_functions) return contract;
  data.calls.emplace();
  for (const runtime::Value name : calls.items()) {
    if (!name.is(Kind::string)) throw_malformed_member("calls");
    data.calls->emplace_back(name.text());
    if (const runtime::Builtin* builtin = data.functions.find(name.text())) {
      contract.functions.push_back(builtin);
    } else if (lang::is_special_form(name.text())) {
      contract.special_forms.push_back(name.text());
    }
  }
  return contract;
}

std::vector<const runtime::CheckedFormula*> read_definitions(runtime::Value list, Formula::Data& data,
                                                             lang::IrContext& ir) {
  std::vector<const runtime::CheckedFormula*> definitions;
  // Each definition refers to the ones before it, so the vector must not reallocate.
  definitions.reserve(list.size());
  for (const runtime::Value json : list.items()) {
    const lang::Type& type = require_type(json, "type", ir);
    if (!type.is_primitive()) throw_malformed_member("type");
    const runtime::CheckedFormula& definition =
        ir.store(runtime::CheckedFormula{.text = require_text(json, "text"),
                                         .name = require_member(json, "name", Kind::string),
                                         .definitions = definitions,
                                         .result_kind = static_cast<std::uint8_t>(type.kind),
                                         .returns_datetime = &type == &lang::get_datetime_type()});
    definitions.push_back(&definition);
    data.definitions.push_back({std::string(definition.name.text()), std::string(definition.text), &type});
  }
  return definitions;
}

runtime::Value parse_object(std::string_view json, runtime::Arena& arena) {
  const runtime::ParseResult parsed = parse_json_copy(json, arena, max_json_depth);
  if (parsed) return parsed->value;
  throw FormulaError("bad_input", fmt::format("the serialized formula is not valid JSON at byte {}: {}",
                                              parsed.error().offset, parsed.error().reason));
}

std::string read_label(runtime::Value json, std::string_view key) {
  const runtime::Value label = require_serialized_member(json, key, make_kind_mask(Kind::string, Kind::null));
  return label.is(Kind::null) ? std::string() : std::string(label.text());
}

}  // namespace
}  // namespace formula_json

std::string serialize_formula(const Formula& formula) {
  std::string json = serialize_formula_description(formula);
  json.back() = ',';
  // The contract is a string, so that a host which parses and rewrites the JSON cannot round its numbers.
  runtime::JsonWriter(json)
      .write_member("contract", formula_json::serialize_contract(*HandleAccess::get_data(formula)))
      .end_object();
  return json;
}

Formula deserialize_formula(std::string_view json, const std::vector<Function>& functions, const std::string& today) {
  using namespace formula_json;
  const auto ir = std::make_shared<lang::IrContext>();
  auto data = std::make_shared<Formula::Data>();
  data->rules_owner = ir;
  const runtime::Value description = parse_object(json, data->arena);
  const runtime::Value stored = parse_object(require_text(description, "contract"), data->arena);
  if (require_member(stored, "version", Kind::integer).as_integer() != format_version)
    throw_malformed_member("version");
  data->name = read_label(description, "name");
  data->path = read_label(description, "path");
  data->functions = make_function_registry(functions);
  data->today = parse_today(today);
  formula_json::read_limits(require_member(stored, "limits", Kind::object), data->limits);
  for (const runtime::Value input : require_member(stored, "inputs", Kind::list).items())
    data->form.inputs.push_back(read_input(input, *ir));
  lang::FormulaType contract =
      read_calls(require_serialized_member(description, "calls", make_kind_mask(Kind::list, Kind::null)), *data);
  if (const lang::Type& type = require_type(stored, "returns", *ir); !type.is_dynamic()) contract.result_type = &type;
  compile_formula_data(*data, require_text(description, "text"), contract,
                       read_definitions(require_member(stored, "definitions", Kind::list), *data, *ir));
  return HandleAccess::make_handle<Formula>(std::shared_ptr<const Formula::Data>(std::move(data)));
}

}  // namespace gatelang
