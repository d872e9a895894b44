// Validates a model's formula: compiles it against its inputs, and runs it on samples and examples.

#include "formula/sample_validator.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <expected>

#include "formula/form.hpp"
#include "formula/linked_formula.hpp"
#include "formula/sample_runner.hpp"
#include "json/value_formatting.hpp"
#include "memory/pool.hpp"

namespace gatelang::lang {
namespace {

using runtime::CheckedFormula;
using runtime::FormulaValidationResult;

/// The memory of one validation run, pooled for reuse.
struct ValidationScratch {
  Form form;
  LinkedFormula formula;
  SampleRunner runner;
};

bool has_same_inputs(const CheckedFormula& lhs, const CheckedFormula& rhs) {
  const FormulaType& lhs_type = get_formula_type(*lhs.validator);
  const FormulaType& rhs_type = get_formula_type(*rhs.validator);
  return lhs.inputs.is_identical(rhs.inputs) && lhs_type.input_record == rhs_type.input_record &&
         lhs_type.name_key.is_identical(rhs_type.name_key) && lhs_type.type_key.is_identical(rhs_type.type_key);
}

class ValidationRun {
 public:
  ValidationRun(const FormulaType& contract, const FunctionRegistry& functions,
                const runtime::FormulaValidationRequest& request)
      : contract_(contract), functions_(functions), request_(request), formula_(request.formula) {}

  FormulaValidationResult run() {
    StageResult status = declare_inputs()
                             .and_then([&] { return collect_definitions(); })
                             .and_then([&] { return compile_formula(); })
                             .and_then([&] { return run_samples(); })
                             .and_then([&] { return require_input(); });
    if (status) {
      store_result_type(scratch_->formula.get_main_formula(), formula_);
      store_unused_inputs();
    } else {
      result_.failure = std::move(status.error());
    }
    return std::move(result_);
  }

 private:
  StageResult declare_inputs() {
    if (auto status = scratch_->form.load_inputs(contract_, formula_.inputs, request_.budget); !status)
      return make_stage_failure(FailureCode::bad_input, std::move(status.error()));
    return {};
  }

  StageResult collect_definitions() {
    if (!request_.preceding_elements.is(Kind::list) || request_.checked_formulas == nullptr) return {};
    std::vector<const CheckedFormula*> definitions;
    for (const Value element : request_.preceding_elements.items()) {
      if (!element.is(Kind::object)) continue;
      request_.budget.charge(element.size());
      for (const runtime::Member& member : element.members()) {
        const CheckedFormula* earlier = find_checked_formula(*request_.checked_formulas, member.value);
        if (earlier == nullptr || !earlier->name.is(Kind::string) || !has_same_inputs(*earlier, formula_)) continue;
        if (formula_.name.is(Kind::string) && earlier->name.text() == formula_.name.text()) {
          return make_stage_failure(FailureCode::bad_input,
                                    fmt::format("two formulas are named {}", runtime::format_preview(formula_.name)));
        }
        definitions.push_back(earlier);
      }
    }
    formula_.definitions = request_.arena.copy_array<const CheckedFormula*>(definitions);
    return {};
  }

  void charge_compilation(std::size_t byte_count) {
    constexpr std::uint64_t steps_per_byte_compiled = 4;
    std::uint64_t name_count = formula_.definitions.size();
    for (const FormulaInput& input : scratch_->form.inputs) name_count += 1 + input.type->members.size();
    request_.budget.charge((byte_count + 1) * steps_per_byte_compiled + name_count * (1 + byte_count / 64));
  }

  bool names_failed_formula(const CompileError& error) const {
    if (error.code != FailureCode::unknown_name || request_.checked_formulas == nullptr) return false;
    request_.budget.charge(request_.checked_formulas->size());
    const std::string_view name = formula_.text.substr(error.span.begin, error.span.end - error.span.begin);
    return std::ranges::any_of(*request_.checked_formulas, [&](const auto& entry) {
      const CheckedFormula& earlier = *entry.second;
      return earlier.has_failed && earlier.name.is(Kind::string) && earlier.name.text() == name;
    });
  }

  StageResult compile_formula() {
    charge_compilation(std::min(formula_.text.size(), request_.limits.formula_bytes));
    const auto status = scratch_->formula.compile_text(formula_.text, scratch_->form.inputs, formula_.definitions,
                                                       contract_, functions_, request_.limits);
    if (const std::size_t byte_count = scratch_->formula.count_dependency_bytes(); byte_count > 0)
      charge_compilation(byte_count);
    if (status) return {};
    CompileError error = status.error();
    if (names_failed_formula(error)) error.hint = "the earlier formula of that name failed";
    result_.exceeds_limit = error.code == FailureCode::size || error.code == FailureCode::depth;
    return make_stage_failure(error.code, format_formula_error(error));
  }

  StageResult run_samples() {
    SampleRunner& runner = scratch_->runner;
    runner.reset(scratch_->formula, scratch_->form.inputs, contract_, request_.limits);
    StageResult status;
    try {
      status = runner.check_formula(request_.examples, request_.today, result_.warnings);
    } catch (const runtime::LimitExceeded& exceeded) {
      result_.exceeds_limit = true;
      status =
          make_stage_failure(runtime::to_failure_code(exceeded.kind()),
                             fmt::format("the formula is too costly: {}{}", exceeded.what(), runner.describe_sample()));
    }
    request_.budget.charge(request_.limits.formula_steps - runner.get_remaining_steps());
    return status;
  }

  StageResult require_input() const {
    if (!scratch_->formula.get_main_formula().is_constant()) return {};
    return make_stage_failure(FailureCode::no_input,
                              "the formula reads no input and no date, so its result is always the same");
  }

  // A user must fill in every input that the model declares. The fields of a fixed record need not all be used.
  void store_unused_inputs() {
    if (contract_.input_record != nullptr) return;
    std::vector<std::string_view> names;
    for (std::size_t index = 0; index < scratch_->form.inputs.size(); ++index) {
      if (!scratch_->formula.uses_input(index)) names.push_back(scratch_->form.inputs[index].name);
    }
    formula_.unused_inputs = request_.arena.copy_array<std::string_view>(names);
  }

  const FormulaType& contract_;
  const FunctionRegistry& functions_;
  const runtime::FormulaValidationRequest& request_;
  CheckedFormula& formula_;
  runtime::Pool<ValidationScratch>::Lease scratch_ = runtime::Pool<ValidationScratch>::acquire_lease();
  FormulaValidationResult result_;
};

class SampleValidator final : public runtime::FormulaValidator {
 public:
  SampleValidator(const FormulaType& formula_type, const FunctionRegistry& registry)
      : contract(formula_type), functions(registry) {}

  FormulaValidationResult validate_formula(const runtime::FormulaValidationRequest& request) const override {
    return ValidationRun(contract, functions, request).run();
  }

  const FormulaType& contract;
  const FunctionRegistry& functions;
};

}  // namespace

std::shared_ptr<const runtime::FormulaValidator> make_formula_validator(const FormulaType& contract,
                                                                        const FunctionRegistry& functions) {
  return std::make_shared<const SampleValidator>(contract, functions);
}

const FormulaType& get_formula_type(const runtime::FormulaValidator& validator) {
  return static_cast<const SampleValidator&>(validator).contract;
}

const FunctionRegistry& get_function_registry(const runtime::FormulaValidator& validator) {
  return static_cast<const SampleValidator&>(validator).functions;
}

}  // namespace gatelang::lang
