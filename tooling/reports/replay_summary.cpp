#include "reports/replay_summary.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace gatelang::tooling {
namespace {

ModelStatistics make_model_statistics(const runtime::ModelLabels& source, const runtime::ModelCounts& counts) {
  return {source, counts.outcomes, counts.usage, counts.priced_count, counts.spent};
}

/// A replay counts one version of one guard.
const runtime::GuardCounts& get_only_guard_counts(const runtime::CounterSet& counters) {
  static const runtime::GuardCounts no_counts;
  return counters.guards().empty() ? no_counts : counters.guards().begin()->second.begin()->second;
}

std::vector<ModelStatistics> summarize_models(const runtime::GuardCounts& guard_counts) {
  std::vector<ModelStatistics> models;
  for (const auto& [source, counts] : guard_counts.models) models.push_back(make_model_statistics(source, counts));
  std::ranges::stable_sort(models, std::greater(), &ModelStatistics::count_answers);
  return models;
}

std::vector<CheckStatistics> summarize_gates(const ReplayStatistics& replay_statistics, std::uint64_t answer_count) {
  std::vector<CheckStatistics> gates;
  std::uint64_t remaining_count = answer_count;
  for (std::size_t index = 1; index < gate_count; ++index) {
    const auto gate = static_cast<Gate>(index);
    const auto [repaired, failed] = replay_statistics.gate_counts[index];
    gates.push_back({gate, "", gate == Gate::limit ? answer_count : remaining_count, repaired, failed});
    // The gates after `parse` are interleaved field by field, so the same answers reach all of them.
    if (gate <= Gate::parse) remaining_count -= failed;
  }
  return gates;
}

std::vector<CheckStatistics> summarize_checks(const ReplayStatistics& replay_statistics,
                                              const std::vector<CheckStatistics>& gates) {
  std::vector<CheckStatistics> checks;
  for (const auto& [key, statistics] : replay_statistics.check_counts) {
    const auto& [gate, code] = key;
    const auto gate_statistics = std::ranges::find(gates, gate, &CheckStatistics::gate);
    if (gate_statistics != gates.end())
      checks.push_back({gate, code, gate_statistics->reached, statistics.repaired, statistics.failed});
  }
  std::ranges::stable_sort(checks, std::greater(),
                           [](const CheckStatistics& check) { return check.failed + check.repaired; });
  return checks;
}

std::vector<FindingStatistics> summarize_findings(const runtime::ModelCounts& counts,
                                                  const ReplayStatistics& replay_statistics) {
  std::vector<FindingStatistics> findings;
  for (const auto& [field, kinds] : counts.fields) {
    for (const auto& [kind, finding_counts] : kinds) {
      FindingStatistics& statistics = findings.emplace_back(FindingStatistics{field, kind, finding_counts, {}});
      const auto first = replay_statistics.finding_examples.find(
          FindingKey<std::string_view>{field, kind.action, kind.gate, kind.code});
      if (first != replay_statistics.finding_examples.end()) statistics.example = first->second;
    }
  }
  std::ranges::stable_sort(findings, std::greater(),
                           [](const FindingStatistics& statistics) { return statistics.counts.answer_count; });
  return findings;
}

}  // namespace

std::optional<Money> ModelStatistics::compute_cost_per_usable() const {
  if (priced_count == 0 || count_usable() == 0) return std::nullopt;
  return spent.divided_by(count_usable());
}

ReplaySummary::ReplaySummary(const ReplayStatistics& replay_statistics, const Guard& checked_guard, bool is_comparison)
    : statistics(replay_statistics),
      guard(checked_guard.name()),
      version(checked_guard.version()),
      has_comparison(is_comparison) {
  runtime::ModelCounts sum;
  const runtime::GuardCounts& guard_counts = get_only_guard_counts(statistics.counters);
  for (const auto& [source, counts] : guard_counts.models) runtime::add_counts(sum, counts);
  models = summarize_models(guard_counts);
  groups = summarize_models(get_only_guard_counts(statistics.group_counters));
  overall = make_model_statistics({}, sum);
  gates = summarize_gates(statistics, overall.count_answers());
  checks = summarize_checks(statistics, gates);
  findings = summarize_findings(sum, statistics);
  const auto is_coercion = [](const FindingStatistics& finding) { return finding.kind.action == Action::coerced; };
  std::ranges::copy_if(findings, std::back_inserter(coercions), is_coercion);
}

std::uint64_t ReplaySummary::count_changed() const {
  std::uint64_t count = 0;
  for (const auto& [transition, occurrences] : statistics.changes) count += occurrences.count;
  return count;
}

std::string format_percent(std::uint64_t part, std::uint64_t total) {
  if (total == 0) return "-";
  const std::uint64_t tenths = (part * 1000 + total / 2) / total;
  if (tenths == 0 && part > 0) return "<0.1%";
  if (tenths == 1000 && part < total) return ">99.9%";
  return fmt::format("{}.{}%", tenths / 10, tenths % 10);
}

}  // namespace gatelang::tooling
