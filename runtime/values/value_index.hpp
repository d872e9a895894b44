#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <span>

#include "memory/arena.hpp"
#include "memory/budget.hpp"
#include "values/equality.hpp"
#include "values/value.hpp"

namespace gatelang::runtime {

/// A fixed-capacity hash table that maps each distinct value to its insertion index.
class ValueIndex {
 public:
  static constexpr std::uint32_t npos = UINT32_MAX;

  ValueIndex() = default;
  ValueIndex(std::size_t capacity, Arena& arena)
      : mask_(static_cast<std::uint32_t>(std::bit_ceil(capacity * (capacity < small_capacity ? 4 : 2) + 2) - 1)),
        slots_(arena.allocate_array<std::uint32_t>(std::size_t{mask_} + 1)),
        keys_(arena.allocate_array<Value>(capacity)) {
    std::fill_n(slots_, std::size_t{mask_} + 1, npos);
  }

  /// Returns the index of an existing key that equals `key`. Otherwise inserts `key` and returns `npos`.
  [[gnu::always_inline]] std::uint32_t add(Value key, Budget& budget) {
    const Probe found = probe(key, budget);
    if (*found.slot != npos) return *found.slot & mask_;
    keys_[size_] = key;
    *found.slot = found.tag | size_++;
    return npos;
  }

  [[gnu::always_inline]] std::uint32_t find(Value key, Budget& budget) const {
    const std::uint32_t entry = *probe(key, budget).slot;
    return entry == npos ? npos : entry & mask_;
  }

  /// Prefetches the slot of a key that will soon be added to a large table.
  void prefetch(Value key) const {
    if (is_short_string(key)) __builtin_prefetch(slots_ + (hash_short_string(key.text()) & mask_));
  }
  bool is_large() const { return mask_ > small_capacity * 16; }

  std::span<const Value> keys() const { return {keys_, size_}; }

 private:
  /// Below this capacity the load factor is halved, because a collision costs a mispredicted branch.
  static constexpr std::size_t small_capacity = 1024;

  /// A slot has the key's index in the bits of `mask_`. Its other bits are a hash tag, which avoids most key
  /// comparisons.
  struct Probe {
    std::uint32_t* slot;
    std::uint32_t tag;
  };

  struct StringMatcher {
    std::string_view text;
    [[gnu::always_inline]] bool operator()(const Value& key) const {
      return key.is(Kind::string) && equal_strings(text, key.text());
    }
  };

  static bool is_short_string(Value key) { return key.is(Kind::string) && key.size() <= max_short_string_size; }

  /// One multiplication, whose operands both depend on the seed. It need not agree with `hash`, because a short string
  /// equals only another short string.
  [[gnu::always_inline]] static std::uint64_t hash_short_string(std::string_view text) {
    const StringPrefix prefix(text);
    const std::uint64_t seed = get_hash_seed();
    const auto product =
        static_cast<__uint128_t>(prefix.low ^ seed) * ((prefix.high ^ std::rotl(seed, 32)) + text.size());
    const std::uint64_t folded = static_cast<std::uint64_t>(product) ^ static_cast<std::uint64_t>(product >> 64);
    return folded ^ (folded >> 32);
  }

  template <class IsKey>
  [[gnu::always_inline]] Probe search(std::uint64_t key_hash, IsKey is_key) const {
    const std::uint32_t tag = static_cast<std::uint32_t>(key_hash >> 32) & ~mask_;
    std::uint32_t slot_index = static_cast<std::uint32_t>(key_hash) & mask_;
    while (slots_[slot_index] != npos &&
           ((slots_[slot_index] & ~mask_) != tag || !is_key(keys_[slots_[slot_index] & mask_])))
      slot_index = (slot_index + 1) & mask_;
    return {slots_ + slot_index, tag};
  }

  [[gnu::always_inline]] Probe probe(Value key, Budget& budget) const {
    if (!is_short_string(key)) return probe_slow_path(key, budget);
    return search(hash_short_string(key.text()), StringMatcher{key.text()});
  }

  [[gnu::noinline]] Probe probe_slow_path(Value key, Budget& budget) const {
    // Collisions depend on the process's hash seed, so charging for them would make results nondeterministic.
    Budget unlimited_budget;
    const auto is_key = [&](const Value& candidate) { return equal(candidate, key, unlimited_budget); };
    return search(key.is(Kind::integer) ? mix_hash(get_hash_seed(), static_cast<std::uint64_t>(key.as_integer()))
                                        : hash(key, budget),
                  is_key);
  }

  std::uint32_t mask_ = 0;
  std::uint32_t size_ = 0;
  std::uint32_t* slots_ = nullptr;
  Value* keys_ = nullptr;
};

}  // namespace gatelang::runtime
