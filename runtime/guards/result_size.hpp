#pragma once

#include <cstddef>
#include <span>

#include "results/check_result.hpp"
#include "values/value.hpp"

namespace gatelang::runtime {

/// Charges a result to the memory limit. Values share their children, so a small arena can hold a result that is
/// far larger once a host copies or serialises it; the meter counts every occurrence. Its time is bounded by `limit`.
class ResultSizeMeter {
 public:
  explicit ResultSizeMeter(std::size_t limit) : limit_(limit), remaining_bytes_(limit) {}

  /// Both throw LimitExceeded with `LimitKind::memory` when the total exceeds `limit`.
  void charge_value(Value value);
  void charge_findings(std::span<const Finding> findings);
  std::size_t get_charged_bytes() const { return limit_ - remaining_bytes_; }

 private:
  void charge_bytes(std::size_t byte_count);

  std::size_t limit_;
  std::size_t remaining_bytes_;
};

}  // namespace gatelang::runtime
