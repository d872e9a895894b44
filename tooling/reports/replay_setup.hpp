#pragma once

// The steps before and after a replay that the command and the bindings share.

#include <string>
#include <vector>

#include "replay/replayer.hpp"
#include "reports/thresholds.hpp"

namespace gatelang::tooling {

/// Adds to `options` the row counting that `thresholds` needs, the ladder's prices and `prices`. Throws Error for an
/// invalid threshold or price, so that it is reported before the log is read.
void configure_replay(ReplayOptions& options, const Thresholds& thresholds, const std::vector<std::string>& prices);
/// The summary refers to `statistics`.
ReplaySummary summarize_replay(const ReplayStatistics& statistics, const ReplayOptions& options,
                               const Thresholds& thresholds);

}  // namespace gatelang::tooling
