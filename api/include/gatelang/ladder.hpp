#pragma once

// A ladder selects models in order until a guard accepts an answer. It makes no calls and reads no clock:
//
//     gatelang::Climb climb = ladder.climb(given);
//     while (const auto call = climb.next(std::time(nullptr))) climb.respond(ask(call->model, call->correction));
//     show(climb.result(), climb.receipt().charged);

#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "gatelang/counters.hpp"
#include "gatelang/guard.hpp"
#include "gatelang/plan.hpp"
#include "gatelang/receipt.hpp"
#include "gatelang/stream.hpp"

namespace gatelang {

/// The spend of one day, which a ladder compares with its budget. It is thread-safe, and its copies share one balance.
/// Times are Unix seconds, and days are in UTC.
class Account {
 public:
  Account();
  /// Parses the output of `json`. Throws Error.
  static Account restore(std::string_view json);
  /// `{"format":1,"day":"2026-03-01","spent":"1.25"}`
  std::string json() const;

  Money spent(std::int64_t now) const;
  /// Records money that was spent elsewhere, such as in another process.
  void add(Money amount, std::int64_t now);

  struct Data;

 private:
  friend struct HandleAccess;
  std::shared_ptr<Data> data_;
};

/// The state of one request, for one thread at a time. Report each call that `next` returns once, with `answer`,
/// `respond`, `report_stream` or `fail`. These throw Error if no call is in flight, or if the plan has a budget and the
/// answer's cost is unknown. After an Error the climb is unchanged.
class Climb {
 public:
  Climb(Climb&&) noexcept;
  Climb& operator=(Climb&&) noexcept;
  /// Abandons the climb if it has not stopped.
  ~Climb();

  /// Returns the call to make, or `std::nullopt` once the climb has stopped. `now` is in Unix seconds.
  std::optional<ModelCall> next(std::int64_t now);

  /// These correspond to Guard's `check`, `check_response` and `call_failed`. Each returns this attempt's result, which
  /// is valid until the next report.
  const Result& answer(std::string_view text, const Bill& bill = {});
  const Result& respond(std::string_view json, const Bill& bill = {}, std::string_view tool = {});
  /// `detail` is the error body or a message, and `retry_after` is the value of the `Retry-After` header.
  const Result& fail(int status, std::string_view detail = {}, const Bill& bill = {},
                     std::string_view retry_after = {});
  /// Returns a stream for the call in flight, with the climb's given data. Feed it until it ends or aborts, and pass
  /// it to `report_stream`. If the call is instead abandoned or passed to `fail`, its tokens so far are still booked.
  Stream stream(const StreamOptions& options = {});
  /// Finishes `stream` and reports its result. If another call follows, the stream's patches set its value to null.
  /// The usage of a call that ended before the provider's final counts is estimated.
  const Result& report_stream(Stream& stream, const Bill& bill = {});
  /// For the language bindings: reports an SDK's exception, described as in runtime/ladder/sdk_exception.hpp.
  /// Returns null, and reports nothing, if the exception is not a failed call.
  const Result* report_exception(std::string_view description_json, const Bill& bill = {});
  /// How long to wait before `next`, at most `Plan::max_retry_delay`. Empty unless the next call is a retry, and zero
  /// if the provider requested no delay.
  std::optional<std::chrono::milliseconds> get_retry_delay() const;
  /// Stops the climb, unless it has already stopped. A call in flight counts as failed, and `bill` applies to it.
  void abandon(const Bill& bill = {});

  /// Once the climb has stopped: the usable answer, or else the last failure with the guard's `on failure` value and
  /// posture. If no call was made, the gate is `call` and the code `budget` or `abandoned`. Throws Error before then.
  const Result& result() const;
  /// Like `result`, but moves the result out. The climb then keeps only its receipt.
  Result take_result();
  /// The attempts and costs so far.
  const Receipt& receipt() const;

  struct Data;

 private:
  friend struct HandleAccess;
  explicit Climb(std::unique_ptr<Data> data);

  std::unique_ptr<Data> data_;
};

struct LadderOptions {
  /// Overrides the guard's `ladder` block.
  std::optional<Plan> plan = {};
  /// Ladders that share an account count one another's spend against their budgets.
  Account account = {};
  Counters counters = {};
};

/// A guard with a plan. It is cheap to copy, and thread-safe.
class Ladder {
 public:
  /// Throws Error if there is no plan, or the plan is invalid.
  explicit Ladder(const Guard& guard, LadderOptions options = {});

  /// Throws GivenError, before any money is spent, if `given` does not match the guard's declarations.
  Climb climb(const Given& given = {}) const;

  const Plan& plan() const;
  Account account() const;
  Counters counters() const;

  struct Data;

 private:
  friend struct HandleAccess;
  std::shared_ptr<const Data> data_;
};

}  // namespace gatelang
