#pragma once

// Runs a drafted guard on its sample answers, and generates tests from the results.

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "gatelang/guard.hpp"

namespace gatelang::tooling {

struct SampleRunResult {
  std::size_t accepted_count = 0;
  std::size_t repaired_count = 0;
  /// Keyed by gate and code, such as `parse: truncated`.
  std::map<std::string, std::size_t> rejected_counts;
  /// `test` blocks for the shortest accepted answer, and for the shortest answer with each of the most frequent repair
  /// and rejection codes.
  std::string tests;
};

SampleRunResult run_samples(const Guard& guard, const std::vector<std::string_view>& answers);

}  // namespace gatelang::tooling
