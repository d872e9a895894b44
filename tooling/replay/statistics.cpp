#include "replay/statistics.hpp"

#include <algorithm>

namespace gatelang::tooling {
namespace {

/// A recursive type has an unbounded number of field paths, so only the first findings get an example.
constexpr std::size_t max_finding_examples = 1000;

std::uint64_t get_ordinal(const ExampleLine& example) { return example.location.ordinal; }

/// Retains the examples that a single thread would have stored: those up to the line that fills the map.
void trim_finding_examples(FindingExamples& findings) {
  if (findings.size() < max_finding_examples) return;
  std::vector<std::uint64_t> ordinals;
  for (const auto& [key, example] : findings) ordinals.push_back(get_ordinal(example));
  std::ranges::sort(ordinals);
  std::erase_if(findings,
                [&](const auto& entry) { return get_ordinal(entry.second) > ordinals[max_finding_examples - 1]; });
}

}  // namespace

void Occurrences::merge(const Occurrences& other) {
  count += other.count;
  examples.insert(examples.end(), other.examples.begin(), other.examples.end());
  std::ranges::sort(examples, {}, get_ordinal);
  examples.resize(std::min(examples.size(), max_examples));
}

void ReplayStatistics::record(const LogLocation& location, const runtime::CheckResult& result,
                              runtime::ModelLabelsView source, const Bill& bill) {
  counters.record_result(result, source, bill);
  if (result.ok() && !bill.cost) ++unpriced_usable_count;
  if (result.ok() && result.findings.empty()) return;
  record_checks(result);
  if (finding_examples.size() >= max_finding_examples) return;
  for (const runtime::Finding& finding : result.findings) {
    const FindingKey<std::string_view> key{finding.field, finding.action, finding.gate, finding.code};
    if (!finding_examples.contains(key))
      finding_examples.emplace(key, ExampleLine{location, std::string(finding.message)});
  }
}

void ReplayStatistics::record_checks(const runtime::CheckResult& result) {
  std::vector<std::pair<CheckKey<std::string_view>, bool>> has_failed_by_check;
  const auto add_check = [&](CheckKey<std::string_view> check, bool has_failed) {
    const auto entry = std::ranges::find(has_failed_by_check, check, [](const auto& pair) { return pair.first; });
    if (entry == has_failed_by_check.end()) {
      has_failed_by_check.emplace_back(check, has_failed);
    } else {
      entry->second |= has_failed;
    }
  };
  if (!result.ok()) add_check({result.gate, result.code}, true);
  for (const runtime::Finding& finding : result.findings) {
    if (finding.action == Action::warned || finding.code == runtime::FailureCode::bad_fallback) continue;
    add_check({finding.gate, finding.code}, finding.action == Action::rejected || finding.action == Action::escalated);
  }
  std::array<std::optional<bool>, gate_count> has_failed_at_gate = {};
  for (const auto& [check, has_failed] : has_failed_by_check) {
    std::optional<bool>& gate_state = has_failed_at_gate[static_cast<std::size_t>(std::get<Gate>(check))];
    gate_state = has_failed || gate_state.value_or(false);
    auto entry = check_counts.find(check);
    if (entry == check_counts.end()) entry = check_counts.emplace(check, CheckCounts()).first;
    ++(has_failed ? entry->second.failed : entry->second.repaired);
  }
  for (std::size_t gate = 0; gate < gate_count; ++gate) {
    if (const std::optional<bool> has_failed = has_failed_at_gate[gate])
      ++(*has_failed ? gate_counts[gate].failed : gate_counts[gate].repaired);
  }
}

void ReplayStatistics::merge(const ReplayStatistics& other) {
  counters.merge(other.counters);
  group_counters.merge(other.group_counters);
  rows.add(other.rows);
  abort_savings.add(other.abort_savings);
  for (std::size_t gate = 0; gate < gate_count; ++gate) gate_counts[gate].add(other.gate_counts[gate]);
  for (const auto& [check, counts] : other.check_counts) check_counts[check].add(counts);
  for (const auto& [key, example] : other.finding_examples) {
    ExampleLine& first = finding_examples.try_emplace(key, example).first->second;
    if (get_ordinal(example) < get_ordinal(first)) first = example;
  }
  trim_finding_examples(finding_examples);
  unpriced_usable_count += other.unpriced_usable_count;
  broken_lines.merge(other.broken_lines);
  for (const auto& [transition, occurrences] : other.changes) changes[transition].merge(occurrences);
}

}  // namespace gatelang::tooling
