#pragma once

#include <cstddef>
#include <cstdint>

namespace gatelang::runtime {

/// Returns `base + per_byte * byte_count`, saturated at the maximum.
inline std::uint64_t compute_budget(std::uint64_t base, std::uint64_t per_byte, std::uint64_t byte_count) {
  std::uint64_t total = 0;
  if (__builtin_mul_overflow(per_byte, byte_count, &total) || __builtin_add_overflow(total, base, &total)) [[unlikely]]
    return UINT64_MAX;
  return total;
}

/// The same for a number of bytes, which has 32 bits in WebAssembly.
inline std::size_t compute_memory_budget(std::uint64_t base, std::uint64_t per_byte, std::uint64_t byte_count) {
  const std::uint64_t total = compute_budget(base, per_byte, byte_count);
  return total < SIZE_MAX ? static_cast<std::size_t>(total) : SIZE_MAX;
}

}  // namespace gatelang::runtime
