#include "quotes/key_searcher.hpp"

#include <algorithm>

#include "text/simd.hpp"

namespace gatelang::runtime {

KeySearcher::KeySearcher(const FoldedSource& source, std::string_view pattern, Budget& budget)
    : key_(source.get_folded_text().key), pattern_(pattern) {
  budget.charge(pattern.size());
  budget.charge_bytes(key_.size() / 4);
  borders_.resize(pattern.size() + 1);
  for (std::size_t size = 2; size <= pattern.size(); ++size)
    borders_[size] = static_cast<std::uint32_t>(extend_match(borders_[size - 1], pattern[size - 1]));
  // One probe for each third, because adjacent bytes are correlated.
  for (std::size_t index = 0; index < probes_.size(); ++index) {
    const std::size_t start = pattern.size() * index / probes_.size();
    const std::size_t end = pattern.size() * (index + 1) / probes_.size();
    const auto rarest = std::ranges::min_element(pattern.begin() + start, pattern.begin() + end, {},
                                                 [&](char byte) { return source.get_frequency(byte); });
    probes_[index] = static_cast<std::size_t>(rarest - pattern.begin());
  }
}

std::size_t KeySearcher::extend_match(std::size_t matched_size, char byte) const {
  while (matched_size > 0 && pattern_[matched_size] != byte) matched_size = borders_[matched_size];
  return pattern_[matched_size] == byte ? matched_size + 1 : 0;
}

std::size_t KeySearcher::find_candidate() const {
  const auto [first, second, third] = probes_;
  const ByteVector first_byte = ByteVector{} + static_cast<signed char>(pattern_[first]);
  const ByteVector second_byte = ByteVector{} + static_cast<signed char>(pattern_[second]);
  const ByteVector third_byte = ByteVector{} + static_cast<signed char>(pattern_[third]);
  const auto test_block = [&](const char* block) -> ByteVector {
    return (load_bytes(block + first) == first_byte) & (load_bytes(block + second) == second_byte) &
           (load_bytes(block + third) == third_byte);
  };
  std::size_t offset = cursor_;
  for (; offset + pattern_.size() + 4 * lane_count <= key_.size(); offset += 4 * lane_count) {
    const char* const block = key_.data() + offset;
    if (!has_nonzero_lane(test_block(block) | test_block(block + lane_count) | test_block(block + 2 * lane_count) |
                          test_block(block + 3 * lane_count)))
      continue;
    while (!has_nonzero_lane(test_block(key_.data() + offset))) offset += lane_count;
    return offset + find_first_lane(test_block(key_.data() + offset));
  }
  return offset;
}

std::optional<ByteRange> KeySearcher::find_next() {
  while (cursor_ < key_.size()) {
    if (matched_size_ == 0) cursor_ = find_candidate();
    do {
      matched_size_ = extend_match(matched_size_, key_[cursor_++]);
      if (matched_size_ == pattern_.size()) {
        matched_size_ = borders_.back();
        return ByteRange{cursor_ - pattern_.size(), cursor_};
      }
    } while (matched_size_ > 0 && cursor_ < key_.size());
  }
  return std::nullopt;
}

}  // namespace gatelang::runtime
