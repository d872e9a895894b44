#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>

#include "gatelang/receipt.hpp"
#include "results/check_result.hpp"

namespace gatelang::runtime {

/// The label under which labels beyond a limit are counted.
inline constexpr std::string_view other_label = "other";

/// The tier and the model that produced an answer. Either may be empty.
template <class Text>
struct BasicModelLabels {
  Text tier;
  Text model;
};
using ModelLabels = BasicModelLabels<std::string>;
using ModelLabelsView = BasicModelLabels<std::string_view>;

/// Orders labels by priority: a ladder's steps, then shorter names, and `other` last. A limit retains the first labels
/// in this order, not in order of arrival, so the counts do not depend on the order of recording and merging.
struct LabelOrder {
  using is_transparent = void;

  bool operator()(std::string_view left, std::string_view right) const;
  template <class Left, class Right>
  bool operator()(const BasicModelLabels<Left>& left, const BasicModelLabels<Right>& right) const {
    if (left.tier.empty() != right.tier.empty()) return right.tier.empty();
    return left.tier != right.tier ? (*this)(left.tier, right.tier) : (*this)(left.model, right.model);
  }
};

struct FailureKey {
  Gate gate;
  std::string code;
  std::strong_ordering operator<=>(const FailureKey&) const = default;
};

struct FindingKey {
  Action action;
  Gate gate;
  std::string code;
  std::strong_ordering operator<=>(const FindingKey&) const = default;
};

struct FindingCounts {
  std::uint64_t count = 0;
  /// The number of answers with at least one such finding.
  std::uint64_t answer_count = 0;
};
using FieldCounts = std::map<FindingKey, FindingCounts>;

/// The counts for one model and one guard.
struct ModelCounts {
  /// Indexed by `Outcome`.
  std::array<std::uint64_t, 5> outcomes = {};
  std::map<FailureKey, std::uint64_t> failures;
  std::map<std::string, FieldCounts, LabelOrder> fields;
  std::uint64_t findings_omitted = 0;
  Usage usage;
  /// The number of answers whose cost is known; `spent` is their total cost.
  std::uint64_t priced_count = 0;
  Money spent;
};

struct GuardCounts {
  std::map<ModelLabels, ModelCounts, LabelOrder> models;
  /// Indexed by `Stop`. Index 0 is unused.
  std::array<std::uint64_t, 6> climbs = {};
  Money charged;
};

/// Counts by guard, version, tier and model. It is not thread-safe. Counts saturate at 2^63 - 1; an overflow of an
/// amount throws std::overflow_error.
class CounterSet {
 public:
  /// Per version of a guard, excluding `other`.
  static constexpr std::size_t max_models = 100;
  /// Per model, excluding `other`. A recursive type has an unbounded number of field paths.
  static constexpr std::size_t max_fields = 200;
  static constexpr std::size_t max_label_bytes = 200;

  using Versions = std::map<std::uint32_t, GuardCounts>;
  using Guards = std::map<std::string, Versions, std::less<>>;

  /// The model and the usage default to those in `result`. A clean answer with known labels allocates nothing.
  void record_result(const CheckResult& result, ModelLabelsView labels = {}, const Bill& bill = {});
  /// Records a ladder's `attempt`, whose findings are in `result`.
  void record_attempt(const CheckResult& result, const Attempt& attempt);
  void record_climb(std::string_view guard, std::uint32_t version, const Receipt& receipt);
  void merge(const CounterSet& other);

  const Guards& guards() const { return guards_; }

  /// Parses the output of `to_json`. Throws std::invalid_argument.
  static CounterSet parse(std::string_view json);
  std::string to_json() const;
  /// Returns the counts in Prometheus's text format.
  std::string to_prometheus() const;

 private:
  GuardCounts& get_guard_counts(std::string_view guard, std::uint32_t version);

  Guards guards_;
};

void add_count(std::uint64_t& total, std::uint64_t addend);
void add_counts(FindingCounts& total, const FindingCounts& addend);
void add_counts(FieldCounts& total, const FieldCounts& addend);
void add_counts(ModelCounts& total, const ModelCounts& addend);
/// Both return the entry for the label, or the entry for `other` if the label is beyond the limit.
ModelCounts& get_or_add_counts(GuardCounts& guard, ModelLabelsView labels);
FieldCounts& get_or_add_counts(ModelCounts& model, std::string_view field);

}  // namespace gatelang::runtime
