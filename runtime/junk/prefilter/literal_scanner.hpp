#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "junk/prefilter/block_filter.hpp"
#include "junk/prefilter/bytes.hpp"
#include "junk/prefilter/literals.hpp"

namespace gatelang::runtime::patterns {

struct TaggedLiteral {
  Literal literal;
  TagMask tags;
  /// The index of the DFA start that verifies a hit.
  std::uint32_t start_index;
};

/// Finds where many literals occur in a text. A BlockFilter proposes candidates, and a hash of the bytes at each one
/// selects the literals to compare.
class LiteralScanner {
 public:
  /// No literal may be empty.
  LiteralScanner(std::vector<TaggedLiteral> literals, InstructionSet instruction_set);

  const BlockFilter& get_text_filter() const { return *text_filter_; }
  /// For JSON text. It may miss a literal with a byte that a JSON string must escape.
  const BlockFilter& get_json_filter() const { return *json_filter_; }

  /// Calls `visit` with each literal whose window is at `candidate`, and the rest of `text` from its first byte. `text`
  /// must be in an arena.
  template <class Visit>
  void for_each_hit(std::string_view text, std::size_t candidate, Visit visit) const {
    const char* window = text.data() + candidate;
    for (const std::uint32_t first :
         {pair_chains_[static_cast<unsigned char>(*window) | Literal::case_bit], word_chains_[get_word_slot(window)]}) {
      for (std::uint32_t i = first; i != 0; i = probes_[i].next) {
        const Probe& probe = probes_[i];
        const std::size_t start = candidate - probe.offset;
        if (probe.offset <= candidate && probe.tagged.literal.matches_at(text.data() + start) &&
            start + probe.tagged.literal.size <= text.size()) {
          visit(probe.tagged, text.substr(start));
        }
      }
    }
  }

 private:
  struct Probe {
    TaggedLiteral tagged;
    /// The offset of the window in the literal.
    std::uint32_t offset;
    std::uint32_t next;
  };
  struct Filters;

  void add(const TaggedLiteral& tagged, Filters& filters);
  std::size_t get_word_slot(const void* window) const { return hash_word_key(window) & (word_chains_.size() - 1); }

  std::optional<BlockFilter> text_filter_;
  std::optional<BlockFilter> json_filter_;
  /// Chain heads, indexed by the first byte of a pair and by the hash of a word key. Index 0 terminates a chain.
  std::array<std::uint32_t, 256> pair_chains_{};
  std::vector<std::uint32_t> word_chains_;
  std::vector<Probe> probes_;
};

}  // namespace gatelang::runtime::patterns
