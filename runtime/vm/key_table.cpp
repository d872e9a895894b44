#include "vm/key_table.hpp"

#include <algorithm>
#include <memory>
#include <string>
#include <utility>

#include "text/utf8.hpp"

namespace gatelang::runtime {

KeyTable::KeyTable(std::span<const Value> keys, Arena& arena)
    : exact_(keys.size(), arena),
      normalized_(keys.size(), arena),
      chain_heads_(arena.allocate_array<std::uint32_t>(keys.size())),
      entries_(arena.allocate_array<Entry>(keys.size())) {
  std::uninitialized_fill_n(entries_, keys.size(), Entry{});
  Budget unlimited_budget;
  for (const Value key : keys) {
    // An `enum` of a JSON Schema may repeat a value.
    const auto index = static_cast<std::uint32_t>(exact_.keys().size());
    if (exact_.add(key, unlimited_budget) != ValueIndex::npos || !key.is(Kind::string)) continue;
    const std::string normalized = normalize_spelling(key.text());
    const std::string_view stored = normalized == key.text() ? key.text() : arena.copy_text(normalized);
    entries_[index].spelling = SpellingKey(stored);
    const std::uint32_t chain = normalized_.add(Value::string(stored), unlimited_budget);
    if (chain == ValueIndex::npos) {
      chain_heads_[normalized_.keys().size() - 1] = index;
    } else {
      entries_[index].next = std::exchange(chain_heads_[chain], index);
    }
  }
}

void KeyTable::build_matchers(Arena& arena) {
  constexpr std::size_t slot_count = std::size_t{1} << matcher_slot_bits;
  constexpr std::size_t max_key_count = slot_count / 8;
  constexpr int max_attempts = 8;
  constexpr std::uint64_t first_multiplier = 0x9E3779B97F4A7C15U;
  const auto is_string = [](Value key) { return key.is(Kind::string); };
  if (matchers_ != nullptr || keys().empty() || keys().size() > max_key_count ||
      !std::ranges::all_of(keys(), is_string))
    return;
  KeyMatcher* const matchers = arena.allocate_array<KeyMatcher>(keys().size());
  for (std::size_t index = 0; index < keys().size(); ++index) std::construct_at(matchers + index, keys()[index]);
  matchers_ = matchers;
  matcher_indexes_ = arena.allocate_array<std::uint8_t>(slot_count);
  // If every multiplier has a collision, the displaced keys take the slow path.
  multiplier_ = 1;
  for (int attempt = 0; attempt < max_attempts; ++attempt) {
    multiplier_ *= first_multiplier;
    std::fill_n(matcher_indexes_, slot_count, 0);
    bool has_collision = false;
    for (std::size_t index = keys().size(); index-- > 0;) {
      std::uint8_t& entry = matcher_indexes_[compute_matcher_slot(keys()[index].text())];
      has_collision |= std::exchange(entry, static_cast<std::uint8_t>(index)) != 0;
    }
    if (!has_collision) return;
  }
}

const Value* KeyTable::find_member_slow_path(Value value, Budget& budget) const {
  const std::uint32_t index = find(value, budget);
  return index == ValueIndex::npos ? nullptr : &keys()[index];
}

std::uint32_t KeyTable::find_in_any_spelling(std::string_view text, Budget& budget) const {
  budget.charge_bytes(text.size());
  std::string normalized = normalize_spelling(text);
  const std::size_t size = normalized.size();
  normalized.append(max_short_string_size, '\0');
  const std::uint32_t chain = normalized_.find(Value::string({normalized.data(), size}), budget);
  if (chain == ValueIndex::npos) return ValueIndex::npos;
  const std::uint32_t head = chain_heads_[chain];
  if (entries_[head].next == ValueIndex::npos) return head;

  const std::string_view trimmed = trim_padding(text);
  const std::string lowered = to_lower(trimmed);
  std::uint32_t match = ValueIndex::npos;
  std::size_t match_count = 0;
  for (std::uint32_t index = head; index != ValueIndex::npos; index = entries_[index].next) {
    const std::string_view key = keys()[index].text();
    budget.charge_bytes(key.size());
    if (key == trimmed) return index;
    if (to_lower(key) != lowered) continue;
    match = index;
    ++match_count;
  }
  return match_count == 1 ? match : ValueIndex::npos;
}

}  // namespace gatelang::runtime
