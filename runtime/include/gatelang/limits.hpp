#pragma once

#include <cstddef>
#include <cstdint>

namespace gatelang {

/// An answer that exceeds a limit is rejected with the gate `limit`, and a formula with the gate `sandbox`.
struct Limits {
  std::size_t answer_bytes = std::size_t{16} << 20;
  std::size_t answer_depth = 128;

  std::size_t rule_file_bytes = std::size_t{4} << 20;
  std::size_t rule_file_depth = 128;

  std::size_t formula_bytes = 4096;
  std::size_t formula_depth = 64;
  /// The total for all validation runs of a formula, or the limit for one evaluation by the host.
  std::uint64_t formula_steps = 100'000;
  std::size_t formula_memory = std::size_t{1} << 20;

  /// The limit for one check is the base value plus the per-byte value times the size of the answer and the given data.
  std::uint64_t steps = 5'000'000;
  std::uint64_t steps_per_byte = 64;
  std::size_t memory = std::size_t{16} << 20;
  std::size_t memory_per_byte = 128;

  /// The maximum number of stored findings. Further repairs are still made, and are counted in `findings_omitted`.
  std::size_t findings = 10'000;
};

}  // namespace gatelang
