#include "text/folding.hpp"

#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <span>
#include <utility>
#include <vector>

#include "text/ascii.hpp"
#include "text/utf8.hpp"

namespace gatelang::runtime {
namespace {

using CodePointRange = std::pair<char32_t, char32_t>;

/// Thai, Lao, Tibetan, Myanmar, Khmer, the Tai scripts, and the CJK blocks except Hangul.
constexpr CodePointRange unspaced_ranges[] = {{0x0E00, 0x109F}, {0x1780, 0x17FF}, {0x1950, 0x19FF},
                                              {0x2E80, 0x312F}, {0x31A0, 0x31FF}, {0x3400, 0xA4CF},
                                              {0xF900, 0xFAFF}, {0xFF61, 0xFF9F}, {0x20000, 0x3FFFF}};

const utf8proc_property_t& get_unicode_properties(char32_t code_point) {
  return *utf8proc_get_property(static_cast<utf8proc_int32_t>(code_point));
}

bool is_combining_mark(char32_t code_point) {
  const int category = get_unicode_properties(code_point).category;
  return category >= UTF8PROC_CATEGORY_MN && category <= UTF8PROC_CATEGORY_ME;
}

/// False if the first byte of `text` is one of Latin, Greek, basic Cyrillic or Han, none of which extends a cluster.
bool may_start_with_mark(std::string_view text) {
  const auto byte = static_cast<unsigned char>(ascii::get_byte(text, 0));
  return byte >= 0xCC && !(byte >= 0xCE && byte <= 0xD1) && !(byte >= 0xE4 && byte <= 0xE9);
}

/// Returns the ASCII equivalent of typographic punctuation, and any other code point unchanged.
char32_t to_ascii_punctuation(char32_t code_point) {
  const auto is_one_of = [&](std::u32string_view list) { return list.contains(code_point); };
  if (is_one_of(U"‘’‚‛‹›′ʼ´")) return '\'';
  if (is_one_of(U"“”„‟«»″")) return '"';
  if (is_one_of(U"‐‑‒–—―−")) return '-';
  return code_point == U'⁄' ? U'/' : code_point;
}

ClusterReader::Style get_character_style(char32_t code_point) {
  using enum ClusterReader::Style;
  const utf8proc_property_t& properties = get_unicode_properties(code_point);
  if (properties.decomp_type == UTF8PROC_DECOMP_TYPE_SUPER) return superscript;
  if (properties.decomp_type == UTF8PROC_DECOMP_TYPE_SUB) return subscript;
  return properties.decomp_type != 0 && properties.category == UTF8PROC_CATEGORY_NO ? enclosed : baseline;
}

/// Puts each run of combining marks in canonical order. utf8proc's own sort is quadratic.
void sort_combining_marks(std::string& text) {
  std::u32string code_points = decode_code_points(text);
  const auto get_class = [](char32_t code_point) { return get_unicode_properties(code_point).combining_class; };
  for (auto first = code_points.begin(); first != code_points.end();) {
    const auto last = std::ranges::find(first + 1, code_points.end(), 0, get_class);
    if (!std::ranges::is_sorted(first, last, {}, get_class)) std::ranges::stable_sort(first, last, {}, get_class);
    first = last;
  }
  text.clear();
  for (const char32_t code_point : code_points) append_utf8(text, code_point);
}

std::string compose_characters(std::string_view text) {
  std::vector<utf8proc_int32_t> code_points;
  while (!text.empty()) code_points.push_back(static_cast<utf8proc_int32_t>(take_code_point(text)));
  const auto count = utf8proc_normalize_utf32(code_points.data(), std::ssize(code_points),
                                              static_cast<utf8proc_option_t>(UTF8PROC_COMPOSE | UTF8PROC_STABLE));
  std::string composed;
  for (const utf8proc_int32_t code_point : std::span(code_points).first(static_cast<std::size_t>(count)))
    append_utf8(composed, static_cast<char32_t>(code_point));
  return composed;
}

}  // namespace

CharacterClass classify_character(char32_t code_point) {
  using enum CharacterClass;
  if (code_point < 0x80 && ascii::is_alphanumeric(static_cast<char>(code_point)))
    return code_point <= '9' ? digit : letter;
  if (is_white_space(code_point)) {
    if (std::u32string_view(U"\n\r\f\v\x85\u2028\u2029").contains(code_point)) return line_break;
    return std::u32string_view(U"\u00A0\u2007\u2009\u202F").contains(code_point) ? no_break_space : space;
  }
  if (code_point == 0xAD) return soft_hyphen;
  if (code_point == '-' || code_point == U'‐' || code_point == U'‑') return hyphen;
  if (to_ascii_punctuation(code_point) == '-') return dash;
  const utf8proc_property_t& properties = get_unicode_properties(code_point);
  if (properties.ignorable) return invisible;
  if (properties.category == UTF8PROC_CATEGORY_ND) return digit;
  if (properties.category == UTF8PROC_CATEGORY_SC) return currency;
  const auto contains = [&](CodePointRange range) { return code_point >= range.first && code_point <= range.second; };
  if (std::ranges::any_of(unspaced_ranges, contains)) return unspaced;
  return properties.category >= UTF8PROC_CATEGORY_LU && properties.category <= UTF8PROC_CATEGORY_ME ? letter : other;
}

struct ClusterReader::Character {
  /// The code point and the mode, or a value that no lookup uses.
  char32_t cache_key = UINT32_MAX;
  CharacterClass type = CharacterClass::other;
  Style style = Style::baseline;
  bool extends_cluster = false;
  std::string text = {};
};

ClusterReader::Character ClusterReader::fold_character(char32_t code_point, bool is_for_matching) {
  Character character{.type = classify_character(code_point), .style = get_character_style(code_point)};
  if (is_spacing(character.type) || character.type == CharacterClass::soft_hyphen) return character;
  if (character.type == CharacterClass::invisible) {
    character.extends_cluster = code_point == 0x200C || code_point == 0x200D || is_combining_mark(code_point);
    if (character.extends_cluster && !is_for_matching) append_utf8(character.text, code_point);
    return character;
  }
  // The longest decomposition, of U+FDFA, has 18 code points.
  std::array<utf8proc_int32_t, 32> parts{};
  const auto options = UTF8PROC_DECOMPOSE | UTF8PROC_COMPAT | (is_for_matching ? UTF8PROC_CASEFOLD : 0);
  auto count = utf8proc_decompose_char(static_cast<utf8proc_int32_t>(to_ascii_punctuation(code_point)), parts.data(),
                                       std::ssize(parts), static_cast<utf8proc_option_t>(options), nullptr);
  // A spacing accent decomposes to a space and a combining mark, which would split its word.
  if (count < 1 || parts[0] == ' ') {
    parts[0] = static_cast<utf8proc_int32_t>(code_point);
    count = 1;
  }
  for (const utf8proc_int32_t part : std::span(parts).first(static_cast<std::size_t>(count)))
    append_utf8(character.text, to_ascii_punctuation(static_cast<char32_t>(part)));
  const auto first = static_cast<char32_t>(parts[0]);
  const bool is_hangul_vowel_or_final = first >= 0x1160 && first <= 0x11FF && first == code_point;
  character.extends_cluster = is_combining_mark(first) || is_hangul_vowel_or_final;
  if (character.type == CharacterClass::other || character.type == CharacterClass::letter) {
    const bool is_exponent_sign = character.style != Style::baseline && character.text == "-";
    character.type = is_exponent_sign ? CharacterClass::other : classify_character(to_ascii_punctuation(first));
  }
  return character;
}

const ClusterReader::Character& ClusterReader::get_character(char32_t code_point) {
  constexpr std::size_t cache_size = 4096;
  if (cache_ == nullptr) {
    thread_local std::vector<Character> cache(cache_size);
    cache_ = cache.data();
  }
  const char32_t key = is_for_matching_ ? code_point : ~code_point - 1;
  Character& entry = cache_[key % cache_size];
  if (entry.cache_key != key) [[unlikely]] {
    entry = fold_character(code_point, is_for_matching_);
    entry.cache_key = key;
  }
  return entry;
}

ClusterReader::Cluster ClusterReader::take_cluster(std::string_view& text) {
  const Character& base = get_character(take_code_point(text));
  const bool changes_style = base.style != previous_style_ || base.style == Style::enclosed;
  const bool is_numeric =
      base.type == CharacterClass::digit || (base.type == CharacterClass::other && base.style != Style::baseline);
  Cluster cluster{base.text, base.type, base.style, follows_digit_ && changes_style && is_numeric};
  if (base.type != CharacterClass::invisible && base.type != CharacterClass::soft_hyphen) {
    follows_digit_ = base.type == CharacterClass::digit;
    previous_style_ = base.style;
  }
  if (!cluster.continues_number && !may_start_with_mark(text)) return cluster;

  // The next lookup may evict `base` from the cache, so its text is copied first.
  buffer_.clear();
  if (cluster.continues_number)
    buffer_ += base.style == Style::superscript ? '^' : base.style == Style::subscript ? '_' : ' ';
  buffer_ += base.text;
  const std::size_t base_size = buffer_.size();
  while (cluster.type < CharacterClass::space && may_start_with_mark(text)) {
    std::string_view rest = text;
    const Character& next = get_character(take_code_point(rest));
    if (!next.extends_cluster) break;
    buffer_ += next.text;
    text = rest;
  }
  if (buffer_.size() > base_size) sort_combining_marks(buffer_);
  cluster.text = buffer_;
  return cluster;
}

void ClusterReader::skip_ascii(char last_byte) {
  follows_digit_ = ascii::is_digit(last_byte);
  previous_style_ = Style::baseline;
}

std::string normalize_typography(std::string_view text) {
  const bool is_ascii = count_code_points(text) == text.size();
  ClusterReader cluster_reader(false);
  std::string normalized;
  normalized.reserve(text.size());
  for (bool has_pending_space = false; !text.empty();) {
    ClusterReader::Cluster cluster{.text = text.substr(0, 1)};
    // In ASCII text, each visible character is a cluster that folds to itself.
    if (text.front() > ' ' && is_ascii) {
      text.remove_prefix(1);
    } else {
      cluster = cluster_reader.take_cluster(text);
    }
    has_pending_space |= is_spacing(cluster.type);
    if (cluster.text.empty()) continue;
    if (std::exchange(has_pending_space, false) && !normalized.empty()) normalized += ' ';
    normalized += cluster.text;
  }
  return is_ascii ? normalized : compose_characters(normalized);
}

std::string fold_case_and_accents(std::string_view text) {
  std::string folded;
  for (ClusterReader cluster_reader(true); !text.empty();) {
    const ClusterReader::Cluster cluster = cluster_reader.take_cluster(text);
    if (is_spacing(cluster.type)) folded += ' ';
    for (const char32_t code_point : decode_code_points(cluster.text)) {
      if (!is_combining_mark(code_point)) append_utf8(folded, code_point);
    }
  }
  return folded;
}

}  // namespace gatelang::runtime
