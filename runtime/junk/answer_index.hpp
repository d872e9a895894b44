#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

namespace gatelang::runtime {

class JunkScanner;

/// The candidates in one block of an answer: the offsets at which a junk literal or a repetition may occur.
struct CandidateBlock {
  static constexpr std::size_t size = 64;

  /// A bit for each byte.
  std::uint64_t mask;
  /// One more than the offset of the last candidate in an earlier block, or 0 if there is none.
  std::uint32_t previous_end;
};

/// The result of one scan over the JSON text of an answer. A string without escapes is a view of that text, so it needs
/// no scan of its own. `JunkScanner::copy_and_index` fills it; its vectors are reused for the next answer.
struct AnswerIndex {
  /// Null if no answer is indexed.
  const JunkScanner* scanner = nullptr;
  std::string_view text;
  std::vector<CandidateBlock> blocks;
  /// Scratch memory of the scan: the offsets of the blocks that need UTF-8 validation.
  std::vector<std::uint32_t> non_ascii_offsets;

  /// Returns one more than the offset of the last candidate before `end`, or 0 if there is none.
  std::size_t find_candidate_end(std::size_t end) const {
    const CandidateBlock block = blocks[end / CandidateBlock::size];
    const std::size_t bit_count = end % CandidateBlock::size;
    const std::uint64_t mask = block.mask & ((std::uint64_t{1} << bit_count) - 1);
    const std::size_t end_in_block = end - bit_count + std::bit_width(mask | 1);
    return __builtin_expect_with_probability(mask == 0, true, 0.5) ? block.previous_end : end_in_block;
  }

  /// Must be called before `text` is freed.
  void clear() {
    constexpr std::size_t max_retained_block_count = std::size_t{1} << 16;
    scanner = nullptr;
    if (blocks.size() > max_retained_block_count) [[unlikely]] {
      *this = {};
    }
  }
};

}  // namespace gatelang::runtime
