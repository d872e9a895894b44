#include "metrics/counter_set.hpp"

#include <algorithm>
#include <tuple>
#include <vector>

#include "text/utf8.hpp"

namespace gatelang::runtime {
namespace {

std::string make_label(std::string_view text) {
  std::string label = escape_for_display(text, CounterSet::max_label_bytes + 1);
  return label.size() > CounterSet::max_label_bytes ? std::string(other_label) : label;
}

/// Returns the counts for `label`, inserting it if it is new. If there are then more than `max_count` labels, the last
/// in `LabelOrder` is merged into `other`.
template <class Map>
auto& insert_label(Map& map, const typename Map::key_type& label, const typename Map::key_type& other,
                   std::size_t max_count) {
  const auto entry = map.try_emplace(label).first;
  if (map.size() - map.count(other) <= max_count) return entry->second;
  const auto other_entry = map.try_emplace(other).first;
  const auto last = std::prev(other_entry);
  auto& counts = last == entry ? other_entry->second : entry->second;
  add_counts(other_entry->second, last->second);
  map.erase(last);
  return counts;
}

void count_findings(ModelCounts& counts, const std::vector<Finding>& findings) {
  const auto key = [](const Finding* finding) {
    return std::tuple(finding->field, finding->action, finding->gate, finding->code.name());
  };
  std::vector<const Finding*> sorted;
  sorted.reserve(findings.size());
  for (const Finding& finding : findings) sorted.push_back(&finding);
  std::ranges::sort(sorted, {}, key);
  for (auto run = sorted.begin(); run != sorted.end();) {
    const Finding& first = **run;
    const auto end = std::ranges::upper_bound(run, sorted.end(), key(&first), {}, key);
    FieldCounts& field = get_or_add_counts(counts, first.field);
    add_counts(field[{first.action, first.gate, std::string(first.code)}], {static_cast<std::uint64_t>(end - run), 1});
    run = end;
  }
}

void add_usage(Usage& total, Usage addend) {
  add_count(total.input_tokens, addend.input_tokens);
  add_count(total.output_tokens, addend.output_tokens);
}

void count_answer(ModelCounts& counts, const CheckResult& result, Outcome outcome, const Bill& bill) {
  if (bill.cost) {
    counts.spent += *bill.cost;
    add_count(counts.priced_count, 1);
  }
  if (const auto& usage = bill.usage ? bill.usage : result.usage) add_usage(counts.usage, *usage);
  add_count(counts.outcomes[static_cast<std::size_t>(outcome)], 1);
  if (!result.is_valid()) add_count(counts.failures[{result.gate, std::string(result.code)}], 1);
  if (!result.findings.empty()) count_findings(counts, result.findings);
  add_count(counts.findings_omitted, result.findings_omitted);
}

}  // namespace

bool LabelOrder::operator()(std::string_view left, std::string_view right) const {
  return std::tuple(left == other_label, left.size(), left) < std::tuple(right == other_label, right.size(), right);
}

void add_count(std::uint64_t& total, std::uint64_t addend) {
  total += std::min<std::uint64_t>(addend, INT64_MAX - total);
}

void add_counts(FindingCounts& total, const FindingCounts& addend) {
  add_count(total.count, addend.count);
  add_count(total.answer_count, addend.answer_count);
}

void add_counts(FieldCounts& total, const FieldCounts& addend) {
  for (const auto& [key, counts] : addend) add_counts(total[key], counts);
}

void add_counts(ModelCounts& total, const ModelCounts& addend) {
  total.spent += addend.spent;
  add_count(total.priced_count, addend.priced_count);
  for (std::size_t index = 0; index < addend.outcomes.size(); ++index)
    add_count(total.outcomes[index], addend.outcomes[index]);
  for (const auto& [key, count] : addend.failures) add_count(total.failures[key], count);
  for (const auto& [field, counts] : addend.fields) add_counts(get_or_add_counts(total, field), counts);
  add_count(total.findings_omitted, addend.findings_omitted);
  add_usage(total.usage, addend.usage);
}

ModelCounts& get_or_add_counts(GuardCounts& guard, ModelLabelsView labels) {
  if (const auto entry = guard.models.find(labels); entry != guard.models.end()) return entry->second;
  const ModelLabels label{make_label(labels.tier), make_label(labels.model)};
  return insert_label(guard.models, label, {"", std::string(other_label)}, CounterSet::max_models);
}

FieldCounts& get_or_add_counts(ModelCounts& model, std::string_view field) {
  if (const auto entry = model.fields.find(field); entry != model.fields.end()) return entry->second;
  return insert_label(model.fields, make_label(field), std::string(other_label), CounterSet::max_fields);
}

GuardCounts& CounterSet::get_guard_counts(std::string_view guard, std::uint32_t version) {
  auto entry = guards_.find(guard);
  if (entry == guards_.end()) entry = guards_.try_emplace(std::string(guard)).first;
  return entry->second[version];
}

void CounterSet::record_result(const CheckResult& result, ModelLabelsView labels, const Bill& bill) {
  if (labels.model.empty()) labels.model = result.model;
  count_answer(get_or_add_counts(get_guard_counts(result.guard, result.version), labels), result, result.outcome, bill);
}

void CounterSet::record_attempt(const CheckResult& result, const Attempt& attempt) {
  const ModelLabelsView labels{attempt.call.tier, attempt.call.model};
  count_answer(get_or_add_counts(get_guard_counts(result.guard, result.version), labels), result, attempt.outcome,
               attempt.bill);
}

void CounterSet::record_climb(std::string_view guard, std::uint32_t version, const Receipt& receipt) {
  GuardCounts& counts = get_guard_counts(guard, version);
  counts.charged += receipt.charged;
  add_count(counts.climbs[static_cast<std::size_t>(receipt.stop)], 1);
}

void CounterSet::merge(const CounterSet& other) {
  for (const auto& [guard, versions] : other.guards_) {
    for (const auto& [version, addend] : versions) {
      GuardCounts& total = get_guard_counts(guard, version);
      total.charged += addend.charged;
      for (std::size_t index = 0; index < addend.climbs.size(); ++index)
        add_count(total.climbs[index], addend.climbs[index]);
      for (const auto& [labels, counts] : addend.models) {
        add_counts(get_or_add_counts(total, {labels.tier, labels.model}), counts);
      }
    }
  }
}

}  // namespace gatelang::runtime
