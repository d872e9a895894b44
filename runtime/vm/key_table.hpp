#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <span>
#include <string_view>

#include "memory/arena.hpp"
#include "text/name_matching.hpp"
#include "values/value.hpp"
#include "values/value_index.hpp"
#include "vm/key_matcher.hpp"

namespace gatelang::runtime {

/// What happens when an object lacks a declared key.
enum class KeyRole : std::uint8_t {
  /// The record fails.
  required,
  /// The field's `else` supplies a value.
  defaulted,
  optional,
  /// Its value is never read: a computed field, or a given that the guard does not use.
  unused,
};

/// Maps the members of a set, or the keys of a record, to their indexes.
class KeyTable {
 public:
  /// The data of `keys` must outlive the table. A repeated key is stored once.
  KeyTable(std::span<const Value> keys, Arena& arena);

  std::span<const Value> keys() const { return exact_.keys(); }
  [[gnu::always_inline]] std::uint32_t find(Value key, Budget& budget) const { return exact_.find(key, budget); }
  /// Returns the key that equals `value`, or null.
  [[gnu::always_inline]] const Value* find_member(const Value& value, Budget& budget) const {
    if (matchers_ != nullptr && value.is(Kind::string)) [[likely]] {
      const KeyMatcher& matcher = matchers_[matcher_indexes_[compute_matcher_slot(value.text())]];
      if (matcher.matches(value.text())) [[likely]]
        return &matcher.key();
    }
    return find_member_slow_path(value, budget);
  }
  /// Gives a small set of strings a direct-mapped table, so that `find_member` compares one key.
  void build_matchers(Arena& arena);
  /// Returns the index of the key that equals `text` ignoring padding; otherwise also ignoring letter case; otherwise
  /// also ignoring word separators. Returns `ValueIndex::npos` if none matches, or several match at the same level.
  std::uint32_t find_in_any_spelling(std::string_view text, Budget& budget) const;

  SpellingKey get_spelling(std::size_t index) const { return entries_[index].spelling; }
  KeyRole get_role(std::size_t index) const { return entries_[index].role; }
  void set_role(std::size_t index, KeyRole role) { entries_[index].role = role; }

 private:
  struct Entry {
    SpellingKey spelling = {};
    /// The index of the next key with the same normalized spelling.
    std::uint32_t next = ValueIndex::npos;
    KeyRole role = KeyRole::required;
  };

  static constexpr unsigned matcher_slot_bits = 8;

  /// Hashes the size and the first and last eight bytes of `text`.
  [[gnu::always_inline]] std::size_t compute_matcher_slot(std::string_view text) const {
    const std::uint64_t first = StringPrefix(text).low;
    const std::uint64_t last = StringPrefix({text.data() + std::max<std::size_t>(text.size(), 8) - 8, text.size()}).low;
    return static_cast<std::size_t>(((first + std::rotl(last, 29) + text.size()) * multiplier_) >>
                                    (64 - matcher_slot_bits));
  }
  const Value* find_member_slow_path(Value value, Budget& budget) const;

  const KeyMatcher* matchers_ = nullptr;
  /// For each slot, the index of a key that hashes to it, or of any key if none does.
  std::uint8_t* matcher_indexes_ = nullptr;
  std::uint64_t multiplier_ = 0;
  ValueIndex exact_;
  ValueIndex normalized_;
  /// For each key of `normalized_`, the start of its chain in `entries_`.
  std::uint32_t* chain_heads_;
  Entry* entries_;
};

}  // namespace gatelang::runtime
