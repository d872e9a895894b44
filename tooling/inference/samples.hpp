#pragma once

// Reads the saved answers that a guard is inferred from.

#include <string_view>
#include <vector>

#include "memory/arena.hpp"
#include "replay/log_entry.hpp"

namespace gatelang::tooling {

struct Samples {
  runtime::Arena arena;
  /// Each answer as the model wrote it.
  std::vector<std::string_view> texts;
  /// The JSON values of the answers that have the majority's shape. Empty if most answers are prose.
  std::vector<runtime::Value> values;
  /// The number of malformed lines and failed calls. `first_skipped` has the location and cause of the first.
  std::size_t skipped_count = 0;
  std::string first_skipped;
};

/// Throws Error if the logs contain no answer, or if the answers are JSON and none is complete.
void read_samples(Samples& samples, const std::vector<std::string>& paths, const LogFormat& format);

}  // namespace gatelang::tooling
