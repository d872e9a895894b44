#include "junk/prefilter/nibble_filter.hpp"

#include <bit>
#include <limits>

#include "junk/prefilter/bytes.hpp"

namespace gatelang::runtime::patterns {
namespace {

constexpr std::uint16_t any_nibble = 0xFFFF;

constexpr auto low_nibble_frequency = [] {
  std::array<float, 16> frequency{};
  for (std::size_t byte = 0; byte < byte_frequency.size(); ++byte) frequency[byte % 16] += byte_frequency[byte];
  return frequency;
}();

float sum_byte_frequencies(unsigned all_lows, unsigned highs) {
  float frequency = 0;
  for (unsigned lows = all_lows; lows != 0; lows &= lows - 1) {
    if (highs == any_nibble) {
      frequency += low_nibble_frequency[std::countr_zero(lows)];
      continue;
    }
    for (unsigned rest = highs; rest != 0; rest &= rest - 1) {
      frequency += byte_frequency[16 * std::countr_zero(rest) + std::countr_zero(lows)];
    }
  }
  return frequency;
}

}  // namespace

NibbleFilter::Bucket NibbleFilter::widen_bucket(Bucket bucket, const Window& window) const {
  for (std::size_t position = 0; position < width_; ++position) {
    NibbleMasks& masks = bucket[position];
    if (position >= window.size) {
      masks = {any_nibble, any_nibble, 1};
      continue;
    }
    const unsigned byte = window.literal.bytes[window.offset + position];
    const unsigned other_case = byte | (window.literal.masks[window.offset + position] ^ Literal::exact);
    const unsigned new_lows = 1U << byte % 16 & ~masks.low_nibbles;
    const unsigned new_highs =
        (position < exact_position_count ? 1U << byte / 16 | 1U << other_case / 16 : any_nibble) & ~masks.high_nibbles;
    if (new_highs != 0) masks.frequency += sum_byte_frequencies(masks.low_nibbles, new_highs);
    masks.high_nibbles |= new_highs;
    masks.frequency += sum_byte_frequencies(new_lows, masks.high_nibbles);
    masks.low_nibbles |= new_lows;
  }
  return bucket;
}

float NibbleFilter::estimate_probability(const Bucket& bucket) const {
  float product = 1;
  for (std::size_t position = 0; position < width_; ++position) product *= bucket[position].frequency;
  // Capitals are rare, but not after a space.
  constexpr float capital_after_space_factor = 6;
  const bool starts_with_space = (bucket[0].low_nibbles >> ' ' % 16 & bucket[0].high_nibbles >> ' ' / 16 & 1) != 0;
  return starts_with_space && width_ == exact_position_count ? product * capital_after_space_factor : product;
}

float NibbleFilter::estimate_probability() const {
  float sum = 0;
  for (const Bucket& bucket : buckets_) sum += estimate_probability(bucket);
  return sum;
}

void NibbleFilter::add(const Window& window) {
  Bucket* best = nullptr;
  float min_cost = std::numeric_limits<float>::infinity();
  for (Bucket& bucket : buckets_) {
    const bool empty = bucket[0].low_nibbles == 0;
    const float cost =
        estimate_probability(widen_bucket(bucket, window)) - estimate_probability(bucket) + (empty ? reserve_ : 0);
    if (cost < min_cost) {
      best = &bucket;
      min_cost = cost;
    }
    if (empty || cost == 0) break;
  }
  *best = widen_bucket(*best, window);
}

NibbleFilter::Table NibbleFilter::build_table(std::size_t position, std::uint16_t NibbleMasks::* half) const {
  Table buckets_by_bits{};
  for (std::size_t bits = 0; bits < buckets_by_bits.size(); ++bits) {
    for (std::size_t bucket = 0; bucket < buckets_.size(); ++bucket) {
      buckets_by_bits[bits] |= (buckets_[bucket][position].*half >> bits & 1) << bucket;
    }
  }
  return buckets_by_bits;
}

}  // namespace gatelang::runtime::patterns
