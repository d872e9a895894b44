#pragma once

#include <cstdint>
#include <expected>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "formula/linked_formula.hpp"
#include "vm/formula_validator.hpp"

namespace gatelang::lang {

/// The result of one stage of validation.
using StageResult = std::expected<void, runtime::FormulaDiagnostic>;

inline StageResult make_stage_failure(runtime::FindingCode code, std::string message) {
  return std::unexpected(runtime::FormulaDiagnostic{code, std::move(message)});
}

/// Runs a compiled formula on generated samples, declared samples and the model's examples, under one budget.
class SampleRunner {
 public:
  /// The arguments must outlive the calls that follow.
  void reset(const LinkedFormula& formula, std::span<const FormulaInput> inputs, const FormulaType& contract,
             const Limits& limits);
  /// The examples run with the date `today`, or with the system's date if it is empty. Throws LimitExceeded.
  StageResult check_formula(Value examples, std::optional<runtime::Days> today,
                            std::vector<runtime::FormulaDiagnostic>& warnings);

  /// Returns text such as ` when a = 2, b = 3` for the current sample.
  std::string describe_sample() const;
  std::uint64_t get_remaining_steps() const { return machine_.environment.budget.get_remaining_steps(); }

 private:
  /// Returns an absent value if the formula fails or its result has the wrong type; see `describe_failure`.
  Value evaluate_sample();
  std::string describe_failure() const;
  void generate_sample(std::size_t sample_index);
  void apply_defaults();
  /// Searches for a sample on which the formula succeeds after `constrain_sample()`. Returns the first failure if there
  /// is none.
  template <class ConstrainSample>
  std::optional<std::string> search_samples(ConstrainSample constrain_sample);
  std::optional<std::string> search_default_samples();

  StageResult check_generated_samples(std::vector<runtime::FormulaDiagnostic>& warnings);
  StageResult check_form_states();
  StageResult check_declared_samples();
  StageResult check_examples(Value examples);
  std::optional<std::string> find_example_error(Value example);

  const LinkedFormula* formula_ = nullptr;
  const FormulaType* contract_ = nullptr;
  std::span<const FormulaInput> inputs_;
  std::optional<runtime::Days> host_today_;
  runtime::Machine machine_;
  runtime::Arena arena_;
  /// The inputs that the formula reads, and their indexes in `inputs_`.
  std::vector<FormulaInput> used_inputs_;
  std::vector<std::size_t> used_indexes_;
  bool has_defaults_ = false;
  /// Parallel to `used_inputs_`.
  std::vector<Value> sample_;
  /// The samples of the examples that succeeded.
  std::vector<std::vector<Value>> example_samples_;
  std::vector<Value> arguments_;
  std::expected<Value, LinkedFormula::FailedStep> last_result_;
};

}  // namespace gatelang::lang
