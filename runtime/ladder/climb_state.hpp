#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <optional>

#include "gatelang/plan.hpp"
#include "gatelang/receipt.hpp"
#include "ladder/daily_spend.hpp"
#include "providers/events/streamed_usage.hpp"
#include "results/check_result.hpp"

namespace gatelang::runtime {

/// What is known about a failed call beyond its result and its bill.
struct FailureDetails {
  /// The delay that the provider requested before a retry.
  std::chrono::milliseconds retry_delay = {};
  /// The model generated tokens, so the cost is unknown, and not zero, if there is no usage.
  bool used_tokens = false;
  /// Set for a streamed call that was aborted, failed or abandoned.
  std::optional<StreamedUsage> interrupted_stream = {};
};

/// The state machine of one climb: it selects the next call and accumulates the cost. It does no I/O and reads no
/// clock. Calls to `start_next_call` and `report_result` must alternate, or they throw std::logic_error. A method that
/// throws leaves the state unchanged.
class ClimbState {
 public:
  /// `plan` must be valid. `plan` and `daily_spend` must outlive this object.
  ClimbState(const Plan& plan, DailySpend& daily_spend) : plan_(plan), daily_spend_(daily_spend) {}

  /// Returns the next call, or `std::nullopt` once the climb has stopped. The price per call is reserved immediately,
  /// so that concurrent climbs cannot all spend the same remainder of a budget.
  std::optional<ModelCall> start_next_call(Days today);
  /// Records the pending call. Throws std::invalid_argument if the plan has a budget and an answer's cost is unknown.
  const Attempt& report_result(const CheckResult& result, Bill bill, const FailureDetails& details = {});
  /// Stops the climb. A pending call is recorded with `result`, which must be a failure.
  void abandon(const CheckResult& result, const Bill& bill, const FailureDetails& details = {});

  bool has_pending_call() const { return reservation_.has_value(); }
  /// Returns `std::nullopt` unless the next call is a retry.
  std::optional<std::chrono::milliseconds> get_retry_delay() const;
  const Receipt& receipt() const { return receipt_; }

 private:
  const Step& get_step() const { return plan_.steps[step_index_]; }
  std::optional<Money> compute_cost(const CheckResult& result, const Bill& bill, const FailureDetails& details) const;
  /// Sets `bill.usage` for an interrupted stream, and returns true if it is an estimate.
  bool estimate_usage(Bill& bill, const StreamedUsage& stream) const;
  void record_attempt(const CheckResult& result, Bill bill, const FailureDetails& details);
  void choose_next_call(const CheckResult& result);

  const Plan& plan_;
  DailySpend& daily_spend_;
  Receipt receipt_;
  std::size_t step_index_ = 0;
  /// Both counts are for the current step.
  std::uint32_t retry_count_ = 0;
  std::uint32_t correction_count_ = 0;
  ModelCall call_;
  std::chrono::milliseconds retry_delay_ = {};
  /// Set while a call is pending.
  std::optional<DailySpend::Reservation> reservation_;
};

}  // namespace gatelang::runtime
