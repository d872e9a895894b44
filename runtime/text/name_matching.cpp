#include "text/name_matching.hpp"

#include <bit>
#include <iterator>

#include "text/ascii.hpp"
#include "text/utf8.hpp"

namespace gatelang::runtime {
namespace {

constexpr bool is_word_separator(char byte) { return byte == '_' || byte == '-' || byte == ' '; }

constexpr bool is_lowercase_word_byte(char byte) {
  return ascii::is_digit(byte) || (byte >= 'a' && byte <= 'z') || (byte & 0x80) != 0;
}

bool has_different_numbers(std::string_view lhs, std::string_view rhs) {
  const auto extract_digits = [](std::string_view text) {
    std::string digits;
    std::ranges::copy_if(text, std::back_inserter(digits), ascii::is_digit);
    return digits;
  };
  const std::string lhs_digits = extract_digits(lhs);
  const std::string rhs_digits = extract_digits(rhs);
  return !lhs_digits.empty() && !rhs_digits.empty() && lhs_digits != rhs_digits;
}

bool is_ies_plural(std::string_view plural, std::string_view singular) {
  return plural.ends_with("ies") && singular.ends_with('y') &&
         plural.substr(0, plural.size() - 3) == singular.substr(0, singular.size() - 1);
}

/// True if the texts have one length and are equal outside two adjacent code points.
bool differs_in_adjacent_pair(std::u32string_view lhs, std::u32string_view rhs) {
  if (lhs.size() != rhs.size()) return false;
  const auto prefix_length = static_cast<std::size_t>(std::ranges::mismatch(lhs, rhs).in1 - lhs.begin());
  const std::size_t suffix_start = std::min(prefix_length + 2, lhs.size());
  return lhs.substr(suffix_start) == rhs.substr(suffix_start);
}

}  // namespace

std::string_view trim_padding(std::string_view text) {
  const auto is_visible_ascii = [](char byte) { return byte > ' ' && byte <= '~'; };
  if (!text.empty() && is_visible_ascii(text.front()) && is_visible_ascii(text.back())) return text;
  for (std::string_view rest = text; !rest.empty() && is_white_space(take_code_point(rest));) text = rest;
  while (!text.empty()) {
    std::size_t last_start = text.size() - 1;
    while (last_start > 0 && is_continuation_byte(text[last_start])) --last_start;
    std::string_view last = text.substr(last_start);
    if (!is_white_space(take_code_point(last))) break;
    text = text.substr(0, last_start);
  }
  return text;
}

std::string normalize_spelling(std::string_view text) {
  const std::string lowered = to_lower(trim_padding(text));
  std::string normalized;
  for (std::size_t index = 0; index < lowered.size();) {
    std::size_t start = index;
    while (start < lowered.size() && !is_word_separator(lowered[start])) ++start;
    std::size_t end = start;
    while (end < lowered.size() && is_word_separator(lowered[end])) ++end;
    const bool is_between_words = start > 0 && end < lowered.size() && is_lowercase_word_byte(lowered[start - 1]) &&
                                  is_lowercase_word_byte(lowered[end]);
    normalized.append(lowered, index, (is_between_words ? start : end) - index);
    if (is_between_words && ascii::is_digit(lowered[end])) {
      if (ascii::is_digit(lowered[start - 1])) normalized += '_';
      const bool has_minus_sign = end - start > 1 && lowered[end - 1] == '-';
      if (has_minus_sign) normalized += '-';
    }
    index = end;
  }
  return normalized;
}

SpellingKey::SpellingKey(std::string_view normalized) : text(normalized) {
  for (; !normalized.empty(); ++length) signature |= 1U << (take_code_point(normalized) % 32);
}

bool is_misspelling(SpellingKey lhs, SpellingKey rhs) {
  constexpr std::size_t min_length_for_one_edit = 3;
  constexpr std::size_t min_length_for_two_edits = 8;
  const std::size_t length = std::max(lhs.length, rhs.length);
  // One edit changes the length by at most 1, and at most 2 bits of the signature.
  if (length - std::min(lhs.length, rhs.length) > 2 || std::popcount(lhs.signature ^ rhs.signature) > 4) return false;
  if (lhs.text == rhs.text || is_ies_plural(lhs.text, rhs.text) || is_ies_plural(rhs.text, lhs.text)) return true;
  if (length < min_length_for_one_edit || length > max_edit_length) return false;
  if (has_different_numbers(lhs.text, rhs.text)) return false;
  const std::u32string lhs_points = decode_code_points(lhs.text);
  const std::u32string rhs_points = decode_code_points(rhs.text);
  const std::size_t distance = compute_edit_distance(lhs_points, rhs_points);
  return distance == 1 ||
         (distance == 2 && length >= min_length_for_two_edits && !differs_in_adjacent_pair(lhs_points, rhs_points));
}

double compute_dissimilarity(SpellingKey lhs, SpellingKey rhs) {
  const std::size_t length = std::max(lhs.length, rhs.length);
  if (length == 0 || length > max_edit_length) return lhs.text == rhs.text ? 0 : 2;
  const std::size_t distance = compute_edit_distance(decode_code_points(lhs.text), decode_code_points(rhs.text));
  const bool overlaps =
      std::min(lhs.length, rhs.length) >= 3 && (lhs.text.contains(rhs.text) || rhs.text.contains(lhs.text));
  return static_cast<double>(distance) / static_cast<double>(length) + (overlaps || is_misspelling(lhs, rhs) ? 0 : 1);
}

}  // namespace gatelang::runtime
