#include "regex/char_set.hpp"

#include <algorithm>
#include <iterator>

namespace gatelang::runtime::patterns {

CharSet::CharSet(std::initializer_list<CharRange> ranges) {
  ranges_.reserve(ranges.size());
  for (const CharRange range : ranges) add(range);
}

CharSet CharSet::from_escape(char letter) {
  if (letter == 'd') return {{'0', '9'}};
  if (letter == 'w') return {{'0', '9'}, {'A', 'Z'}, {'_', '_'}, {'a', 'z'}};
  return {{'\t', '\r'},     {' ', ' '},       {0xA0, 0xA0},     {0x1680, 0x1680}, {0x2000, 0x200A},
          {0x2028, 0x2029}, {0x202F, 0x202F}, {0x205F, 0x205F}, {0x3000, 0x3000}, {0xFEFF, 0xFEFF}};
}

CharSet CharSet::make_line_terminators() { return {{'\n', '\n'}, {'\r', '\r'}, {0x2028, 0x2029}}; }

void CharSet::add(CharRange range) {
  const auto from =
      std::ranges::partition_point(ranges_, [&](CharRange existing) { return existing.last + 1 < range.first; });
  auto to = from;
  for (; to != ranges_.end() && to->first <= range.last + 1; ++to) {
    range = {std::min(range.first, to->first), std::max(range.last, to->last)};
  }
  ranges_.insert(ranges_.erase(from, to), range);
}

void CharSet::add(const CharSet& other) {
  std::vector<CharRange> sorted;
  sorted.reserve(ranges_.size() + other.ranges_.size());
  std::ranges::merge(ranges_, other.ranges_, std::back_inserter(sorted), {}, &CharRange::first, &CharRange::first);
  ranges_.clear();
  for (const CharRange range : sorted) {
    if (ranges_.empty() || ranges_.back().last + 1 < range.first) ranges_.push_back(range);
    ranges_.back().last = std::max(ranges_.back().last, range.last);
  }
}

CharSet CharSet::complement() const {
  CharSet gaps;
  gaps.ranges_.reserve(ranges_.size() + 1);
  char32_t next = 0;
  for (const CharRange range : ranges_) {
    if (range.first > next) gaps.ranges_.push_back({next, range.first - 1});
    next = range.last + 1;
  }
  if (next <= max_code_point) gaps.ranges_.push_back({next, max_code_point});
  return gaps;
}

CharSet CharSet::subtract(const CharSet& other) const {
  CharSet outside = complement();
  outside.add(other);
  return outside.complement();
}

std::array<bool, 256> CharSet::to_byte_table() const {
  std::array<bool, 256> table{};
  const bool has_non_ascii = overlaps(CharRange{0x80, 0x10FFFF});
  for (char32_t byte = 0; byte < table.size(); ++byte) table[byte] = byte < 0x80 ? contains(byte) : has_non_ascii;
  return table;
}

bool CharSet::overlaps(CharRange other) const {
  const auto range =
      std::ranges::partition_point(ranges_, [&](CharRange existing) { return existing.last < other.first; });
  return range != ranges_.end() && range->first <= other.last;
}

bool CharSet::overlaps(const CharSet& other) const {
  return std::ranges::any_of(ranges_, [&](CharRange range) { return other.overlaps(range); });
}

}  // namespace gatelang::runtime::patterns
