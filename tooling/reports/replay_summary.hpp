#pragma once

// The statistics of a replay, summed and sorted for the reports.

#include <cstdint>
#include <numeric>
#include <optional>
#include <string>
#include <vector>

#include "replay/statistics.hpp"

namespace gatelang::tooling {

/// The statistics of one model or group, or of all answers.
struct ModelStatistics {
  std::uint64_t count_outcome(Outcome outcome) const { return outcomes[static_cast<std::size_t>(outcome)]; }
  std::uint64_t count_usable() const { return count_outcome(Outcome::accepted) + count_outcome(Outcome::repaired); }
  std::uint64_t count_answers() const { return std::reduce(outcomes.begin(), outcomes.end()); }
  /// Returns the total known cost, including that of unusable answers, divided by the number of usable answers.
  std::optional<Money> compute_cost_per_usable() const;

  runtime::ModelLabels source;
  OutcomeCounts outcomes = {};
  Usage usage;
  std::uint64_t priced_count = 0;
  Money spent;
};

/// A gate, or one check in it: a rule, a junk pattern or a failure code.
struct CheckStatistics {
  std::uint64_t count_passed() const { return reached - repaired - failed; }

  Gate gate = Gate::none;
  /// Empty for a whole gate.
  std::string code;
  std::uint64_t reached = 0;
  std::uint64_t repaired = 0;
  std::uint64_t failed = 0;
};

struct FindingStatistics {
  std::string field;
  runtime::FindingKey kind;
  runtime::FindingCounts counts;
  std::optional<ExampleLine> example;
};

/// Whether the log meets one threshold.
struct ThresholdResult {
  std::string option;
  bool is_met = false;
  std::string message;
};

struct ReplaySummary {
  ReplaySummary(const ReplayStatistics& replay_statistics, const Guard& checked_guard, bool is_comparison);

  std::uint64_t count_changed() const;

  const ReplayStatistics& statistics;
  std::string guard;
  std::uint32_t version;
  bool has_comparison;
  /// The argument of `--group-by`, or empty.
  std::string group_field;
  ModelStatistics overall;
  /// Each list except `gates` is sorted by descending frequency.
  std::vector<ModelStatistics> models;
  /// `source.model` is the label of the group.
  std::vector<ModelStatistics> groups;
  std::vector<CheckStatistics> gates;
  std::vector<CheckStatistics> checks;
  std::vector<FindingStatistics> findings;
  std::vector<FindingStatistics> coercions;
  std::vector<ThresholdResult> thresholds;
};

/// Returns, for example, `97.5%`. A share that would round to 0% or 100% is `<0.1%` or `>99.9%`.
std::string format_percent(std::uint64_t part, std::uint64_t total);

}  // namespace gatelang::tooling
