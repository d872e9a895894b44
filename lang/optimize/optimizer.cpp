#include "optimize/optimizer.hpp"

#include <array>
#include <cstdint>
#include <span>
#include <utility>

#include "optimize/check_planner.hpp"

namespace gatelang::lang {
namespace {

using runtime::Instruction;
using runtime::Opcode;
using runtime::Program;

/// Returns the instructions of `procedure` without its recovery code, which runs too rarely to optimise.
std::span<Instruction> get_primary_code(Program& program, const runtime::Procedure& procedure) {
  return std::span(program.code).subspan(procedure.entry, procedure.cost);
}

void specialize_call(const Program& program, Instruction& call) {
  const runtime::Builtin& builtin = *program.builtins[call.operand].builtin;
  // A host function has a context.
  if (builtin.context != nullptr) return;
  if (builtin.name == "len") call.opcode = Opcode::call_len;
  if (builtin.name == "blank") call.opcode = Opcode::call_blank;
}

template <class Plan>
void attach_plan(Instruction& instr, Opcode opcode, std::vector<Plan>& plans, const Plan& plan) {
  if (plans.size() > UINT16_MAX) return;
  instr.opcode = opcode;
  instr.c = static_cast<runtime::Register>(plans.size());
  plans.push_back(plan);
}

void fuse_instructions(Instruction& first) {
  static constexpr auto starts_superinstruction = [] {
    std::array<bool, UINT8_MAX + 1> flags{};
    for (const runtime::OptimizedOpcodeInfo& info : runtime::optimized_opcode_infos)
      flags[std::to_underlying(info.components[0])] |= info.is_superinstruction();
    return flags;
  }();
  if (!starts_superinstruction[std::to_underlying(first.opcode)]) return;
  for (const runtime::OptimizedOpcodeInfo& info : runtime::optimized_opcode_infos) {
    if (info.components[0] != first.opcode || !info.is_superinstruction() || !has_following_components(first, info))
      continue;
    first.opcode = info.opcode;
    return;
  }
}

}  // namespace

void finish_program(Program& program, bool fast_paths) {
  if (!fast_paths) return program.disable_fast_paths();
  const auto visit_instructions = [&](auto visit) {
    for (const runtime::Procedure& procedure : program.procedures) {
      for (Instruction& instr : get_primary_code(program, procedure)) visit(instr);
    }
  };
  CheckPlanner planner(program);
  visit_instructions([&](Instruction& instr) {
    if (instr.opcode == Opcode::unpack)
      attach_plan(instr, Opcode::check_record, program.record_plans, planner.plan_record(instr));
    if (instr.opcode == Opcode::check_member) program.key_tables[instr.operand].build_matchers(program.arena);
    if (instr.opcode == Opcode::call_builtin) specialize_call(program, instr);
  });
  // A list's plan includes the plan of its records.
  visit_instructions([&](Instruction& instr) {
    if (instr.opcode != Opcode::loop_begin) return;
    if (const auto plan = planner.plan_list(instr)) attach_plan(instr, Opcode::check_list, program.list_plans, *plan);
  });
  visit_instructions(fuse_instructions);
}

}  // namespace gatelang::lang
