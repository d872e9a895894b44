#pragma once

#include "vm/program.hpp"

namespace gatelang::lang {

/// Optimises the complete `program`, or if `fast_paths` is false, removes every fast path from it. Addresses, registers
/// and diagnostics do not change. Nothing may be emitted into it afterwards.
void finish_program(runtime::Program& program, bool fast_paths);

}  // namespace gatelang::lang
