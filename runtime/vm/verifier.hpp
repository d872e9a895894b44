#pragma once

#include <expected>
#include <string>

#include "vm/program.hpp"

namespace gatelang::runtime {

/// Checks the structural invariants that the machine assumes: registers are within the frame, jump targets and handlers
/// are within the procedure, table indexes exist, flags belong to the opcode, and no procedure runs past its end. It
/// does not check the kinds of values in registers. Returns a description of the first violation.
///
/// Bytecode is never loaded from outside, so only tests and fuzz targets call this, to find errors in the emitter.
std::expected<void, std::string> verify_program(const Program& program);

}  // namespace gatelang::runtime
