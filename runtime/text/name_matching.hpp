#pragma once

// Comparison of keys and set members that are not written exactly as declared.

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <string>
#include <string_view>

namespace gatelang::runtime {

/// Longer texts are never compared by edit distance.
inline constexpr std::size_t max_edit_length = 64;

/// Counts insertions, deletions, substitutions and adjacent transpositions. Neither length exceeds `max_edit_length`.
template <class Text>
std::size_t compute_edit_distance(const Text& lhs, const Text& rhs) {
  std::array<std::array<std::size_t, max_edit_length + 1>, 3> rows;
  std::iota(rows[0].begin(), rows[0].end(), std::size_t{0});
  for (std::size_t i = 1; i <= lhs.size(); ++i) {
    auto& row = rows[i % 3];
    const auto& previous = rows[(i - 1) % 3];
    row[0] = i;
    for (std::size_t j = 1; j <= rhs.size(); ++j) {
      row[j] = std::min({previous[j] + 1, row[j - 1] + 1, previous[j - 1] + (lhs[i - 1] == rhs[j - 1] ? 0 : 1)});
      if (i > 1 && j > 1 && lhs[i - 1] == rhs[j - 2] && lhs[i - 2] == rhs[j - 1])
        row[j] = std::min(row[j], rows[(i - 2) % 3][j - 2] + 1);
    }
  }
  return rows[lhs.size() % 3][rhs.size()];
}

/// Removes leading and trailing Unicode white space from valid UTF-8.
std::string_view trim_padding(std::string_view text);

/// Lowercases valid UTF-8, and removes its padding and the separators (`_`, `-`, space) between words. A separator
/// that may carry meaning is retained: `A-`, `-1` and `1-2` differ from `A`, `1` and `12`.
std::string normalize_spelling(std::string_view text);

/// A view of normalized text, with a summary that rules out most misspelling candidates in constant time.
struct SpellingKey {
  SpellingKey() = default;
  explicit SpellingKey(std::string_view normalized);

  std::string_view text;
  /// In code points.
  std::uint32_t length = 0;
  /// Bit `c % 32` is set for each code point `c`.
  std::uint32_t signature = 0;
};

/// True if the keys are equal or differ by a probable typing error: one edit from 3 code points up, two edits from 8,
/// or a plural ending. Numbered keys (`line1`, `line2`) and pairs such as `min_price` and `max_price` are distinct.
bool is_misspelling(SpellingKey lhs, SpellingKey rhs);

/// Ranks suggestions: 0 for equal keys, at most 1 if one contains the other, and at most 2 otherwise.
double compute_dissimilarity(SpellingKey lhs, SpellingKey rhs);

}  // namespace gatelang::runtime
