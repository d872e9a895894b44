#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "junk/prefilter/literals.hpp"

namespace gatelang::runtime::patterns {

/// Rejects most offsets of a text for many literals at once, like Hyperscan's Teddy. Each literal assigns a window of
/// its bytes to one of eight buckets. For each window position, two 16-entry tables map a byte's low and high nibble to
/// the buckets that accept it. One vector shuffle looks up one table.
class NibbleFilter {
 public:
  static constexpr std::size_t max_width = 8;
  /// Positions from this index on test only the low nibble, which takes a third of the instructions.
  static constexpr std::size_t exact_position_count = 2;
  using Table = std::array<std::uint8_t, 16>;

  /// A range of a literal's bytes. A wider filter accepts any byte after it.
  struct Window {
    const Literal& literal;
    std::size_t offset;
    std::size_t size;
  };

  /// An empty bucket is used only if that lowers the pass probability by more than `reserve`.
  NibbleFilter(std::size_t width, float reserve) : width_(width), reserve_(reserve) {}

  /// Estimates the probability that an offset passes a filter that has only `window`.
  float estimate_probability(const Window& window) const { return estimate_probability(widen_bucket({}, window)); }
  /// Estimates the probability that an offset passes this filter.
  float estimate_probability() const;
  void add(const Window& window);

  Table get_low_table(std::size_t position) const { return build_table(position, &NibbleMasks::low_nibbles); }
  Table get_high_table(std::size_t position) const { return build_table(position, &NibbleMasks::high_nibbles); }

 private:
  /// The nibbles that one bucket accepts at one position.
  struct NibbleMasks {
    std::uint16_t low_nibbles = 0;
    std::uint16_t high_nibbles = 0;
    float frequency = 0;
  };
  using Bucket = std::array<NibbleMasks, max_width>;

  Bucket widen_bucket(Bucket bucket, const Window& window) const;
  float estimate_probability(const Bucket& bucket) const;
  Table build_table(std::size_t position, std::uint16_t NibbleMasks::* half) const;

  std::size_t width_;
  float reserve_;
  std::array<Bucket, 8> buckets_{};
};

}  // namespace gatelang::runtime::patterns
