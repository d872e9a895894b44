#pragma once

// Builds programs from hand-written instructions, without the compiler.

#include <cstdint>
#include <vector>

#include "vm/program.hpp"

namespace vm_test {

using namespace gatelang::runtime;

/// Returns `instr` with its jump target `distance` instructions away.
inline Instruction with_target(Instruction instr, std::int32_t distance) {
  instr.operand = static_cast<std::uint32_t>(distance);
  return instr;
}

inline Instruction with_handler(Instruction instr, std::int32_t distance) {
  instr.handler_offset = distance;
  return instr;
}

/// Appends `body`, followed by `return_value r0` and `unwind`, which is the handler of instructions that have none.
/// Every instruction gets `diagnostic`. Returns the index of the procedure.
inline std::uint32_t add_procedure(Program& program, std::uint32_t register_count, std::vector<Instruction> body,
                                   const DiagnosticInfo* diagnostic = nullptr) {
  body.insert(body.end(), {Instruction(Opcode::return_value), Instruction(Opcode::unwind)});
  program.procedures.push_back({"test", static_cast<std::uint32_t>(program.code.size()),
                                static_cast<std::uint32_t>(body.size()), register_count,
                                static_cast<std::uint32_t>(body.size())});
  for (Instruction& instr : body) {
    if (instr.handler_offset == 0) instr.handler_offset = static_cast<std::int32_t>(&body.back() - &instr);
    program.code.push_back(instr);
    program.source_map.push_back({diagnostic});
  }
  return static_cast<std::uint32_t>(program.procedures.size() - 1);
}

}  // namespace vm_test
