#include "gatelang/formula.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <ranges>

#include "formats/formats.hpp"
#include "internal/compiled_rules.hpp"
#include "internal/formula_data.hpp"
#include "internal/host_functions.hpp"
#include "ir/instants.hpp"
#include "ir/type_queries.hpp"
#include "json/value_formatting.hpp"
#include "results/failure_code.hpp"

namespace gatelang {

struct Evaluation::Data {
  runtime::Arena arena;
  runtime::Machine machine;
  std::vector<runtime::Value> arguments;
  runtime::Value value;
  /// Keeps the formula alive, because the result may refer to one of its constants.
  std::shared_ptr<const Formula::Data> formula;
};

namespace {

using lang::TypeKind;
using runtime::FailureCode;
using runtime::Kind;

FormulaError make_formula_error(runtime::FindingCode code, const std::string& message) {
  return {std::string(code.name()), message};
}

/// Returns the kinds whose every value is valid for `input`.
runtime::KindMask get_fast_path_kinds(const lang::FormulaInput& input) {
  const lang::Type& type = *input.type;
  if (!input.min.is(Kind::absent) || !input.max.is(Kind::absent)) return 0;
  if (type.is(TypeKind::integer)) return make_kind_mask(Kind::integer);
  const bool has_format = &type == &lang::get_time_type() || (type.is(TypeKind::string) && is_datetime_type(type));
  return has_format || type.is(TypeKind::date) || type.is(TypeKind::set) ? 0 : get_kind_mask(type);
}

std::shared_ptr<Formula::Data> acquire_formula_data() {
  std::shared_ptr<Formula::Data> data = runtime::Pool<Formula::Data>::acquire_lease();
  data->arena.reset();
  data->form.inputs.clear();
  return data;
}

lang::FormulaType make_formula_type(const FormulaOptions& options, const lang::FunctionRegistry& functions) {
  lang::FormulaType formula_type;
  formula_type.allows_all_functions = !options.calls;
  for (const runtime::Builtin& builtin : functions.host) formula_type.functions.push_back(&builtin);
  if (!options.calls) return formula_type;
  for (const std::string& name : *options.calls) {
    if (const runtime::Builtin* builtin = functions.find(name)) {
      formula_type.functions.push_back(builtin);
    } else if (lang::is_special_form(name)) {
      formula_type.special_forms.emplace_back(name);
    } else {
      throw make_formula_error(FailureCode::unknown_function,
                               fmt::format("{} in `calls` is not a function", lang::quote_code(name)));
    }
  }
  return formula_type;
}

void compile_with_options(Formula::Data& data, std::string_view text, const FormulaOptions& options) {
  data.limits = options.limits;
  data.today = parse_today(options.today);
  data.calls = options.calls;
  data.functions = make_function_registry(options.functions);
  compile_formula_data(data, text, make_formula_type(options, data.functions));
}

std::unexpected<FormulaError> make_bad_input_error(const std::string& message) {
  return std::unexpected(make_formula_error(FailureCode::bad_input, message));
}

template <class T>
[[gnu::always_inline]] inline T get_or_throw(std::expected<T, FormulaError>&& result) {
  if (!result) throw std::move(result.error());
  return std::move(*result);
}

std::expected<runtime::Value, FormulaError> parse_inputs(std::string_view json, runtime::Arena& arena,
                                                         const Limits& limits) {
  if (json.size() > limits.answer_bytes) {
    return std::unexpected(make_formula_error(
        FailureCode::size,
        fmt::format("the inputs have {} bytes, and limits.answer_bytes is {}", json.size(), limits.answer_bytes)));
  }
  const runtime::ParseResult parsed = parse_json_copy(json, arena, limits.answer_depth);
  if (!parsed) {
    return make_bad_input_error(
        fmt::format("the inputs are not valid JSON at byte {}: {}", parsed.error().offset, parsed.error().reason));
  }
  if (!parsed->value.is(Kind::object))
    return make_bad_input_error("the inputs must be a JSON object, not " + runtime::format_preview(parsed->value));
  return parsed->value;
}

/// Rejects an undeclared key that resembles an omitted input, whose default would otherwise replace the given value.
std::expected<runtime::Value, FormulaError> reject_misspelt_key(const Formula::Data& formula, runtime::Value values) {
  const std::vector<lang::FormulaInput>& inputs = formula.form.inputs;
  for (const Formula::Data::UsedInput& used : formula.used_inputs) {
    const lang::FormulaInput& input = inputs[used.input_index];
    if (!input.may_be_omitted() || !values.find(input.name).is(Kind::absent)) continue;
    lang::NameSuggester suggester(input.name);
    for (const runtime::Member& member : values.members()) {
      if (!std::ranges::contains(inputs, member.key.text(), &lang::FormulaInput::name))
        suggester.add_candidate(member.key.text());
    }
    if (suggester.nearest().empty()) continue;
    return make_bad_input_error(fmt::format("{} is not an input; did you mean {}?",
                                            lang::quote_code(suggester.nearest()), lang::quote_code(input.name)));
  }
  return values;
}

[[gnu::noinline]] std::expected<runtime::Value, FormulaError> bind_argument(const lang::FormulaInput& input,
                                                                            runtime::Value value,
                                                                            runtime::Arena& arena) {
  const auto argument = lang::bind_input(input, value, arena);
  if (argument) return *argument;
  return make_bad_input_error(fmt::format("the input {} {}", lang::quote_code(input.name), argument.error()));
}

[[gnu::cold]] FormulaError make_result_type_error(runtime::Value value, const lang::Type& type) {
  return make_formula_error(
      FailureCode::not_evaluable,
      fmt::format("the result is {}, not {}", runtime::format_preview(value), lang::describe_shape(type)));
}

[[gnu::cold]] std::unexpected<FormulaError> make_input_count_error(std::size_t input_count, std::size_t value_count) {
  return make_bad_input_error(
      fmt::format("the formula has {} inputs, but `inputs` has {} values", input_count, value_count));
}

/// The arguments of `Formula::run` for a list of values.
auto make_datum_loader(const Formula::Data& formula, std::span<const Datum> values) {
  return [&formula, values](runtime::Arena&) -> std::expected<const Datum*, FormulaError> {
    if (values.size() == formula.form.inputs.size()) return values.data();
    return make_input_count_error(formula.form.inputs.size(), values.size());
  };
}
constexpr auto get_datum = [] [[gnu::always_inline]] (const Datum* source, std::size_t index, runtime::Arena& arena) {
  return to_value(source[index], arena);
};

const lang::Type& infer_input_type(runtime::Value value) {
  // A JSON string in a date format may be meant as a date or as text, so both types are allowed.
  static const lang::Type date_or_text{
      .kind = TypeKind::union_type,
      .alternatives = {&lang::get_primitive_type(TypeKind::date), &lang::get_primitive_type(TypeKind::string)}};
  static const lang::Type datetime_or_text{
      .kind = TypeKind::union_type,
      .alternatives = {&lang::get_datetime_type(), &lang::get_primitive_type(TypeKind::string)}};
  if (value.is(Kind::string) && runtime::is_datetime(value.text())) return datetime_or_text;
  if (value.is(Kind::string))
    return runtime::parse_date(value.text()) ? date_or_text : lang::get_primitive_type(TypeKind::string);
  if (value.is(Kind::boolean)) return lang::get_primitive_type(TypeKind::boolean);
  return lang::get_primitive_type(value.is_number() ? TypeKind::number : TypeKind::any);
}

}  // namespace

void compile_formula_data(Formula::Data& data, std::string_view text, const lang::FormulaType& contract,
                          lang::LinkedFormula::Definitions definitions) {
  const std::vector<lang::FormulaInput>& inputs = data.form.inputs;
  const auto status = data.compiled.compile_text(text, inputs, definitions, contract, data.functions, data.limits);
  if (!status) throw make_formula_error(status.error().code, lang::format_formula_error(status.error()));
  data.result_type = contract.result_type;
  data.used_inputs.clear();
  for (std::uint32_t index = 0; index < inputs.size(); ++index) {
    if (data.compiled.uses_input(index)) data.used_inputs.push_back({index, get_fast_path_kinds(inputs[index])});
  }
}

Value Evaluation::value() const { return data_ ? std::bit_cast<Value>(data_->value.copy_as_scalars()) : Value(); }

void Evaluation::PoolDeleter::operator()(Data* data) const noexcept { runtime::Pool<Data>::release_object(data); }

Formula Formula::compile(std::string_view text, std::span<const Input> inputs, const FormulaOptions& options) {
  auto data = acquire_formula_data();
  runtime::ValueIndex names(inputs.size(), data->arena);
  runtime::Budget unlimited_budget;
  for (const Input& input : inputs) {
    const std::string_view name = data->arena.copy_text(input.name);
    if (names.add(runtime::Value::string(name), unlimited_budget) != runtime::ValueIndex::npos) {
      throw make_formula_error(FailureCode::bad_input, fmt::format("two inputs are named {}", lang::quote_code(name)));
    }
    data->form.inputs.push_back({name, &parse_type_name(input.type)});
  }
  compile_with_options(*data, text, options);
  return Formula(std::move(data));
}

Formula Formula::compile_for(std::string_view text, std::string_view json, const FormulaOptions& options) {
  auto data = acquire_formula_data();
  for (const runtime::Member& member : get_or_throw(parse_inputs(json, data->arena, options.limits)).members()) {
    data->form.inputs.push_back({member.key.text(), &infer_input_type(member.value)});
  }
  compile_with_options(*data, text, options);
  return Formula(std::move(data));
}

std::vector<std::string_view> Formula::input_names() const {
  return data_->form.inputs | std::views::transform(&lang::FormulaInput::name) | std::ranges::to<std::vector>();
}

std::vector<Formula::Input> Formula::inputs() const {
  std::vector<Input> declared;
  for (const lang::FormulaInput& input : data_->form.inputs)
    declared.push_back({std::string(input.name), std::string(lang::get_input_type_name(*input.type))});
  return declared;
}

std::string_view Formula::text() const { return data_->compiled.get_main_formula().get_text(); }
std::optional<std::vector<std::string>> Formula::calls() const { return data_->calls; }
std::string_view Formula::name() const { return data_->name; }
std::string_view Formula::path() const { return data_->path; }

/// `load_inputs(arena)` returns the source of the values, and `get_input(source, index, arena)` one of them.
template <class LoadInputs, class GetInput>
[[gnu::always_inline]] inline std::expected<Evaluation, FormulaError> Formula::run(LoadInputs load_inputs,
                                                                                   GetInput get_input) const {
  Evaluation evaluation;
  evaluation.data_.reset(runtime::Pool<Evaluation::Data>::acquire_object());
  Evaluation::Data& scratch = *evaluation.data_;
  const Data& formula = *data_;
  scratch.arena.reset();
  const std::size_t argument_count = formula.compiled.get_argument_count();
  if (scratch.arguments.size() < argument_count) scratch.arguments.resize(argument_count);
  auto source = load_inputs(scratch.arena);
  if (!source) return std::unexpected(std::move(source.error()));
  for (const auto [index, fast_path_kinds] : formula.used_inputs) {
    runtime::Value value = get_input(*source, index, scratch.arena);
    if (!value.is_any(fast_path_kinds)) [[unlikely]] {
      auto argument = bind_argument(formula.form.inputs[index], value, scratch.arena);
      if (!argument) return std::unexpected(std::move(argument.error()));
      value = *argument;
    }
    scratch.arguments[index] = value;
  }

  scratch.arena.set_limit(scratch.arena.get_used_bytes() +
                          std::min(formula.limits.formula_memory, runtime::Arena::unlimited / 2));
  runtime::Environment& environment = scratch.machine.environment;
  environment.arena = &scratch.arena;
  environment.limits = &formula.limits;
  environment.budget = runtime::Budget(formula.limits.formula_steps);
  environment.today = formula.today;
  try {
    const auto value = formula.compiled.run(scratch.machine, std::span(scratch.arguments).first(argument_count));
    if (!value) {
      return std::unexpected(make_formula_error(FailureCode::not_evaluable,
                                                formula.compiled.format_runtime_error(value.error(), scratch.machine)));
    }
    if (formula.result_type != nullptr && !lang::is_instance(*value, *formula.result_type))
      return std::unexpected(make_result_type_error(*value, *formula.result_type));
    if (value->kind() > Kind::decimal && scratch.formula != data_) scratch.formula = data_;
    scratch.value = value->is_null_or_absent() ? runtime::Value::null() : value->copy_as_scalars();
  } catch (const runtime::LimitExceeded& exceeded) {
    return std::unexpected(make_formula_error(runtime::to_failure_code(exceeded.kind()), exceeded.what()));
  }
  return evaluation;
}

std::expected<Evaluation, FormulaError> Formula::try_evaluate(std::span<const Datum> values) const {
  return run(make_datum_loader(*data_, values), get_datum);
}

std::expected<Evaluation, FormulaError> Formula::try_evaluate_json(std::string_view json) const {
  const auto load_inputs = [&](runtime::Arena& arena) {
    return parse_inputs(json, arena, data_->limits).and_then([&](runtime::Value values) {
      return reject_misspelt_key(*data_, values);
    });
  };
  return run(load_inputs, [&](runtime::Value values, std::size_t index, runtime::Arena&) {
    return lang::find_input_value(data_->form.inputs[index], values);
  });
}

Evaluation Formula::evaluate(std::span<const Datum> values) const {
  return get_or_throw(run(make_datum_loader(*data_, values), get_datum));
}
Evaluation Formula::evaluate_json(std::string_view json) const { return get_or_throw(try_evaluate_json(json)); }

}  // namespace gatelang
