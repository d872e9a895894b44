#pragma once

// Portable 16-byte vector operations, compiled to the target's baseline instruction set.

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "text/padded_string.hpp"

namespace gatelang::runtime {

constexpr std::size_t lane_count = 16;
using ByteVector = signed char __attribute__((vector_size(lane_count)));

inline ByteVector load_bytes(const char* bytes) {
  ByteVector lanes;
  std::memcpy(&lanes, bytes, sizeof lanes);
  return lanes;
}

inline ByteVector compare_lanes(ByteVector lanes, char byte) { return lanes == static_cast<signed char>(byte); }

inline bool has_nonzero_lane(ByteVector lanes) {
  const char* halves = reinterpret_cast<const char*>(&lanes);
  return (load_word(halves) | load_word(halves + 8)) != 0;
}

/// Returns the high bit of each lane.
inline std::uint32_t get_lane_mask(ByteVector lanes) {
#if defined(__wasm_simd128__)
  return static_cast<std::uint32_t>(__builtin_wasm_bitmask_i8x16(lanes));
#elif defined(__SSE2__)
  using CharVector = char __attribute__((vector_size(lane_count)));
  return static_cast<std::uint32_t>(__builtin_ia32_pmovmskb128(reinterpret_cast<CharVector>(lanes)));
#else
  // The multiplication gathers the bits in the top byte.
  const auto gather_bits = [](std::uint64_t word) { return (word & 0x8080808080808080U) * 0x0002040810204081U >> 56; };
  const char* halves = reinterpret_cast<const char*>(&lanes);
  return static_cast<std::uint32_t>(gather_bits(load_word(halves)) | gather_bits(load_word(halves + 8)) << 8);
#endif
}

/// Returns the index of the first nonzero lane. At least one lane must be nonzero.
inline std::size_t find_first_lane(ByteVector lanes) {
  const char* halves = reinterpret_cast<const char*>(&lanes);
  return std::countr_zero(load_word(halves)) / 8 +
         (load_word(halves) == 0 ? std::countr_zero(load_word(halves + 8)) / 8 : 0);
}

}  // namespace gatelang::runtime
