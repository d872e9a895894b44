#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "gatelang/receipt.hpp"
#include "gatelang/result.hpp"

namespace gatelang {

/// Counts of answers by guard, version, tier, model, gate and code, and of findings by field.
/// It is thread-safe, and its copies share one set of counts.
///
/// At most 100 models are tracked for each guard version, and 200 fields for each model; the rest are counted as
/// `other`. The counts do not depend on the order of recording or merging.
class Counters {
 public:
  Counters();

  /// `model` and `bill.usage` default to those of `result`.
  void record(const Result& result, std::string_view tier = {}, std::string_view model = {}, const Bill& bill = {});

  /// Both add the argument's counts atomically: if they throw Error, nothing changes.
  void merge(const Counters& other);
  void merge_json(std::string_view json);

  /// Returns one line of JSON, in a deterministic order. Amounts of money are strings.
  std::string json() const;
  /// Returns the counts in the Prometheus text format.
  std::string prometheus() const;

  struct Data;

 private:
  friend struct HandleAccess;
  std::shared_ptr<Data> data_;
};

}  // namespace gatelang
