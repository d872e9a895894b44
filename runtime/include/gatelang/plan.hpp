#pragma once

// The steps of a ladder and its policy, as a rule file's `ladder` block or a host declares them.

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "gatelang/money.hpp"
#include "gatelang/outcome.hpp"

namespace gatelang {

struct Price {
  /// The price of a million tokens, with up to 12 decimal places, so that one token's price is exact.
  Money input = {};
  Money output = {};
  /// The price of each call, including a failed one.
  Money call = {};
  /// The price of a million input tokens read from, or written to, the prompt cache. The default is `input`.
  std::optional<Money> cache_read = {};
  std::optional<Money> cache_write = {};

  bool counts_tokens() const;
  Money of(Usage usage) const;
};

struct Step {
  /// The name of the step, unique within the plan.
  std::string tier;
  std::string model;
  /// If it is not set, the host must report the cost of each call.
  std::optional<Price> price = {};
  /// What the user owes for an answer from this step. By default, the cost of the call that produced it.
  std::optional<Money> charge = {};
  /// Overrides `Plan::retry`.
  std::optional<std::uint32_t> retry = {};
  /// The maximum number of requests with a correction after a rejected answer.
  std::uint32_t correct = 0;
};

struct Plan {
  /// The maximum value of `retry` and `correct`.
  static constexpr std::uint32_t most_repeats = 10;
  /// The longest `Retry-After` that a retry waits for. After a longer one, the step is not retried.
  static constexpr std::chrono::seconds max_retry_delay{60};

  std::vector<Step> steps;
  /// The maximum number of retries for each step after a transient failure, such as a 503 or malformed JSON.
  std::uint32_t retry = 1;
  /// The spending limit for one UTC day.
  std::optional<Money> budget = {};

  /// Reads the members above, under the same names. An amount is a number, or a string that holds one.
  ///
  ///     {"steps": [{"tier": "cheap", "model": "small-1", "price": {"input": 0.15, "output": 0.6}}], "budget": 25}
  ///
  /// Throws std::invalid_argument.
  static Plan parse(std::string_view json);
  std::string json() const;
};

}  // namespace gatelang
