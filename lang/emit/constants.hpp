#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <utility>

#include "gatelang/limits.hpp"
#include "ir/context.hpp"

namespace gatelang::lang {

/// Evaluates constants and fallbacks at compile time, by running them as bytecode.
class ConstantEvaluator {
 public:
  /// `value` is absent after a failure, or if it cannot be computed at compile time.
  struct EvaluationResult {
    Value value;
    std::string failure;
  };

  ConstantEvaluator(IrContext& context, const Limits& limits);
  ~ConstantEvaluator();

  /// False while the IR may contain errors. Until then, only checks of simple scalar types are run.
  bool may_run_checks = false;

  EvaluationResult evaluate(const Expr& constant);
  /// Evaluates `constant` and checks it against `type`. An `else` may supply a missing field, but not repair an invalid
  /// one.
  EvaluationResult evaluate_as_type(const Expr& constant, const Type& type);

 private:
  struct State;
  EvaluationResult compile_and_run(const Expr& constant, const Type* type);
  /// A lower bound on the bytes of `value` as JSON, in which a shared list or record is written at each use.
  std::uint64_t measure_expanded_size(Value value);

  IrContext& context_;
  const Limits& limits_;
  std::unique_ptr<State> state_;
  /// A cache, keyed by the address and the count of a container's children.
  std::map<std::pair<const void*, std::uint32_t>, std::uint64_t> expanded_sizes_;
};

}  // namespace gatelang::lang
