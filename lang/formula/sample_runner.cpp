#include "formula/sample_runner.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "formula/samples.hpp"
#include "ir/type_queries.hpp"
#include "json/value_formatting.hpp"
#include "values/error_bound.hpp"

namespace gatelang::lang {
namespace {

using runtime::format_preview;

/// Whether `result` equals `expected`, exactly or after rounding to the decimal places of `expected` (at least two).
bool matches_expected(Value result, Value expected, runtime::ArithmeticContext& arithmetic) {
  if (runtime::equal(result, expected, arithmetic.budget)) return true;
  if (!result.is_number() || !expected.is_any(runtime::make_kind_mask(Kind::integer, Kind::decimal))) return false;
  const Value rounded = runtime::round_number(result, -std::clamp(expected.exponent(), -100, -2),
                                              runtime::Rounding::half_away_from_zero, arithmetic);
  return rounded.is_number() && runtime::compare_numbers(rounded, expected) == 0;
}

}  // namespace

void SampleRunner::reset(const LinkedFormula& formula, std::span<const FormulaInput> inputs,
                         const FormulaType& contract, const Limits& limits) {
  formula_ = &formula;
  contract_ = &contract;
  inputs_ = inputs;
  arena_.reset(limits.formula_memory);
  machine_.environment = {.arena = &arena_, .limits = &limits, .budget = runtime::Budget(limits.formula_steps)};
  used_inputs_.clear();
  used_indexes_.clear();
  example_samples_.clear();
  has_defaults_ = false;
  for (std::size_t index = 0; index < inputs.size(); ++index) {
    if (!formula.uses_input(index)) continue;
    used_inputs_.push_back(inputs[index]);
    used_indexes_.push_back(index);
    has_defaults_ |= !inputs[index].default_value.is(Kind::absent);
  }
  sample_.assign(used_inputs_.size(), {});
  arguments_.assign(formula.get_argument_count(), {});
}

StageResult SampleRunner::check_formula(Value examples, std::optional<runtime::Days> today,
                                        std::vector<runtime::FormulaDiagnostic>& warnings) {
  host_today_ = today;
  // The examples run first, because they count as samples. Their failure is reported last, as the least specific.
  const StageResult examples_status = check_examples(examples);
  return check_generated_samples(warnings)
      .and_then([&] { return check_form_states(); })
      .and_then([&] { return check_declared_samples(); })
      .and_then([&] { return examples_status; });
}

std::string SampleRunner::describe_sample() const {
  std::string out;
  for (std::size_t index = 0; index < used_inputs_.size(); ++index) {
    out += fmt::format("{}{} = {}", index == 0 ? " when " : ", ", used_inputs_[index].name,
                       format_preview(sample_[index]));
  }
  return out;
}

Value SampleRunner::evaluate_sample() {
  machine_.environment.budget.charge(arguments_.size() / 16);
  for (std::size_t index = 0; index < used_indexes_.size(); ++index) arguments_[used_indexes_[index]] = sample_[index];
  last_result_ = formula_->run(machine_, arguments_);
  if (!last_result_ || last_result_->is_null_or_absent()) return {};
  const Type* result_type = contract_->result_type;
  return result_type == nullptr || is_instance(*last_result_, *result_type) ? *last_result_ : Value();
}

std::string SampleRunner::describe_failure() const {
  if (!last_result_) return formula_->format_runtime_error(last_result_.error(), machine_, describe_sample());
  const std::string expected = contract_->result_type != nullptr ? describe_shape(*contract_->result_type) : "a value";
  return fmt::format("the result is {}, not {}{}", format_preview(*last_result_), expected, describe_sample());
}

void SampleRunner::generate_sample(std::size_t sample_index) {
  machine_.environment.today = sample_today;
  make_sample(sample_index, used_inputs_, arena_, sample_);
}

void SampleRunner::apply_defaults() {
  for (std::size_t index = 0; index < used_inputs_.size(); ++index) {
    if (!used_inputs_[index].default_value.is(Kind::absent)) sample_[index] = used_inputs_[index].default_value;
  }
}

template <class ConstrainSample>
std::optional<std::string> SampleRunner::search_samples(ConstrainSample constrain_sample) {
  std::optional<std::string> first_failure;
  const auto try_sample = [&] {
    constrain_sample();
    if (!evaluate_sample().is(Kind::absent)) return true;
    if (!first_failure) first_failure = describe_failure();
    return false;
  };
  for (const std::vector<Value>& example_sample : example_samples_) {
    machine_.environment.today = host_today_;
    sample_ = example_sample;
    if (try_sample()) return std::nullopt;
  }
  const std::size_t sample_count = count_all_samples(used_inputs_);
  for (std::size_t sample_index = 0; sample_index < sample_count; ++sample_index) {
    generate_sample(sample_index);
    if (try_sample()) return std::nullopt;
    if (!has_defaults_) continue;
    apply_defaults();
    if (try_sample()) return std::nullopt;
  }
  return first_failure;
}

std::optional<std::string> SampleRunner::search_default_samples() {
  if (!search_samples([&] { apply_defaults(); })) return std::nullopt;
  // A model chooses a default date relative to the real date, which may be far from `sample_today`.
  return search_samples([&] {
    apply_defaults();
    machine_.environment.today = host_today_;
  });
}

StageResult SampleRunner::check_generated_samples(std::vector<runtime::FormulaDiagnostic>& warnings) {
  std::string first_failure;
  std::string rounding_failure;
  bool succeeded = !example_samples_.empty();
  const std::size_t count = count_all_samples(used_inputs_);
  for (std::size_t sample_index = 0; sample_index < count && (sample_index < base_sample_count || !succeeded);
       ++sample_index) {
    generate_sample(sample_index);
    if (!evaluate_sample().is(Kind::absent)) {
      succeeded = true;
    } else if (!last_result_ && machine_.get_failure_message().ends_with(runtime::inaccurate_argument_message)) {
      // A valid formula, such as compound interest, can be too large to round on the large samples: do not warn.
      if (rounding_failure.empty()) rounding_failure = describe_failure();
    } else if (first_failure.empty()) {
      first_failure = describe_failure();
    }
  }
  if (!succeeded && (!has_defaults_ || search_default_samples())) {
    return make_stage_failure(FailureCode::no_result, "the formula fails on every sample: " +
                                                          (first_failure.empty() ? rounding_failure : first_failure));
  }
  if (!first_failure.empty())
    warnings.push_back({FailureCode::fails_on_sample, "the formula can fail: " + first_failure});
  return {};
}

// A user reaches each of these states without typing a value, so each must have a result.
StageResult SampleRunner::check_form_states() {
  const auto make_failure = [](std::string_view state, const std::string& reason) {
    return make_stage_failure(FailureCode::sample_failed,
                              fmt::format("the formula fails on every sample {}: {}", state, reason));
  };
  if (has_defaults_) {
    if (const auto reason = search_default_samples()) return make_failure("with the default values", *reason);
  }
  for (std::size_t index = 0; index < used_inputs_.size(); ++index) {
    const FormulaInput& input = used_inputs_[index];
    if (!input.is_form_field) continue;
    for (const Value option : input.type->members) {
      if (const auto reason = search_samples([&] { sample_[index] = option; }))
        return make_failure(fmt::format("with the option {} of {}", format_preview(option), quote_code(input.name)),
                            *reason);
    }
    if (!input.optional || !input.default_value.is(Kind::absent)) continue;
    if (const auto reason = search_samples([&] { sample_[index] = {}; })) {
      return make_failure(fmt::format("without the optional input {}", quote_code(input.name)),
                          fmt::format("{}; give it a default, or write `{} ?? …`", *reason, input.name));
    }
  }
  return {};
}

StageResult SampleRunner::check_declared_samples() {
  if (!contract_->samples.is(Kind::list)) return {};
  for (const Value declared : contract_->samples.items()) {
    generate_sample(0);
    for (std::size_t index = 0; index < used_inputs_.size(); ++index) {
      const Value value = declared.find(used_inputs_[index].name);
      if (!value.is(Kind::absent)) sample_[index] = value;
    }
    if (evaluate_sample().is(Kind::absent))
      return make_stage_failure(FailureCode::sample_failed,
                                "the formula must work on this sample: " + describe_failure());
  }
  return {};
}

StageResult SampleRunner::check_examples(Value examples) {
  if (!examples.is(Kind::list)) return {};
  machine_.environment.today = host_today_;
  for (std::size_t index = 0; index < examples.size(); ++index) {
    if (const auto error = find_example_error(examples.items()[index]))
      return make_stage_failure(FailureCode::example_failed, fmt::format("example {}: {}", index + 1, *error));
  }
  return {};
}

std::optional<std::string> SampleRunner::find_example_error(Value example) {
  runtime::ArithmeticContext arithmetic{arena_, machine_.environment.budget};
  const Value values = example.find("inputs");
  if (!values.is(Kind::object)) return "its inputs are not an object";
  arithmetic.budget.charge(std::uint64_t{values.size()} * inputs_.size());
  for (const runtime::Member& member : values.members()) {
    if (member.value.is(Kind::absent)) continue;
    const auto input = std::ranges::find(inputs_, member.key.text(), &FormulaInput::name);
    if (input == inputs_.end()) return fmt::format("{} is not an input", format_preview(member.key));
    arithmetic.budget.charge(input->type->members.size());
    if (const auto argument = bind_input(*input, member.value, arena_); !argument)
      return fmt::format("{} {}", input->name, argument.error());
  }
  for (std::size_t index = 0; index < used_inputs_.size(); ++index) {
    const FormulaInput& input = used_inputs_[index];
    const auto argument = bind_input(input, find_input_value(input, values), arena_);
    if (!argument) return fmt::format("it has no value for {}", input.name);
    sample_[index] = *argument;
  }
  const Value result = evaluate_sample();
  if (result.is(Kind::absent)) return describe_failure();
  example_samples_.push_back(sample_);
  const Value expected = example.find("expected");
  if (matches_expected(result, expected, arithmetic)) return std::nullopt;
  return fmt::format("it expects {}, but the formula gives {}{}", format_preview(expected), format_preview(result),
                     describe_sample());
}

}  // namespace gatelang::lang
