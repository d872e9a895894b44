#pragma once

#include <expected>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "emit/expression_emitter.hpp"
#include "expressions/expression_checker.hpp"
#include "formula/input.hpp"
#include "gatelang/limits.hpp"
#include "vm/machine.hpp"

namespace gatelang::lang {

/// A formula compiled to bytecode by the same parser, checker and emitter as a rule. Recompiling reuses its memory.
/// Between compilations it is immutable and can be shared among threads.
class CompiledFormula {
 public:
  /// Returns the first error on failure. If `contract` is null, every standard function may be called.
  std::expected<void, CompileError> compile_text(std::string_view text, std::span<const FormulaInput> inputs,
                                                 const FormulaType* contract, const FunctionRegistry& functions,
                                                 const Limits& limits);

  /// Runs with the arena and the budget of `machine.environment`, and one argument for each input. Returns
  /// `std::nullopt` on an evaluation error, which `get_runtime_error` then describes. Throws LimitExceeded.
  std::optional<Value> run(runtime::Machine& machine, std::span<const Value> arguments) const {
    machine.environment.program = &program_;
    return machine.run(0, arguments);
  }
  CompileError get_runtime_error(const runtime::Machine& machine) const;

  bool uses_input(std::size_t input_index) const { return is_input_used_[input_index]; }
  /// Whether it reads no input and no date, and calls no host function.
  bool is_constant() const { return lang::is_constant(*root_); }
  const Type& get_result_type() const { return *root_->type; }
  std::string_view get_text() const { return source_->text(); }

 private:
  void emit(const Expr& root, std::span<const Variable* const> inputs);

  IrContext ir_;
  std::optional<Source> source_;
  const Expr* root_ = nullptr;
  runtime::Program program_;
  Assembler code_;
  Linker linker_{program_};
  ExpressionEmitter expressions_{code_, linker_};
  std::vector<const Variable*> scope_;
  std::vector<bool> is_input_used_;
};

/// Formats `error` as one line that can be sent to the model: the message, the position, `context` and the hint.
std::string format_formula_error(const CompileError& error, std::string_view context = {});

}  // namespace gatelang::lang
