#pragma once

#include <string_view>
#include <vector>

#include "gatelang/diagnostic.hpp"
#include "gatelang/rules.hpp"

namespace gatelang::tooling {

/// A rule, a fallback or a junk pattern: a construct that acts only on an invalid answer.
struct CoveragePoint {
  enum class HitState {
    never,
    /// It fired only within values that an outer `else` then replaced, so no test observed its effect.
    discarded,
    fired,
  };

  /// `rule`, `fallback` or `pattern`.
  std::string_view kind;
  /// The source location. The message is the display name, such as `rule total_adds_up` or `else clamp`.
  Diagnostic diagnostic;
  HitState hit_state = HitState::never;
};

/// Measures how the main file's tests cover its guards and patterns, and the imported guards that they test.
/// The tests run on separate, instrumented programs, so ordinary checks have no overhead.
std::vector<CoveragePoint> measure_coverage(const Rules& rules);

}  // namespace gatelang::tooling
