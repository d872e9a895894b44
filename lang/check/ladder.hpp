#pragma once

#include "gatelang/plan.hpp"
#include "source/diagnostics.hpp"
#include "syntax/tree.hpp"

namespace gatelang::lang {

/// Returns the plan that a `ladder` block declares. The plan is valid unless an error was added to `diagnostics`.
Plan check_ladder(const Node& ladder, const Source& source, DiagnosticSink& diagnostics);

}  // namespace gatelang::lang
