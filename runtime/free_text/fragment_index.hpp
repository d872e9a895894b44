#pragma once

#include <bitset>
#include <cstddef>
#include <string>
#include <string_view>
#include <unordered_set>
#include <vector>

#include "free_text/text_range.hpp"

namespace gatelang::runtime {

/// Finds truncated, escaped and partial copies of matches, which their patterns no longer match. It ignores ASCII case.
class FragmentIndex {
 public:
  FragmentIndex() = default;
  FragmentIndex(const FragmentIndex&) = delete;
  FragmentIndex& operator=(const FragmentIndex&) = delete;

  void add_match(std::string_view match);

  /// Returns the maximal ranges of `text` that consist of fragments, or of a match's prefix or suffix at an ellipsis.
  std::vector<TextRange> find_fragments(std::string_view text) const;
  /// Returns those ranges of `find_fragments` that are a whole match or that an ellipsis truncates.
  std::vector<TextRange> find_copies(std::string_view text) const;
  /// Whether `text` is within a match, or starts or ends with less than a fragment of one.
  bool overlaps_match(std::string_view text) const;

 private:
  static constexpr std::size_t fragment_size = 8;

  void add_fragments(std::string_view match);

  /// In lower case. The other sets point into it.
  std::unordered_set<std::string> matches_;
  std::unordered_set<std::string_view> fragments_;
  std::unordered_set<std::string_view> prefixes_;
  std::unordered_set<std::string_view> suffixes_;
  std::bitset<fragment_size + 1> fragment_sizes_;
};

}  // namespace gatelang::runtime
