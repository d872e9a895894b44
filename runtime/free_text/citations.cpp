#include "free_text/citations.hpp"

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <functional>
#include <optional>
#include <utility>

#include "free_text/byte_search.hpp"
#include "json/writer.hpp"
#include "values/number.hpp"

namespace gatelang::runtime {
namespace {

/// Splits `2-4` or `2–4` into its bounds.
std::optional<std::pair<std::uint32_t, std::uint32_t>> parse_id_range(std::string_view item) {
  std::pair<std::uint32_t, std::uint32_t> bounds;
  const char* end = item.data() + item.size();
  const auto low = std::from_chars(item.data(), end, bounds.first);
  std::string_view rest = ascii::trim_start({low.ptr, end});
  if (low.ec != std::errc() || (!rest.starts_with('-') && !rest.starts_with("–"))) return std::nullopt;
  rest = ascii::trim_start(rest.substr(rest.starts_with('-') ? 1 : std::string_view("–").size()));
  const auto high = std::from_chars(rest.data(), end, bounds.second);
  return high.ec == std::errc() && high.ptr == end ? std::optional(bounds) : std::nullopt;
}

/// Includes the space before a marker, unless a word or another marker follows it directly.
TextRange extend_marker_removal(std::string_view text, TextRange marker) {
  if (marker.begin > 0 && text[marker.begin - 1] == '\\') --marker.begin;
  const char next = ascii::get_byte(text, marker.end);
  const bool ends_word = next == '\0' || ascii::is_space(next) || ascii::is_one_of(next, ".,;:!?)");
  if (ends_word && marker.begin > 0 && text[marker.begin - 1] == ' ') --marker.begin;
  return marker;
}

}  // namespace

CitationIndex::CitationIndex(const CitationSpec& spec, Value rows, Budget& budget) : spec_(spec) {
  if (!rows.is(Kind::list)) return;
  ids_.reserve(rows.size());
  for (const Value row : rows.items()) {
    const Value id = spec.key.is(Kind::absent) ? row : row.find(spec.key.text());
    budget.charge_bytes(id.is(Kind::string) ? id.size() : 0);
    if (id.is(Kind::string)) {
      ids_.emplace_back(id.text());
      has_word_ids_ = has_word_ids_ || std::ranges::all_of(id.text(), ascii::is_letter);
    } else if (id.is_number()) {
      const auto integer = to_integer(id);
      write_json(ids_.emplace_back(), integer ? Value::integer(*integer) : id);
    }
  }
  std::ranges::sort(ids_);
}

bool CitationIndex::contains(std::string_view id) const {
  return std::binary_search(ids_.begin(), ids_.end(), id, std::less());
}

bool CitationIndex::contains_range(std::string_view item, Budget& budget) const {
  const auto bounds = parse_id_range(item);
  if (!bounds || bounds->first > bounds->second) return false;
  for (std::uint64_t id = bounds->first; id <= bounds->second; ++id) {
    budget.charge(1);
    if (!contains(std::to_string(id))) return false;
  }
  return true;
}

bool CitationIndex::has_id_syntax(std::string_view item) const {
  if (item.empty()) return false;
  if (std::ranges::all_of(item, ascii::is_digit) || parse_id_range(item)) return true;
  const auto is_id_byte = [](char byte) { return ascii::is_word_byte(byte) || ascii::is_one_of(byte, "-.:/#"); };
  if (!spec_.has_string_ids || !ascii::is_alphanumeric(item[0]) || !std::ranges::all_of(item, is_id_byte)) return false;
  if (!std::ranges::all_of(item, ascii::is_letter)) return true;
  return has_word_ids_ && item != "redacted" && item != "x" && item != "sic";
}

std::vector<UnknownCitation> CitationIndex::find_unknown_ids(std::string_view text, TextRange brackets,
                                                             Budget& budget) const {
  const std::string_view marker = text.substr(0, brackets.end - (text[brackets.end - 2] == '\\' ? 2 : 1));
  std::vector<UnknownCitation> unknown;
  bool has_id = false;
  bool has_retained_item = false;
  for (std::size_t offset = brackets.begin + 1, previous_end = offset; offset <= marker.size();) {
    const std::size_t separator = skip_forward(marker, offset, [](char byte) { return byte != ',' && byte != ';'; });
    const std::size_t begin = std::min(skip_forward(marker, offset, ascii::is_space), separator);
    const std::size_t end = std::max(skip_backward(marker, separator, ascii::is_space), begin);
    const bool is_footnote = begin < end && marker[begin] == '^';
    const TextRange id{begin + (is_footnote ? 1 : 0), end};
    const bool is_known = contains(id.slice(text)) || contains_range(id.slice(text), budget);
    const bool is_id = is_known || (is_footnote && !id.empty()) || has_id_syntax(id.slice(text));
    // A marker starts with an id, and may have other items, as in `[2, p. 14]`.
    if (!is_id && !has_id) return {};
    has_id = true;
    if (is_id && !is_known) {
      const std::size_t next_begin = std::min(skip_forward(marker, separator + 1, ascii::is_space), marker.size());
      unknown.push_back({id, has_retained_item ? TextRange{previous_end, end} : TextRange{begin, next_begin}});
    }
    has_retained_item = has_retained_item || is_known;
    previous_end = end;
    offset = separator + 1;
  }
  if (!has_retained_item) {
    for (UnknownCitation& citation : unknown) citation.removal = extend_marker_removal(text, brackets);
  }
  return unknown;
}

}  // namespace gatelang::runtime
