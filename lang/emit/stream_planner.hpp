#pragma once

#include "ir/compilation_unit.hpp"
#include "streaming/stream_plan.hpp"

namespace gatelang::lang {

/// Returns the table of shapes of `guard`, which lives as long as `unit`. The first call builds it, so rules that are
/// never streamed pay nothing. If `guard` is null, the plan shows nothing early. Thread-safe.
const runtime::StreamPlan& get_stream_plan(const CompilationUnit& unit, const GuardDeclaration* guard, bool fast_paths);

}  // namespace gatelang::lang
