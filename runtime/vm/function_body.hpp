#pragma once

#include "vm/program.hpp"

namespace gatelang::runtime {

/// The diagnostic of every instruction in the procedure of an `fn`. All calls share that procedure, so an evaluation
/// error in it is recorded with the diagnostic of the call.
inline constexpr DiagnosticInfo function_body_diagnostic{.file = {}};

}  // namespace gatelang::runtime
