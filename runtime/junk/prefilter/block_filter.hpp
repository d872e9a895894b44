#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "junk/answer_index.hpp"
#include "junk/prefilter/hash_filter.hpp"
#include "junk/prefilter/nibble_filter.hpp"

namespace gatelang::runtime::patterns {

/// `vector128` is SSSE3, NEON or WebAssembly SIMD.
enum class InstructionSet : std::uint8_t { portable, vector128, avx2 };

/// Returns the instruction sets of this processor, the fastest last.
std::span<const InstructionSet> get_instruction_sets();

/// Runs two nibble filters over many offsets at a time. One matches a rare byte or a byte pair, and the other up to
/// eight bytes of words. A HashFilter takes the words that would saturate it. An offset at which any passes is a
/// candidate.
class BlockFilter {
 public:
  static constexpr std::size_t pair_width = NibbleFilter::exact_position_count;
  static constexpr std::size_t word_width = NibbleFilter::max_width;
  /// A word window starts with this many ASCII bytes.
  static constexpr std::size_t word_key_size = 4;

  struct Tables {
    /// 16 entries, repeated to fill a 32-byte vector.
    using Table = std::array<std::uint8_t, 32>;
    alignas(32) std::array<Table, pair_width> pair_low;
    std::array<Table, pair_width> pair_high;
    /// Inverted from index `word_key_size` on.
    std::array<Table, word_width> word_low;
    std::array<Table, NibbleFilter::exact_position_count> word_high;
    /// For `portable`: indexed by byte, the buckets of each filter that reject it at each window position. Position 0
    /// is the least significant byte.
    std::vector<std::array<std::uint64_t, 2>> rejected_buckets;
    HashFilter hashes;
  };

  struct Block {
    static constexpr std::size_t size = 32;

    std::size_t offset;
    /// A bit for each candidate from `offset` on.
    std::uint32_t mask;
  };

  BlockFilter(const NibbleFilter& pairs, const NibbleFilter& words, HashFilter hashes, InstructionSet instruction_set);

  /// Returns the first block from `offset` on that has a candidate. Its mask is 0 if there is none. `text` must be in
  /// an arena.
  Block find_block(std::string_view text, std::size_t offset) const { return find_block_(tables_, text, offset); }

  /// See `JunkScanner::copy_and_index`. A multiple of `sample_stride` is also a candidate if the bytes there may recur
  /// within `max_sampled_period` bytes.
  bool copy_and_index(std::string_view json, char* destination, AnswerIndex& index) const;

 private:
  Tables tables_{};
  Block (*find_block_)(const Tables&, std::string_view, std::size_t);
  bool (*copy_and_index_)(const Tables&, std::string_view, char*, CandidateBlock*, std::uint32_t*);
};

}  // namespace gatelang::runtime::patterns
