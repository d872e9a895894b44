#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>
#include <string_view>
#include <utility>

#include "text/padded_string.hpp"

namespace gatelang::node {

/// Mirrors the short strings that lib/tape.js holds, such as set members, codes and paths, so that they are not
/// created again. It is a direct-mapped cache, and a string replaces a slot's only after many consecutive misses.
class StringCache {
 public:
  static constexpr std::size_t max_bytes = 32;
  static constexpr std::uint32_t slot_count = 512;
  static constexpr std::uint32_t no_slot = UINT32_MAX;

  /// Returns the slot of `text`, which has 1 to `max_bytes` bytes. `max_bytes` must be readable from its start.
  [[gnu::always_inline]] std::uint32_t find(std::string_view text) {
    constexpr std::size_t half = runtime::max_short_string_size;
    const runtime::StringPrefix first(text);
    const runtime::StringPrefix second({text.data() + half, std::max(text.size(), half) - half});
    const std::uint64_t hash = (first.low + 31 * first.high + second.low + text.size()) * 0x9E3779B97F4A7C15U;
    const auto index = static_cast<std::uint32_t>(hash >> 55);
    Slot& slot = slots_[index];
    if (slot.words[0] == first.low && slot.words[1] == first.high && slot.words[2] == second.low &&
        slot.words[3] == second.high && slot.size == text.size()) {
      slot.miss_count = 0;
      return index;
    }
    const auto candidate = static_cast<std::uint16_t>(hash >> 39);
    slot.miss_count = slot.candidate == candidate ? static_cast<std::uint16_t>(slot.miss_count + 1) : 0;
    slot.candidate = candidate;
    if (slot.miss_count >= misses_before_admission) [[unlikely]]
      set_pending(index, text);
    return no_slot;
  }

  bool has_pending() const { return pending_index_ != no_slot; }
  /// Stores the last string that qualified, and returns its slot. No unread tape may refer to the cache.
  std::uint32_t admit_pending() {
    slots_[pending_index_] = pending_;
    return std::exchange(pending_index_, no_slot);
  }

  std::string_view get_text(std::uint32_t index) const {
    return {reinterpret_cast<const char*>(slots_[index].words.data()), slots_[index].size};
  }

 private:
  static constexpr std::uint16_t misses_before_admission = 32;

  struct Slot {
    /// The text, padded with zeros.
    std::array<std::uint64_t, max_bytes / 8> words = {};
    std::uint32_t size = 0;
    /// Part of the hash of the last string that missed.
    std::uint16_t candidate = 0;
    std::uint16_t miss_count = 0;
  };

  [[gnu::noinline]] void set_pending(std::uint32_t index, std::string_view text) {
    pending_index_ = index;
    pending_ = {.size = static_cast<std::uint32_t>(text.size())};
    std::memcpy(pending_.words.data(), text.data(), text.size());
  }

  std::uint32_t pending_index_ = no_slot;
  Slot pending_;
  std::array<Slot, slot_count> slots_ = {};
};

}  // namespace gatelang::node
