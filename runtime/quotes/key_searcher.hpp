#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "memory/budget.hpp"
#include "quotes/folded_text.hpp"

namespace gatelang::runtime {

/// Enumerates the occurrences of a pattern in a source's key, overlapping ones included, in linear time. It is the
/// Knuth-Morris-Pratt algorithm, with a vector scan for the pattern's rarest bytes wherever no prefix has matched.
class KeySearcher {
 public:
  /// `pattern` must not be empty.
  KeySearcher(const FoldedSource& source, std::string_view pattern, Budget& budget);

  std::optional<ByteRange> find_next();
  /// Excludes the occurrences that overlap the last one.
  void skip_overlaps() { matched_size_ = 0; }

 private:
  /// Returns the first offset from `cursor_` at which the probes may match.
  std::size_t find_candidate() const;
  std::size_t extend_match(std::size_t matched_size, char byte) const;

  std::string_view key_;
  std::string_view pattern_;
  /// `borders_[n]` is the size of the longest proper prefix of the first `n` bytes that is also their suffix.
  std::vector<std::uint32_t> borders_;
  /// Offsets in the pattern.
  std::array<std::size_t, 3> probes_ = {};
  std::size_t cursor_ = 0;
  std::size_t matched_size_ = 0;
};

}  // namespace gatelang::runtime
