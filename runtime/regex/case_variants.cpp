#include <utf8proc.h>

#include <algorithm>
#include <map>
#include <span>
#include <utility>
#include <vector>

#include "regex/unicode_data.hpp"

namespace gatelang::runtime::patterns {
namespace {

struct CaseVariant {
  char32_t code_point;
  char32_t next;
};

bool has_case_mapping(char32_t code_point) {
  const auto value = static_cast<utf8proc_int32_t>(code_point);
  return utf8proc_toupper(value) != value || utf8proc_tolower(value) != value;
}

/// JavaScript's Canonicalize: code points are case variants if their results are equal.
char32_t canonicalize_case(char32_t code_point, bool is_unicode) {
  if (code_point == U'İ' || code_point == U'ı') return code_point;
  const char32_t upper = utf8proc_toupper(code_point);
  if (is_unicode) return utf8proc_tolower(upper);
  const bool has_longer_upper_case = code_point == U'ß' || utf8proc_category(upper) == UTF8PROC_CATEGORY_LT;
  return has_longer_upper_case || (code_point > 127 && upper <= 127) ? code_point : upper;
}

/// Returns the cycles of case variants among `candidates`, sorted by code point.
std::vector<CaseVariant> build_case_variants(const CharSet& candidates, bool is_unicode) {
  std::vector<CaseVariant> variants;
  std::map<char32_t, std::size_t> last_index_by_key;
  for (const CharRange range : candidates.ranges()) {
    for (char32_t code_point = range.first; code_point <= range.last; ++code_point) {
      if (!has_case_mapping(code_point)) continue;
      variants.push_back({code_point, code_point});
      std::size_t& last_index =
          last_index_by_key.try_emplace(canonicalize_case(code_point, is_unicode), variants.size() - 1).first->second;
      std::swap(variants[last_index].next, variants.back().next);
      last_index = variants.size() - 1;
    }
  }
  return variants;
}

/// The ASCII table lets most patterns avoid a scan of all cased planes.
template <bool is_unicode>
std::span<const CaseVariant> get_case_table(bool is_ascii) {
  if (is_ascii) {
    static const std::vector ascii = build_case_variants({{0, 127}, {0x17F, 0x17F}, {0x212A, 0x212A}}, is_unicode);
    return ascii;
  }
  static const std::vector complete = build_case_variants({{0, 0x1FFFF}}, is_unicode);
  return complete;
}

std::span<const CaseVariant> get_case_variants(CharRange range, bool is_unicode) {
  constexpr char32_t max_probed_length = 16;
  if (range.last - range.first < max_probed_length) {
    while (range.first <= range.last && !has_case_mapping(range.first)) ++range.first;
    if (range.first > range.last) return {};
  }
  const bool is_ascii = range.last <= 127 || (range.first == range.last && canonicalize_case(range.first, true) <= 127);
  const std::span<const CaseVariant> table =
      is_unicode ? get_case_table<true>(is_ascii) : get_case_table<false>(is_ascii);
  return {std::ranges::lower_bound(table, range.first, {}, &CaseVariant::code_point),
          std::ranges::upper_bound(table, range.last, {}, &CaseVariant::code_point)};
}

}  // namespace

char32_t get_next_case_variant(char32_t code_point, bool is_unicode) {
  const std::span<const CaseVariant> variants = get_case_variants({code_point, code_point}, is_unicode);
  return variants.empty() ? code_point : variants.front().next;
}

void add_case_variants(CharSet& set, bool is_unicode) {
  CharSet added;
  for (const CharRange range : set.ranges()) {
    for (const CaseVariant& variant : get_case_variants(range, is_unicode)) {
      if (variant.next >= range.first && variant.next <= range.last) continue;
      for (char32_t next = variant.next; !set.contains(next); next = get_next_case_variant(next, is_unicode)) {
        added.add(CharRange{next, next});
      }
    }
  }
  set.add(added);
}

}  // namespace gatelang::runtime::patterns
