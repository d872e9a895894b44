#include "streaming/stream_context.hpp"

#include "memory/budget_size.hpp"
#include "memory/pool.hpp"

namespace gatelang::runtime {

void StreamContext::reset_answer() {
  answer_bytes = 0;
  answer_failure.reset();
  rescan_budget_ = {};
  used_steps_ = 0;
}

Budget StreamContext::make_budget() const {
  const Limits& limits = *settings.limits;
  return Budget(compute_budget(limits.steps, limits.steps_per_byte, answer_bytes + settings.given_bytes));
}

ProcedureResult StreamContext::run_procedure(std::uint32_t procedure, Value argument, Arena& result_arena) {
  using enum ProcedureResult::Status;
  // A value is checked alone and then with each enclosing value that has rules, so a stream may do the work of a few
  // checks. After that it shows nothing more until it is finished.
  constexpr std::uint64_t max_check_count = 4;
  const Limits& limits = *settings.limits;
  const Budget budget = make_budget();
  const std::size_t memory_limit =
      compute_memory_budget(limits.memory, limits.memory_per_byte, answer_bytes + settings.given_bytes);
  if (used_steps_ / max_check_count >= budget.get_remaining_steps() ||
      arena.get_used_bytes() / max_check_count >= memory_limit)
    return {undecided};

  const auto machine = Pool<Machine>::acquire_lease();
  Environment& environment = machine->environment;
  environment = {.program = &settings.plan->program,
                 .arena = &result_arena,
                 .limits = &limits,
                 .budget = budget,
                 .prepared = settings.givens,
                 .result = &discarded_result_,
                 .today = settings.today};
  discarded_result_.findings.clear();
  discarded_result_.findings_omitted = 0;
  discarded_result_.formulas.clear();
  result_arena.set_limit(compute_memory_budget(memory_limit, 1, result_arena.get_used_bytes()));
  std::optional<Value> output;
  std::optional<LimitExceeded> exceeded;
  try {
    output = machine->run(procedure, {&argument, 1});
  } catch (const LimitExceeded& error) {
    exceeded = error;
  } catch (const SandboxLimitExceeded&) {
    // The machine has recorded the limit as its failure.
  }
  result_arena.set_limit(Arena::unlimited);
  used_steps_ += budget.get_remaining_steps() - environment.budget.get_remaining_steps();
  if (output) return {passed, *output};
  if (!exceeded) {
    last_failure = machine->get_failure();
    return {failed};
  }
  if ((exceeded->kind() == LimitKind::steps && limits.steps_per_byte > 0) ||
      (exceeded->kind() == LimitKind::memory && limits.memory_per_byte > 0))
    return {undecided};
  last_failure = {.gate = Gate::limit,
                  .code = to_failure_code(exceeded->kind()),
                  .message = result_arena.copy_text(exceeded->what())};
  return {failed};
}

Finding copy_finding(Finding failure, Arena& arena) {
  for (std::string_view* text : {&failure.path, &failure.field, &failure.message, &failure.feedback})
    *text = arena.copy_text(*text);
  failure.code = arena.copy_text(failure.code);
  failure.was = copy_deeply(failure.was, arena);
  return failure;
}

}  // namespace gatelang::runtime
