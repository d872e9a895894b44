#pragma once

#include <optional>
#include <span>
#include <vector>

#include "vm/check_plan.hpp"
#include "vm/program.hpp"

namespace gatelang::lang {

/// Derives plans from the bytecode that they replace, so a type's checks are defined only by the emitter.
class CheckPlanner {
 public:
  explicit CheckPlanner(runtime::Program& program) : program_(program) {}

  runtime::RecordPlan plan_record(const runtime::Instruction& unpack);
  /// Returns `std::nullopt` unless the loop only checks scalars, or records whose plans cover their procedures.
  std::optional<runtime::ListPlan> plan_list(const runtime::Instruction& loop_begin);

 private:
  /// Plans the checks of the register `next->a` and advances `next` past them, or returns `std::nullopt`.
  std::optional<runtime::ScalarPlan> plan_scalar(const runtime::Instruction*& next);
  /// The functions below add the checks at `next` to `plan`, and return the first instruction that they do not cover.
  const runtime::Instruction* plan_text(runtime::ScalarPlan& plan, const runtime::Instruction* next);
  const runtime::Instruction* plan_number(runtime::ScalarPlan& plan, const runtime::Instruction* next);
  const runtime::Instruction* plan_lookup(runtime::ScalarPlan& plan, const runtime::Instruction* next);
  /// True if `instr` has `opcode`, and checks the same register as `plan`.
  bool is_check(const runtime::Instruction* instr, runtime::Opcode opcode, const runtime::ScalarPlan& plan) const;
  /// Narrows `plan.range` to the integers in the range of `check`.
  void intersect_range(runtime::ScalarPlan& plan, const runtime::Instruction& check);
  /// Returns the `check_record` whose plan covers the whole of `procedure`, or null.
  const runtime::Instruction* find_complete_plan(const runtime::Procedure& procedure) const;

  runtime::Program& program_;
  /// Scratch space for `plan_record`.
  std::vector<runtime::ScalarPlan> tests_;
  /// The first instruction after the checks of an optional or nullable value, or null.
  const runtime::Instruction* join_ = nullptr;
};

}  // namespace gatelang::lang
