#pragma once

// The statistics of a replay. Each thread has its own; the merged totals do not depend on how the log was divided.

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "metrics/counter_set.hpp"
#include "replay/abort_savings.hpp"
#include "replay/log_entry.hpp"
#include "replay/row_counts.hpp"

namespace gatelang::tooling {

inline constexpr std::size_t gate_count = static_cast<std::size_t>(Gate::limit) + 1;
/// Indexed by `Outcome`.
using OutcomeCounts = decltype(runtime::ModelCounts::outcomes);
/// The `--group-by` label of the lines in which the field is absent, null or empty.
inline constexpr std::string_view no_group_label = "(none)";

/// A log line that the report cites as an example.
struct ExampleLine {
  LogLocation location;
  std::string message;
};

/// An event count, with the first `max_examples` occurrences.
struct Occurrences {
  static constexpr std::size_t max_examples = 10;

  /// `describe` is called only if the example is stored.
  template <class Describe>
  void add(const LogLocation& location, Describe describe) {
    if (++count <= max_examples) examples.push_back({location, describe()});
  }
  void merge(const Occurrences& other);

  std::uint64_t count = 0;
  std::vector<ExampleLine> examples;
};

/// The numbers of answers that a gate or a check only repaired, and that it rejected or escalated.
struct CheckCounts {
  void add(const CheckCounts& addend) {
    repaired += addend.repaired;
    failed += addend.failed;
  }

  std::uint64_t repaired = 0;
  std::uint64_t failed = 0;
};

template <class Text>
using CheckKey = std::tuple<Gate, Text>;
/// The report groups findings by field, action, gate and code.
template <class Text>
using FindingKey = std::tuple<Text, Action, Gate, Text>;

/// Compares keys as string views, so that a lookup copies no strings.
template <template <class> class Key>
struct TransparentLess {
  using is_transparent = void;
  bool operator()(const Key<std::string_view>& lhs, const Key<std::string_view>& rhs) const { return lhs < rhs; }
};

using FindingExamples = std::map<FindingKey<std::string>, ExampleLine, TransparentLess<FindingKey>>;

/// The old and the new outcome. The old one is empty if the old rules reject the given data.
using OutcomeTransition = std::pair<std::optional<Outcome>, Outcome>;

struct ReplayStatistics {
  /// Each thread must record in the log's order.
  void record(const LogLocation& location, const runtime::CheckResult& result, runtime::ModelLabelsView source,
              const Bill& bill);
  void merge(const ReplayStatistics& other);

  /// The same counters that a host exports.
  runtime::CounterSet counters;
  /// For `--group-by`: the same counts, with the group's label in place of the model.
  runtime::CounterSet group_counters;
  /// For `--max-filled`: the rows of the usable answers.
  RowCounts rows;
  AbortSavings abort_savings;
  std::array<CheckCounts, gate_count> gate_counts = {};
  std::map<CheckKey<std::string>, CheckCounts, TransparentLess<CheckKey>> check_counts;
  FindingExamples finding_examples;
  std::uint64_t unpriced_usable_count = 0;
  Occurrences broken_lines;
  std::map<OutcomeTransition, Occurrences> changes;

 private:
  void record_checks(const runtime::CheckResult& result);
};

}  // namespace gatelang::tooling
