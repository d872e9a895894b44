#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

#include "regex/ast.hpp"
#include "text/padded_string.hpp"

namespace gatelang::runtime::patterns {

/// Matches a sequence of quantified classes, such as `^ord_[0-9a-f]{8}$`, in one pass without RE2 or PCRE2.
class DirectMatcher {
 public:
  static constexpr std::size_t no_match = std::string_view::npos;

  /// Returns null unless `ast` is such a sequence and never needs backtracking.
  static std::unique_ptr<DirectMatcher> try_compile(const RegexAst& ast);

  /// If false, the pattern may match at a later offset when `match` fails.
  bool is_anchored() const { return is_anchored_; }

  /// Returns the length of the match at the start of `text`, or `no_match`. `text` must be in an arena.
  std::size_t match(std::string_view text) const {
    if (text.size() < prefix_size_ || (load_word(text.data()) & prefix_mask_) != prefix_) return no_match;
    std::size_t offset = prefix_size_;
    std::uint32_t bit = 1;
    for (const Run& run : runs_) {
      const std::size_t start = offset;
      const std::size_t stop = run.max_count < text.size() - offset ? offset + run.max_count : text.size();
      while (offset < stop && (runs_by_byte_[static_cast<unsigned char>(text[offset])] & bit) != 0) ++offset;
      std::size_t count = offset - start;
      if (offset < stop && static_cast<unsigned char>(text[offset]) >= 128) [[unlikely]] {
        offset = match_non_ascii(run, text, offset, count);
      }
      if (count < run.min_count) return no_match;
      bit <<= 1;
    }
    return is_end_anchored_ && offset != text.size() ? no_match : offset;
  }

 private:
  struct Run {
    CharSet set;
    std::uint32_t min_count;
    std::uint32_t max_count;
  };

  bool add_item(const RegexAst& ast, const Node& item);
  bool needs_backtracking() const;
  static std::size_t match_non_ascii(const Run& run, std::string_view text, std::size_t offset, std::size_t& count);

  /// Leading literal characters, compared as one word.
  std::uint64_t prefix_ = 0;
  std::uint64_t prefix_mask_ = 0;
  std::size_t prefix_size_ = 0;
  std::vector<Run> runs_;
  bool is_anchored_ = false;
  bool is_end_anchored_ = false;
  /// Indexed by ASCII byte: a bit for each run that accepts it.
  std::array<std::uint32_t, 256> runs_by_byte_{};
};

}  // namespace gatelang::runtime::patterns
