#pragma once

#include <cstdint>
#include <string_view>

#include "gatelang/guard.hpp"
#include "replay/log_entry.hpp"

namespace gatelang::tooling {

/// The text of failed answers that a host would not have received, had it streamed them and stopped at the abort.
struct AbortSavings {
  void add(const AbortSavings& addend) {
    answer_count += addend.answer_count;
    aborted_count += addend.aborted_count;
    byte_count += addend.byte_count;
    saved_byte_count += addend.saved_byte_count;
  }

  /// The failed answers that have text, and those that abort before their last chunk.
  std::uint64_t answer_count = 0;
  std::uint64_t aborted_count = 0;
  std::uint64_t byte_count = 0;
  std::uint64_t saved_byte_count = 0;
};

/// Streams the answer of `entry`, which `guard` has rejected. The arguments are those of `check_entry`.
AbortSavings measure_abort_savings(const Guard& guard, const LogEntry& entry, std::string_view tool,
                                   const Given& default_given);

}  // namespace gatelang::tooling
