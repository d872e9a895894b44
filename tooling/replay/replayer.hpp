#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <string>

#include "gatelang/guard.hpp"
#include "replay/log_entry.hpp"
#include "replay/pipeline.hpp"
#include "replay/pricing.hpp"
#include "replay/statistics.hpp"

namespace gatelang::tooling {

/// A guard, with the `--given` data prepared for it.
struct PreparedGuard {
  Guard guard;
  Given given;
  bool has_given = false;
};

/// Shared by all threads.
struct ReplayOptions {
  PreparedGuard current;
  /// The guard that `--against` compares with.
  std::optional<PreparedGuard> previous;
  LogFormat format;
  Pricing pricing;
  bool writes_results = false;
  bool writes_rejected_lines = false;
  /// The key or path in a line by whose value answers are grouped. Empty for no grouping.
  std::string group_field = {};
  bool counts_rows = false;
  bool measures_abort_savings = true;
};

/// Checks every line of `log` on up to `max_thread_count` threads. Calls `deliver` with the output of each batch, in
/// log order and on one thread at a time.
ReplayStatistics replay_log(const ReplayOptions& options, LogReader& log, std::size_t max_thread_count,
                            const std::function<void(const WorkItem&)>& deliver);

}  // namespace gatelang::tooling
