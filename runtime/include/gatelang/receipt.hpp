#pragma once

// The calls and costs of one climb of a ladder.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "gatelang/money.hpp"
#include "gatelang/outcome.hpp"

namespace gatelang {

/// Why a climb ended.
enum class Stop : std::uint8_t {
  none,       ///< the climb is in progress
  answered,   ///< a model produced a usable answer
  exhausted,  ///< every step failed
  budget,     ///< the day's budget does not allow the next call
  abandoned,  ///< the host ended the climb
  escalated,  ///< a model produced an answer that requires a person's approval
};

/// Why a call is made.
enum class Reason : std::uint8_t {
  first,       ///< the step's first call
  retry,       ///< the same request again, after a transient failure
  correction,  ///< the request with a correction, after a rejected answer
};

/// Each returns the name used in JSON, or an empty string for `none`.
std::string_view name(Stop stop);
std::string_view name(Reason reason);

/// A call that the ladder asks the host to make.
struct ModelCall {
  std::string tier;
  std::string model;
  /// The one-based number of the call within the climb.
  std::uint32_t attempt = 0;
  Reason reason = Reason::first;
  /// If it is not empty, text to add to the request.
  std::string correction;

  std::string json() const;
};

/// The host's report of a call's cost. `cost` overrides the step's price, and `usage` overrides a response's usage.
struct Bill {
  std::optional<Usage> usage = {};
  std::optional<Money> cost = {};
};

/// A completed call and its outcome.
struct Attempt {
  ModelCall call;
  /// Never `fallback`, which applies only to the climb's final result.
  Outcome outcome = Outcome::rejected;
  Gate gate = Gate::none;
  std::string code;
  /// `bill.cost` is `std::nullopt` if the cost is unknown.
  Bill bill;
  /// The call was streamed and ended before the provider's final counts, so `bill.usage` is an estimate.
  bool is_estimated = false;
};

struct Receipt {
  Stop stop = Stop::none;
  std::vector<Attempt> attempts;
  /// The known cost of every attempt, failed or not.
  Money spent;
  /// What the user owes: only for the answer received, and nothing if there is none.
  Money charged;

  std::string json() const;
};

}  // namespace gatelang
