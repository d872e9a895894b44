#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>

#include "gatelang/outcome.hpp"

namespace gatelang::runtime {

/// What is known of the tokens of a streamed call, at any point of the stream.
struct StreamedUsage {
  /// The provider's latest counts, which are final only after the terminal event.
  std::optional<Usage> reported = {};
  bool has_terminal_event = false;
  /// The size of all generated text, including reasoning and every choice.
  std::uint64_t output_bytes = 0;
  /// The number of non-empty deltas in the provider's events.
  std::uint64_t delta_count = 0;

  /// A delta has at least one token, and a token has about four bytes.
  std::uint64_t estimate_output_tokens() const {
    constexpr std::uint64_t bytes_per_token = 4;
    return std::max(
        {reported ? reported->output_tokens : 0, delta_count, (output_bytes + bytes_per_token - 1) / bytes_per_token});
  }
};

}  // namespace gatelang::runtime
