#include "ladder/climb_state.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>

#include "results/feedback.hpp"
#include "text/utf8.hpp"

namespace gatelang::runtime {
namespace {

void validate_cache_counts(const Usage& usage) {
  if (usage.cache_read_tokens <= usage.input_tokens &&
      usage.cache_write_tokens <= usage.input_tokens - usage.cache_read_tokens) {
    return;
  }
  throw std::invalid_argument(fmt::format(
      "usage: cache_read_tokens ({}) plus cache_write_tokens ({}) exceeds input_tokens ({}), which must include both",
      usage.cache_read_tokens, usage.cache_write_tokens, usage.input_tokens));
}

/// A correction cannot fix a failed call or an exceeded limit.
bool is_correctable(const CheckResult& result) { return result.gate != Gate::call && result.gate != Gate::limit; }

}  // namespace

std::optional<ModelCall> ClimbState::start_next_call(Days today) {
  if (has_pending_call()) throw std::logic_error("the last call has not been reported yet");
  if (receipt_.stop != Stop::none) return {};
  reservation_ = daily_spend_.reserve_amount(get_step().price ? get_step().price->call : Money(), today, plan_.budget);
  if (!reservation_) {
    receipt_.stop = Stop::budget;
    return {};
  }
  call_.tier = get_step().tier;
  call_.model = get_step().model;
  ++call_.attempt;
  return call_;
}

const Attempt& ClimbState::report_result(const CheckResult& result, Bill bill, const FailureDetails& details) {
  if (!has_pending_call()) throw std::logic_error("there is no call to report: call `next` first");
  record_attempt(result, bill, details);
  retry_delay_ = details.retry_delay;
  if (result.is_valid()) {
    receipt_.stop = result.ok() ? Stop::answered : Stop::escalated;
    receipt_.charged = get_step().charge.value_or(receipt_.attempts.back().bill.cost.value_or(Money()));
  } else {
    choose_next_call(result);
  }
  return receipt_.attempts.back();
}

void ClimbState::abandon(const CheckResult& result, const Bill& bill, const FailureDetails& details) {
  if (receipt_.stop != Stop::none) return;
  if (has_pending_call()) record_attempt(result, bill, details);
  receipt_.stop = Stop::abandoned;
}

std::optional<std::chrono::milliseconds> ClimbState::get_retry_delay() const {
  const bool is_retry_next = receipt_.stop == Stop::none && !has_pending_call() && call_.reason == Reason::retry;
  return is_retry_next ? std::optional(retry_delay_) : std::nullopt;
}

std::optional<Money> ClimbState::compute_cost(const CheckResult& result, const Bill& bill,
                                              const FailureDetails& details) const {
  if (bill.cost) return bill.cost;
  const std::optional<Price>& price = get_step().price;
  // A call that failed and reported no tokens is assumed to have used none, unless `used_tokens` is set.
  const bool failed = result.gate == Gate::call;
  if (price && (bill.usage || (failed && !details.used_tokens) || !price->counts_tokens()))
    return price->of(bill.usage.value_or(Usage()));
  if (failed || (details.interrupted_stream && !result.is_valid()) || !plan_.budget) return {};
  throw std::invalid_argument(fmt::format("the plan has a budget, but the cost of step `{}` is unknown: pass {}",
                                          escape_for_display(get_step().tier, 40),
                                          price ? "its usage or its cost" : "its cost, or give the step a price"));
}

bool ClimbState::estimate_usage(Bill& bill, const StreamedUsage& stream) const {
  // The host's own count of the output is final, and so are the provider's counts after its terminal event.
  if (bill.usage && bill.usage->output_tokens > 0) return false;
  if (stream.reported && stream.has_terminal_event) {
    bill.usage = stream.reported;
    return false;
  }
  if (stream.reported && stream.reported->input_tokens > 0) bill.usage = stream.reported;
  const std::uint64_t output_tokens = stream.estimate_output_tokens();
  if (!bill.usage && output_tokens == 0) return false;
  if (!bill.usage) {
    // The earlier calls of a climb have the same prompt, apart from a correction.
    const auto has_input = [](const Attempt& attempt) {
      return attempt.bill.usage && attempt.bill.usage->input_tokens > 0;
    };
    const auto earlier = std::ranges::find_if(receipt_.attempts, has_input);
    bill.usage = Usage{.input_tokens = earlier == receipt_.attempts.end() ? 0 : earlier->bill.usage->input_tokens};
  }
  bill.usage->output_tokens = output_tokens;
  return true;
}

void ClimbState::record_attempt(const CheckResult& result, Bill bill, const FailureDetails& details) {
  if (bill.usage) validate_cache_counts(*bill.usage);
  const bool is_estimated = details.interrupted_stream && estimate_usage(bill, *details.interrupted_stream);
  if (!bill.usage) bill.usage = result.usage;
  bill.cost = compute_cost(result, bill, details);
  const Money known_cost = bill.cost.value_or(reservation_->amount);
  const Money spent = receipt_.spent + known_cost;
  daily_spend_.commit_cost(*reservation_, known_cost);
  reservation_.reset();
  receipt_.spent = spent;
  receipt_.attempts.push_back({call_, result.is_valid() ? result.outcome : Outcome::rejected, result.gate,
                               std::string(result.code), bill, is_estimated});
}

void ClimbState::choose_next_call(const CheckResult& result) {
  if (result.retry && retry_delay_ <= Plan::max_retry_delay && retry_count_ < get_step().retry.value_or(plan_.retry)) {
    ++retry_count_;
    call_.reason = Reason::retry;
  } else if (is_correctable(result) && correction_count_ < get_step().correct) {
    ++correction_count_;
    call_.reason = Reason::correction;
    call_.correction = format_feedback(result).value_or("");
  } else if (step_index_ + 1 < plan_.steps.size()) {
    ++step_index_;
    retry_count_ = correction_count_ = 0;
    call_.reason = Reason::first;
    call_.correction.clear();
  } else {
    receipt_.stop = Stop::exhausted;
  }
}

}  // namespace gatelang::runtime
