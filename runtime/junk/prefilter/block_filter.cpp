#include "junk/prefilter/block_filter.hpp"

#include <bit>
#include <cstring>
#include <iterator>
#include <utility>

#include "junk/repetition.hpp"
#include "junk/scanner.hpp"
#include "text/simd.hpp"

#if defined(__x86_64__)
#include <immintrin.h>
#elif defined(__aarch64__)
#include <arm_neon.h>
#elif defined(__wasm_simd128__)
#include <wasm_simd128.h>
#endif

namespace gatelang::runtime::patterns {
namespace {

using Tables = BlockFilter::Tables;

/// `byte` with its high bit flipped.
template <int byte>
constexpr auto flipped = static_cast<signed char>(byte - 0x80);

namespace portable {

using Vector = ByteVector;

inline std::uint32_t get_mask(Vector lanes) { return get_lane_mask(lanes); }

/// Shift-or matching: each byte of the state tracks one window, and reaches the top byte when the window is complete.
template <std::size_t size>
std::uint64_t filter_nibbles(const Tables& tables, const char* block) {
  std::uint64_t pairs = ~std::uint64_t{0};
  std::uint64_t words = ~std::uint64_t{0};
  std::uint64_t passed = 0;
#pragma GCC unroll 8
  for (std::size_t offset = 0; offset < size + BlockFilter::word_width - 1; ++offset) {
    const auto& [by_pairs, by_words] = tables.rejected_buckets[static_cast<unsigned char>(block[offset])];
    pairs = pairs << 8 | by_pairs;
    words = words << 8 | by_words;
    if ((pairs & words) >> 56 != 0xFF) [[unlikely]] {
      passed |= std::uint64_t{1} << (offset + 1 - BlockFilter::word_width);
    }
  }
  return passed;
}

#define GATELANG_TARGET
#define GATELANG_HAS_FILTER_NIBBLES
#include "junk/prefilter/block_kernel.inc"
#undef GATELANG_HAS_FILTER_NIBBLES
#undef GATELANG_TARGET

}  // namespace portable

#if defined(__x86_64__) || defined(__aarch64__) || defined(__wasm_simd128__)
namespace vector128 {

#if defined(__x86_64__)
#define GATELANG_TARGET gnu::target("ssse3"),
#else
#define GATELANG_TARGET
#endif

using portable::get_mask;
using portable::Vector;

/// Indexes `table` with the low nibble of each lane. A lane whose high bit is set selects 0.
[[GATELANG_TARGET gnu::always_inline]] inline Vector look_up(Vector table, Vector indexes) {
#if defined(__x86_64__)
  return reinterpret_cast<Vector>(
      _mm_shuffle_epi8(reinterpret_cast<__m128i>(table), reinterpret_cast<__m128i>(indexes)));
#else
  indexes &= static_cast<signed char>(0x8F);
#if defined(__aarch64__)
  return reinterpret_cast<Vector>(
      vqtbl1q_u8(reinterpret_cast<uint8x16_t>(table), reinterpret_cast<uint8x16_t>(indexes)));
#else
  return reinterpret_cast<Vector>(
      wasm_i8x16_swizzle(reinterpret_cast<v128_t>(table), reinterpret_cast<v128_t>(indexes)));
#endif
#endif
}

#include "junk/prefilter/block_kernel.inc"
#undef GATELANG_TARGET

}  // namespace vector128
#else
namespace vector128 = portable;
#endif

#if defined(__x86_64__)
namespace avx2 {

#define GATELANG_TARGET gnu::target("avx2,bmi2,lzcnt"),

using Vector = signed char __attribute__((vector_size(32)));

[[GATELANG_TARGET gnu::always_inline]] inline Vector look_up(Vector table, Vector indexes) {
  return reinterpret_cast<Vector>(
      _mm256_shuffle_epi8(reinterpret_cast<__m256i>(table), reinterpret_cast<__m256i>(indexes)));
}

[[GATELANG_TARGET gnu::always_inline]] inline std::uint32_t get_mask(Vector lanes) {
  return static_cast<std::uint32_t>(_mm256_movemask_epi8(reinterpret_cast<__m256i>(lanes)));
}

#include "junk/prefilter/block_kernel.inc"
#undef GATELANG_TARGET

}  // namespace avx2
#else
namespace avx2 = vector128;
#endif

Tables::Table repeat_table(const NibbleFilter::Table& table, bool is_inverted = false) {
  Tables::Table lanes{};
  for (std::size_t lane = 0; lane < lanes.size(); ++lane)
    lanes[lane] = table[lane % table.size()] ^ (is_inverted ? 0xFF : 0);
  return lanes;
}

void add_rejected_buckets(Tables& tables, std::size_t filter_index, const NibbleFilter& filter, std::size_t width) {
  tables.rejected_buckets.resize(256);
  for (std::size_t position = 0; position < width; ++position) {
    const NibbleFilter::Table low = filter.get_low_table(position);
    const NibbleFilter::Table high = filter.get_high_table(position);
    for (std::size_t byte = 0; byte < tables.rejected_buckets.size(); ++byte) {
      tables.rejected_buckets[byte][filter_index] |= std::uint64_t{(low[byte % 16] & high[byte / 16]) ^ 0xFFU}
                                                     << (8 * position);
    }
  }
}

}  // namespace

std::span<const InstructionSet> get_instruction_sets() {
  static constexpr InstructionSet all[] = {InstructionSet::portable, InstructionSet::vector128, InstructionSet::avx2};
#if defined(__x86_64__)
  // Every processor with BMI2 also has LZCNT.
  return {all, __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2") ? 3U
               : __builtin_cpu_supports("ssse3")                                ? 2U
                                                                                : 1U};
#elif defined(__aarch64__) || defined(__wasm_simd128__)
  return {all, 2};
#else
  return {all, 1};
#endif
}

BlockFilter::BlockFilter(const NibbleFilter& pairs, const NibbleFilter& words, HashFilter hashes,
                         InstructionSet instruction_set)
    : find_block_(portable::find_block), copy_and_index_(portable::copy_and_index) {
  tables_.hashes = std::move(hashes);
  if (instruction_set == InstructionSet::portable) {
    add_rejected_buckets(tables_, 0, pairs, pair_width);
    add_rejected_buckets(tables_, 1, words, word_width);
    return;
  }
  const bool is_avx2 = instruction_set == InstructionSet::avx2;
  find_block_ = is_avx2 ? avx2::find_block : vector128::find_block;
  copy_and_index_ = is_avx2 ? avx2::copy_and_index : vector128::copy_and_index;
  for (std::size_t position = 0; position < pair_width; ++position) {
    tables_.pair_low[position] = repeat_table(pairs.get_low_table(position));
    tables_.pair_high[position] = repeat_table(pairs.get_high_table(position));
    tables_.word_high[position] = repeat_table(words.get_high_table(position));
  }
  for (std::size_t position = 0; position < word_width; ++position)
    tables_.word_low[position] = repeat_table(words.get_low_table(position), position >= word_key_size);
}

bool BlockFilter::copy_and_index(std::string_view json, char* destination, AnswerIndex& index) const {
  if (const std::size_t block_count = json.size() / CandidateBlock::size + 1; index.blocks.size() < block_count)
      [[unlikely]] {
    index.non_ascii_offsets.resize(block_count);
    index.blocks.resize(block_count);
  }
  return copy_and_index_(tables_, json, destination, index.blocks.data(), index.non_ascii_offsets.data());
}

}  // namespace gatelang::runtime::patterns
