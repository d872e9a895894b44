#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "reports/replay_summary.hpp"

namespace gatelang::tooling {

/// The limits that a replay must meet, as written in the options of the same names. An empty string is not checked.
struct Thresholds {
  static constexpr std::size_t no_limit = SIZE_MAX;

  /// Shares, such as `95%` or `0.95`.
  std::string min_ok;
  std::string min_accepted;
  std::string max_escalated;
  /// A share of the rows of `one per` lists.
  std::string max_filled;
  /// An amount per usable answer.
  std::string max_cost;
  std::size_t max_broken = no_limit;
  std::size_t max_changed = no_limit;
};

/// Returns one result for each threshold that is set. Throws Error for an invalid threshold.
std::vector<ThresholdResult> evaluate_thresholds(const Thresholds& thresholds, const ReplaySummary& summary);

}  // namespace gatelang::tooling
