#include "junk/prefilter/literal_scanner.hpp"

#include <algorithm>
#include <bit>
#include <optional>
#include <ranges>
#include <span>
#include <utility>

namespace gatelang::runtime::patterns {
namespace {

/// A byte below this frequency is selective alone. Its window accepts any second byte, so such windows share buckets.
constexpr float rare_byte_frequency = 2e-4F;
constexpr float pair_reserve = 3e-4F;
constexpr float word_reserve = 3e-6F;
/// Above this pass probability, false candidates cost more than a HashFilter.
constexpr float max_word_probability = 0.01F;

bool is_rare_ascii_byte(const Literal& literal, std::size_t offset) {
  return literal.bytes[offset] < 128 && literal.get_frequency_at(offset) < rare_byte_frequency;
}

NibbleFilter::Window select_pair_window(const Literal& literal) {
  for (std::size_t offset = 0; offset < literal.size; ++offset) {
    if (literal.size == 1 || is_rare_ascii_byte(literal, offset)) return {literal, offset, 1};
  }
  const auto get_pair_frequency = [&](std::size_t offset) {
    return literal.get_frequency_at(offset) * literal.get_frequency_at(offset + 1);
  };
  std::size_t best = 0;
  // Ties select the last pair, because non-ASCII characters differ most in their last bytes.
  for (std::size_t offset = 1; offset + 1 < literal.size; ++offset) {
    if (get_pair_frequency(offset) <= get_pair_frequency(best)) best = offset;
  }
  return {literal, best, 2};
}

std::optional<std::size_t> select_word_offset(const Literal& literal, const NibbleFilter& words, std::size_t key_size) {
  std::optional<std::size_t> best;
  float min_cost = 1;
  for (std::size_t offset = 0;
       offset + key_size <= literal.size && (!best || offset + NibbleFilter::max_width <= literal.size); ++offset) {
    const auto key = literal.bytes.begin() + offset;
    if (std::any_of(key, key + key_size, [](std::uint8_t byte) { return byte >= 128; })) continue;
    // Prefer an earlier window unless it is 10 times less selective, so that literals with a common prefix share one.
    const float probability = words.estimate_probability({literal, offset, literal.size - offset});
    if (probability * 10 < min_cost || !best) {
      best = offset;
      min_cost = probability;
    }
  }
  return best;
}

std::size_t select_hashed_offset(const Literal& literal) {
  const auto get_window_frequency = [&](std::size_t offset) {
    float product = 1;
    for (std::size_t index = 0; index < HashFilter::window_size; ++index)
      product *= literal.get_frequency_at(offset + index);
    return product;
  };
  return std::ranges::min(std::views::iota(std::size_t{0}, literal.size + 1 - HashFilter::window_size), {},
                          get_window_frequency);
}

bool needs_json_escape(const Literal& literal) {
  for (std::size_t offset = 0; offset < literal.size; ++offset) {
    const std::uint8_t byte = literal.bytes[offset];
    if (literal.masks[offset] == Literal::exact && (byte < ' ' || byte == '"' || byte == '\\')) return true;
  }
  return false;
}

}  // namespace

struct LiteralScanner::Filters {
  NibbleFilter pairs{BlockFilter::pair_width, pair_reserve};
  /// Omits the pairs that would match the quotes and line breaks between the strings of JSON text.
  NibbleFilter json_pairs = pairs;
  NibbleFilter words{BlockFilter::word_width, word_reserve};
  HashFilter hashes;
};

LiteralScanner::LiteralScanner(std::vector<TaggedLiteral> literals, InstructionSet instruction_set)
    : word_chains_(std::bit_ceil(8 * literals.size() + 1)), probes_(1) {
  // A short literal accepts any byte in the rest of its window, so short literals are assigned buckets first.
  std::ranges::stable_sort(literals, {}, [](const TaggedLiteral& tagged) { return tagged.literal.size; });
  probes_.reserve(literals.size() + 1);
  Filters filters;
  for (std::span rest = literals; !rest.empty(); rest = rest.subspan(1)) {
    const bool is_saturated = filters.words.estimate_probability() > max_word_probability;
    if (is_saturated && filters.hashes.is_empty()) filters.hashes.reserve(rest.size());
    add(rest.front(), filters);
  }
  text_filter_.emplace(filters.pairs, filters.words, filters.hashes, instruction_set);
  json_filter_.emplace(filters.json_pairs, filters.words, std::move(filters.hashes), instruction_set);
}

void LiteralScanner::add(const TaggedLiteral& tagged, Filters& filters) {
  const Literal& literal = tagged.literal;
  const auto add_probe = [&](std::uint32_t& first, std::size_t offset) {
    probes_.push_back({tagged, static_cast<std::uint32_t>(offset), first});
    first = static_cast<std::uint32_t>(probes_.size() - 1);
  };
  if (!filters.hashes.is_empty() && literal.size >= HashFilter::window_size) {
    const std::size_t offset = select_hashed_offset(literal);
    filters.hashes.add(literal, offset);
    return add_probe(word_chains_[get_word_slot(&literal.bytes[offset])], offset);
  }
  const NibbleFilter::Window pair = select_pair_window(literal);
  if (const auto offset =
          pair.size == 1 ? std::nullopt : select_word_offset(literal, filters.words, BlockFilter::word_key_size)) {
    filters.words.add({literal, *offset, literal.size - *offset});
    add_probe(word_chains_[get_word_slot(&literal.bytes[*offset])], *offset);
  } else {
    filters.pairs.add(pair);
    if (!needs_json_escape(literal)) filters.json_pairs.add(pair);
    add_probe(pair_chains_[literal.bytes[pair.offset] | Literal::case_bit], pair.offset);
  }
}

}  // namespace gatelang::runtime::patterns
