#include "quotes/quote_search.hpp"

#include <algorithm>
#include <bitset>
#include <cstdint>
#include <functional>
#include <ranges>
#include <vector>

#include "quotes/key_searcher.hpp"
#include "text/folding.hpp"
#include "text/utf8.hpp"

namespace gatelang::runtime {
namespace {

constexpr std::uint8_t dash_flags = FoldedText::dash | FoldedText::optional_hyphen;

/// Returns `gap` without the white space at its ends.
ByteRange find_dashes(std::string_view gap) {
  ByteRange dashes{gap.size(), gap.size()};
  for (std::string_view rest = gap; !rest.empty();) {
    const std::size_t offset = gap.size() - rest.size();
    if (is_spacing(classify_character(take_code_point(rest)))) continue;
    dashes = {std::min(dashes.start, offset), gap.size() - rest.size()};
  }
  return dashes;
}

/// A hashed set of the 3-byte substrings of a text.
using TrigramSet = std::bitset<4096>;

TrigramSet collect_trigrams(std::string_view text) {
  TrigramSet trigrams;
  std::uint32_t window = 0;
  for (std::size_t index = 0; index < text.size(); ++index) {
    window = (window << 8 | static_cast<unsigned char>(text[index])) & 0xFFFFFF;
    if (index >= 2) trigrams.set((window * 0x9E3779B1U) >> 20);
  }
  return trigrams;
}

/// Returns the parts of `key` to search for: its thirds, and then its longest words.
std::vector<std::string_view> select_anchors(std::string_view key) {
  constexpr std::size_t min_anchor_size = 3;
  constexpr std::size_t max_word_count = 3;
  std::vector<std::string_view> words;
  for (const auto word : std::views::split(key, ' ')) words.emplace_back(word.begin(), word.end());
  std::ranges::stable_sort(words, std::greater(), [](std::string_view word) { return word.size(); });
  const std::size_t third = key.size() / 3;
  std::vector anchors{key.substr(0, third), key.substr(key.size() - third), key.substr(third, third)};
  anchors.insert(anchors.end(), words.begin(), words.begin() + std::min(words.size(), max_word_count));
  std::erase_if(anchors, [](std::string_view anchor) { return anchor.size() < min_anchor_size; });
  return anchors;
}

}  // namespace

QuoteSearch::QuoteSearch(std::string_view source, const FoldedSource& folded_source, std::string_view quote,
                         Budget& budget)
    : source_(source),
      folded_source_(folded_source),
      source_text_(folded_source.get_folded_text()),
      quote_(quote),
      budget_(budget) {
  budget.charge(quote.size());
  quote_text_ = fold_text(quote);
}

bool QuoteSearch::has_same_dashes(ByteRange key_range) {
  const std::size_t size = quote_text_.key.size();
  const auto differs = [&](std::size_t offset) {
    const int expected = quote_text_.flags[offset] & dash_flags;
    const int actual = source_text_.flags[key_range.start + offset] & dash_flags;
    // The source may have a dash next to the quote.
    const bool is_outside = expected == 0 && (offset == 0 || offset == size);
    return (expected ^ actual) == FoldedText::dash && !is_outside;
  };
  // In repetitive text, every candidate fails at the same offset.
  if (differs(last_mismatch_)) return false;
  std::size_t offset = 0;
  while (offset <= size && !differs(offset)) ++offset;
  budget_.charge(offset / 4);
  if (offset <= size) last_mismatch_ = offset;
  return offset > size;
}

ByteRange QuoteSearch::get_source_range(ByteRange key_range) const {
  ByteRange range = source_text_.get_source_range(source_, key_range);
  const std::size_t key_size = source_text_.key.size();
  // A dash at an end of the quote is not in its key, so it is taken from the gap next to the match.
  if ((quote_text_.flags.front() & dash_flags) != 0) {
    const std::size_t gap_start =
        key_range.start == 0 ? 0 : source_text_.get_source_range(source_, {0, key_range.start}).end;
    range.start = gap_start + find_dashes(ByteRange{gap_start, range.start}.slice(source_)).start;
  }
  if ((quote_text_.flags.back() & dash_flags) != 0) {
    const std::size_t gap_end = key_range.end == key_size
                                    ? source_.size()
                                    : source_text_.get_source_range(source_, {key_range.end, key_size}).start;
    range.end += find_dashes(ByteRange{range.end, gap_end}.slice(source_)).end;
  }
  return range;
}

std::optional<QuoteMatch> QuoteSearch::find_match(bool is_exact) {
  if (quote_text_.key.empty()) return std::nullopt;
  QuoteMatch match;
  std::size_t last_byte_mismatch = 0;
  const auto has_same_bytes = [&](ByteRange key_range) {
    const std::string_view text = get_source_range(key_range).slice(source_);
    if (text.size() != quote_.size() || text[last_byte_mismatch] != quote_[last_byte_mismatch]) return false;
    budget_.charge_bytes(text.size());
    const auto offset = static_cast<std::size_t>(std::ranges::mismatch(text, quote_).in1 - text.begin());
    if (offset < text.size()) last_byte_mismatch = offset;
    return offset == text.size();
  };
  KeySearcher searcher(folded_source_, quote_text_.key, budget_);
  while (const std::optional<ByteRange> candidate = searcher.find_next()) {
    budget_.charge(2);
    if (!source_text_.is_boundary(candidate->start) || !source_text_.is_boundary(candidate->end)) continue;
    if ((is_exact && !has_same_bytes(*candidate)) || !has_same_dashes(*candidate)) continue;
    if (match.count++ == 0) match.range = get_source_range(*candidate);
    searcher.skip_overlaps();
  }
  return match.count > 0 ? std::optional(match) : std::nullopt;
}

ByteRange QuoteSearch::expand_to_words(ByteRange key_range) const {
  constexpr std::size_t max_extension = 40;
  const auto is_limit = [&](std::size_t offset, std::size_t extension) {
    return extension < max_extension ? source_text_.is_boundary(offset)
                                     : (source_text_.flags[offset] & FoldedText::inside_cluster) == 0;
  };
  for (std::size_t extension = 0; !is_limit(key_range.start, extension) && key_range.start > 0; ++extension)
    --key_range.start;
  for (std::size_t extension = 0; !is_limit(key_range.end, extension); ++extension) ++key_range.end;
  if (source_text_.key[key_range.start] == ' ' && key_range.start + 1 < key_range.end) ++key_range.start;
  if (source_text_.key[key_range.end - 1] == ' ' && key_range.start + 1 < key_range.end) --key_range.end;
  return key_range;
}

std::string_view QuoteSearch::find_nearest_passage() {
  constexpr std::size_t max_compared_size = 240;
  constexpr std::size_t max_candidates_per_anchor = 64;
  const std::string_view key = std::string_view(quote_text_.key).substr(0, max_compared_size);
  const TrigramSet trigrams = collect_trigrams(key);
  const std::size_t max_score = trigrams.count();
  std::size_t best_score = 0;
  ByteRange best_range;
  for (const std::string_view anchor : select_anchors(key)) {
    const auto anchor_offset = static_cast<std::size_t>(anchor.data() - key.data());
    KeySearcher searcher(folded_source_, anchor, budget_);
    for (std::size_t count = 0; count < max_candidates_per_anchor; ++count) {
      const std::optional<ByteRange> found = searcher.find_next();
      if (!found) break;
      budget_.charge(key.size() / 4);
      const ByteRange range{found->start - std::min(found->start, anchor_offset),
                            std::min(found->start + key.size() - anchor_offset, source_text_.key.size())};
      const std::size_t score = (collect_trigrams(range.slice(source_text_.key)) & trigrams).count();
      if (score <= best_score) continue;
      best_score = score;
      best_range = range;
    }
    if (best_score * 4 >= max_score * 3) break;
  }
  if (best_score == 0 || best_score * 4 < max_score) return {};
  return source_text_.get_source_range(source_, expand_to_words(best_range)).slice(source_);
}

}  // namespace gatelang::runtime
