#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

#include "memory/budget.hpp"
#include "quotes/folded_text.hpp"

namespace gatelang::runtime {

struct QuoteMatch {
  /// The first occurrence, in the source's bytes.
  ByteRange range;
  /// The number of occurrences that do not overlap.
  std::size_t count = 0;
};

/// Searches one source for one quote. The arguments of the constructor must outlive it.
class QuoteSearch {
 public:
  QuoteSearch(std::string_view source, const FoldedSource& folded_source, std::string_view quote, Budget& budget);

  /// If `is_exact` is true, an occurrence must also have the quote's bytes.
  std::optional<QuoteMatch> find_match(bool is_exact);
  /// Returns the complete words of the source that most resemble the quote, or an empty string if none do.
  std::string_view find_nearest_passage();

 private:
  bool has_same_dashes(ByteRange key_range);
  ByteRange get_source_range(ByteRange key_range) const;
  ByteRange expand_to_words(ByteRange key_range) const;

  std::string_view source_;
  const FoldedSource& folded_source_;
  const FoldedText& source_text_;
  std::string_view quote_;
  Budget& budget_;
  FoldedText quote_text_;
  /// The key offset in the quote at which `has_same_dashes` last failed.
  std::size_t last_mismatch_ = 0;
};

}  // namespace gatelang::runtime
