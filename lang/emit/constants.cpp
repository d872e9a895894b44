#include "emit/constants.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "emit/emitter.hpp"
#include "vm/machine.hpp"

namespace gatelang::lang {

struct ConstantEvaluator::State {
  runtime::Program program;
  Emitter emitter{program};
  runtime::Machine machine;
  runtime::CheckResult result;
  /// The constants of a file are all retained, so they share one memory limit.
  std::size_t memory_used = 0;
  bool too_large = false;
};

ConstantEvaluator::ConstantEvaluator(IrContext& context, const Limits& limits) : context_(context), limits_(limits) {}
ConstantEvaluator::~ConstantEvaluator() = default;

ConstantEvaluator::EvaluationResult ConstantEvaluator::evaluate(const Expr& constant) {
  EvaluationResult result = constant.has_constant_value() ? EvaluationResult{constant.constant_value, {}}
                                                          : compile_and_run(constant, nullptr);
  const std::size_t max_bytes = std::max(limits_.memory, limits_.rule_file_bytes);
  if (measure_expanded_size(result.value) <= max_bytes) return result;
  return {{}, fmt::format("this constant expands to more than the memory limit of {} bytes", max_bytes)};
}

std::uint64_t ConstantEvaluator::measure_expanded_size(Value value) {
  if (value.is_any(runtime::make_kind_mask(Kind::string, Kind::big))) return std::uint64_t{value.size()} + 1;
  if (!value.is_any(runtime::make_kind_mask(Kind::list, Kind::object))) return 2;
  const bool is_list = value.is(Kind::list);
  const void* children = is_list ? static_cast<const void*>(value.items().data()) : value.members().data();
  std::uint64_t& size = expanded_sizes_[{children, value.size()}];
  if (size != 0) return size;
  size = 1;
  for (std::size_t index = 0; index < value.size(); ++index) {
    if (!is_list) size += measure_expanded_size(value.members()[index].key);
    size += measure_expanded_size(is_list ? value.items()[index] : value.members()[index].value);
    size = std::min(size, UINT64_MAX / 4);
  }
  return size;
}

ConstantEvaluator::EvaluationResult ConstantEvaluator::evaluate_as_type(const Expr& constant, const Type& type) {
  const bool is_simple = type.kind <= TypeKind::set && type.conditions.empty() && type.constraints.empty() &&
                         std::ranges::count(type.patterns, nullptr) == 0;
  return may_run_checks || is_simple ? compile_and_run(constant, &type) : EvaluationResult();
}

ConstantEvaluator::EvaluationResult ConstantEvaluator::compile_and_run(const Expr& constant, const Type* type) {
  if (state_ == nullptr) state_ = std::make_unique<State>();
  State& state = *state_;
  if (state.too_large) return {};
  runtime::Arena& arena = context_.arena;
  const std::size_t used_before = arena.get_used_bytes();
  EvaluationResult result;
  try {
    CheckMode mode = CheckMode::for_fallback(false);
    mode.repairs = CheckMode::Repairs::only_missing;
    const std::uint32_t procedure = state.emitter.emit_value_procedure(constant, type, mode);
    if (procedure == Instruction::no_index) return {};
    const Dependencies dependencies = state.emitter.collect_dependencies(procedure);
    if (dependencies.is_impure || !dependencies.givens.empty() || !dependencies.tables.empty()) return {};

    state.result.findings.clear();
    state.machine.environment = {&state.program, &arena, &limits_, runtime::Budget(limits_.steps), {}, &state.result};
    arena.set_limit(used_before + std::min(limits_.memory - std::min(limits_.memory, state.memory_used),
                                           runtime::Arena::unlimited / 2));
    if (const std::optional<Value> value = state.machine.run(procedure, {})) {
      result.value = value->is(Kind::absent) ? Value::null() : *value;
    } else {
      const runtime::Finding failure = state.machine.get_failure();
      result.failure =
          failure.path == "$" ? std::string(failure.message) : fmt::format("{}: {}", failure.path, failure.message);
    }
  } catch (const runtime::LimitExceeded& exceeded) {
    result.failure = exceeded.what();
  } catch (const runtime::SandboxLimitExceeded&) {
    result.failure = fmt::format("a formula in it exceeds a limit: {}", state.machine.get_failure_message());
  } catch (const ProgramTooLargeError& error) {
    state.too_large = true;
    result.failure = error.what();
  }
  arena.set_limit(runtime::Arena::unlimited);
  state.memory_used += arena.get_used_bytes() - used_before;
  return result;
}

}  // namespace gatelang::lang
