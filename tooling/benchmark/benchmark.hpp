#pragma once

// Times a guard through the public API, on one thread.

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "gatelang/guard.hpp"
#include "replay/log_entry.hpp"

namespace gatelang::tooling {

/// The answers of a log, in the form in which a host passes them to a guard.
struct Workload {
  struct Sample {
    std::string text;
    bool is_response = false;
    Given given;
  };

  std::vector<Sample> samples;
  /// The tool whose call is checked in each provider response.
  std::string tool;
  std::uint64_t byte_count = 0;
  std::uint64_t usable_count = 0;
};

struct BenchmarkResult {
  std::string guard_name;
  std::uint64_t answer_count;
  std::uint64_t usable_count;
  std::uint64_t byte_count;
  std::size_t round_count;
  /// Nanoseconds per answer in the fastest round and in the median round.
  double best_nanoseconds;
  double median_nanoseconds;
};

/// Reads `log` and checks each answer once, which warms the caches. Skips a broken line after passing a one-line
/// message to `report_broken_line`. Throws Error if the log has no answers.
Workload load_workload(const Guard& guard, LogReader& log, const LogFormat& format,
                       const std::function<void(std::string_view)>& report_broken_line);
/// Checks the samples in repeated rounds, for at least `milliseconds` and at least three rounds.
BenchmarkResult run_benchmark(const Guard& guard, const Workload& workload, std::size_t milliseconds);

std::string format_benchmark_text(const BenchmarkResult& result);
std::string format_benchmark_json(const BenchmarkResult& result);

}  // namespace gatelang::tooling
