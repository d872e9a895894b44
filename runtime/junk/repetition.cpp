#include "junk/repetition.hpp"

#include <algorithm>
#include <array>
#include <string>

#include "text/padded_string.hpp"
#include "text/simd.hpp"
#include "text/utf8.hpp"

namespace gatelang::runtime::patterns {
namespace {

// Inside a repetition, the 8 bytes at any offset recur one period later. It is therefore enough to sample offsets at a
// stride below the minimum repetition length, and to search ahead of each. Longer periods need fewer samples.

constexpr std::size_t sample_size = 8;
constexpr std::size_t periods_per_batch = 2 * lane_count;

/// Returns false if the 8 bytes at `sample` certainly occur at none of the 32 offsets from `ahead`.
bool may_recur(const char* sample, const char* ahead) {
  const auto compare_from = [&](const char* start) {
    const auto compare_at = [&](std::size_t offset) {
      return compare_lanes(load_bytes(start + offset), sample[offset]);
    };
    return compare_at(0) & compare_at(2) & compare_at(5) & compare_at(7);
  };
  return has_nonzero_lane(compare_from(ahead) | compare_from(ahead + lane_count));
}

/// 0xE2 is excluded: it is the lead byte of the dashes, shapes and box-drawing characters in rules and tables.
constexpr bool is_letter_lead_byte(unsigned char byte) {
  return ((byte | 32) >= 'a' && (byte | 32) <= 'z') || (byte > 0xC2 && byte != 0xE2);
}

/// Whether `phrase`, which repeats, is a table cell, a table row or part of a border.
bool is_table_fragment(std::string_view phrase) {
  if (phrase.find_first_not_of("-=+_*~#:. ") == phrase.npos) return true;
  // Doubling finds a separator that spans the end of one repetition and the start of the next.
  const std::string doubled = std::string(phrase).append(phrase);
  constexpr std::array separators{"|", "\xE2\x94", "\xE2\x95", "</td>", "</th>"};  // The bytes start box drawing.
  if (std::ranges::any_of(separators, [&](const char* separator) { return doubled.contains(separator); })) return true;
  // These separate the cells of a row, but also occur in looping sentences and indented lines.
  if (phrase.contains('\n') || doubled.contains(". ") || doubled.contains(", ")) return false;
  return phrase.find_first_of("\t,;&") != phrase.npos || doubled.contains("  ");
}

[[gnu::noinline]] std::optional<std::string_view> find_repetition_at(std::string_view text, std::size_t sample,
                                                                     std::size_t first_period,
                                                                     std::size_t repeat_count) {
  for (std::size_t period = first_period; period < first_period + periods_per_batch; ++period) {
    if (sample + period + sample_size > text.size()) break;
    if (load_word(&text[sample]) != load_word(&text[sample + period])) continue;
    const std::string_view phrase = text.substr(sample, period);
    const bool has_letter = std::ranges::any_of(phrase, is_letter_lead_byte);
    const std::size_t min_length =
        repeat_count * std::max(period, min_counted_period) * (has_letter ? 1 : letterless_factor);
    std::size_t start = sample;
    std::size_t end = sample + period;
    while (start > 0 && text[start - 1] == text[start - 1 + period]) --start;
    while (end < text.size() && text[end] == text[end - period]) ++end;
    const std::size_t run_length = end - start;
    if (run_length < min_length || (run_length < repeat_count * std::max(period, min_counted_period) * table_factor &&
                                    is_table_fragment(phrase))) {
      // Any other period of a run this long is a multiple of `period`, and needs a run that is no shorter.
      if (run_length >= 2 * (first_period + periods_per_batch)) break;
      continue;
    }
    const auto is_inside_code_point = [&](std::size_t offset) {
      return offset < text.size() && is_continuation_byte(text[offset]);
    };
    while (is_inside_code_point(start)) ++start;
    while (is_inside_code_point(end)) --end;
    return text.substr(start, end - start);
  }
  return std::nullopt;
}

}  // namespace

std::optional<std::string_view> find_repetition(std::string_view text, std::size_t repeat_count,
                                                std::size_t first_period) {
  static_assert(max_sampled_period == periods_per_batch);
  repeat_count = std::max<std::size_t>(repeat_count, 2);
  for (std::size_t min_period = first_period, last_period = first_period - 1 + periods_per_batch;
       last_period <= max_period; min_period = last_period + 1, last_period *= 2) {
    const std::size_t counted_period = std::max(min_period, min_counted_period);
    if (text.size() < repeat_count * counted_period) break;
    const std::size_t stride = (repeat_count - 1) * counted_period - sample_size + 1;
    for (std::size_t sample = stride - 1; sample + min_period + sample_size <= text.size(); sample += stride) {
      for (std::size_t period = min_period; period <= last_period && sample + period < text.size();
           period += periods_per_batch) {
        if (!may_recur(&text[sample], &text[sample + period])) [[likely]] {
          continue;
        }
        if (auto repetition = find_repetition_at(text, sample, period, repeat_count)) return repetition;
      }
    }
  }
  return std::nullopt;
}

}  // namespace gatelang::runtime::patterns
