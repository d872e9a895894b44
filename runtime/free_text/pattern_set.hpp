#pragma once

#include <array>
#include <cstddef>
#include <string_view>
#include <vector>

#include "free_text/text_range.hpp"
#include "junk/prefilter/prefilter.hpp"
#include "junk/scanner.hpp"

namespace gatelang::runtime {

struct PatternMatch {
  TextRange range;
  const JunkRule* rule;
};

/// Finds all matches of the patterns of `without` lists. Immutable and thread-safe.
class PatternSet {
 public:
  /// Every rule must have a pattern.
  explicit PatternSet(std::vector<JunkRule> rules, bool uses_fast_paths = true);

  /// Returns the matches in `text` and in its form with escapes decoded, sorted, with overlapping matches merged.
  /// `text` must be in an arena. Throws LimitExceeded.
  std::vector<PatternMatch> find_matches(std::string_view text, Budget& budget) const;

 private:
  /// A match is at least `min_size` bytes of `alphabet`, so only such runs are searched. If `min_size` is 0, the
  /// whole text is searched.
  struct RunFilter {
    std::array<bool, 256> alphabet = {};
    std::size_t min_size = 0;
  };

  static RunFilter make_run_filter(const patterns::RegexAst& ast);
  void append_matches(std::string_view text, Budget& budget, std::vector<PatternMatch>& matches) const;
  std::vector<TextRange> find_rule_matches(std::size_t rule_index, std::string_view text, Budget& budget) const;

  std::vector<JunkRule> rules_;
  patterns::Prefilter prefilter_;
  std::vector<RunFilter> run_filters_;
  bool uses_fast_paths_;
};

}  // namespace gatelang::runtime
