#pragma once

#include <cstddef>
#include <expected>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "formula/formula.hpp"
#include "results/checked_formula.hpp"

namespace gatelang::lang {

/// A formula, compiled with the earlier formulas that it names directly or indirectly. Like a CompiledFormula, it is
/// immutable between compilations.
class LinkedFormula {
 public:
  using Definitions = std::span<const runtime::CheckedFormula* const>;
  /// Identifies the formula whose evaluation failed: an index into the dependencies, or their count for the main one.
  using FailedStep = std::size_t;

  /// It retains no pointer into `definitions`. A definition with no validator is compiled under `contract`.
  std::expected<void, CompileError> compile_text(std::string_view text, std::span<const FormulaInput> inputs,
                                                 Definitions definitions, const FormulaType& contract,
                                                 const FunctionRegistry& functions, const Limits& limits);

  /// `arguments` has `get_argument_count()` elements, and starts with those of the inputs; the others are overwritten.
  /// Throws LimitExceeded.
  [[gnu::always_inline]] std::expected<Value, FailedStep> run(runtime::Machine& machine,
                                                              std::span<Value> arguments) const {
    if (!dependencies_.empty()) {
      if (const auto status = run_dependencies(machine, arguments); !status) return std::unexpected(status.error());
    }
    if (const std::optional<Value> value = main_.run(machine, arguments)) return value->copy_as_scalars();
    return std::unexpected(dependencies_.size());
  }
  std::string format_runtime_error(FailedStep step, const runtime::Machine& machine,
                                   std::string_view context = {}) const;

  std::size_t get_argument_count() const { return argument_count_; }
  bool uses_input(std::size_t input_index) const { return is_argument_used_[input_index]; }
  const CompiledFormula& get_main_formula() const { return main_; }
  /// The total size of the text of the dependencies.
  std::size_t count_dependency_bytes() const;

 private:
  struct Dependency {
    std::string name;
    std::size_t argument_index = 0;
    std::size_t argument_count = 0;
    std::unique_ptr<CompiledFormula> formula;
  };

  std::expected<void, CompileError> link_definitions(std::span<const FormulaInput> scope, Definitions definitions,
                                                     const FormulaType& contract, const FunctionRegistry& functions,
                                                     const Limits& limits);
  std::expected<void, FailedStep> run_dependencies(runtime::Machine& machine, std::span<Value> arguments) const;
  void mark_used_arguments(const CompiledFormula& formula, std::size_t argument_count);

  CompiledFormula main_;
  /// In evaluation order.
  std::vector<Dependency> dependencies_;
  std::vector<bool> is_argument_used_;
  std::size_t argument_count_ = 0;
};

/// Stores in `formula` the type under which later formulas read the result of `compiled`.
void store_result_type(const CompiledFormula& compiled, runtime::CheckedFormula& formula);
const Type& get_stored_result_type(const runtime::CheckedFormula& formula);

}  // namespace gatelang::lang
