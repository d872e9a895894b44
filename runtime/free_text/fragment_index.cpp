#include "free_text/fragment_index.hpp"

#include <algorithm>

#include "free_text/byte_search.hpp"
#include "free_text/escapes.hpp"
#include "json/writer.hpp"
#include "memory/arena.hpp"
#include "text/utf8.hpp"

namespace gatelang::runtime {
namespace {

std::string fold_ascii_case(std::string_view text) {
  std::string folded(text);
  std::ranges::transform(folded, folded.begin(), ascii::to_lower);
  return folded;
}

bool is_at_ellipsis(std::string_view text, TextRange range) {
  return text.substr(0, range.begin).ends_with("…") || text.substr(range.end).starts_with("…");
}

}  // namespace

void FragmentIndex::add_match(std::string_view match) {
  add_fragments(match);
  const std::string padded = std::string(match).append(Arena::padding, '\0');
  if (const auto decoded = DecodedText::decode({padded.data(), match.size()}, EscapeSyntax::any))
    add_fragments(decoded->text());
  std::string escaped;
  write_json_string(escaped, match);
  add_fragments(std::string_view(escaped).substr(1, escaped.size() - 2));
}

void FragmentIndex::add_fragments(std::string_view match) {
  if (match.empty()) return;
  const auto [entry, is_new] = matches_.insert(fold_ascii_case(match));
  if (!is_new) return;
  const std::string_view text = *entry;
  const std::size_t size = std::min(fragment_size, text.size());
  fragment_sizes_.set(size);
  for (std::size_t offset = 0; offset + size <= text.size(); ++offset) fragments_.insert(text.substr(offset, size));
  for (std::size_t part_size = 1; part_size < size; ++part_size) {
    prefixes_.insert(text.substr(0, part_size));
    suffixes_.insert(text.substr(text.size() - part_size));
  }
}

std::vector<TextRange> FragmentIndex::find_fragments(std::string_view text) const {
  if (matches_.empty()) return {};
  const std::string folded = fold_ascii_case(text);
  std::vector<TextRange> ranges;
  for (std::size_t offset = 0; offset < text.size(); ++offset) {
    const std::string_view rest = std::string_view(folded).substr(offset);
    const bool follows_ellipsis = text.substr(0, offset).ends_with("…");
    for (std::size_t size = std::min(fragment_size, rest.size()); size > 0; --size) {
      const std::string_view part = rest.substr(0, size);
      if (!(fragment_sizes_[size] && fragments_.contains(part)) && !(follows_ellipsis && suffixes_.contains(part)) &&
          !(rest.substr(size).starts_with("…") && prefixes_.contains(part)))
        continue;
      if (ranges.empty() || ranges.back().end < offset) ranges.push_back({offset, offset});
      ranges.back().end = std::max(ranges.back().end, offset + size);
      break;
    }
  }
  // A lowercase word, such as the `customer` of an email address, is also in the guard's own messages.
  std::erase_if(ranges, [&](TextRange range) {
    const std::string_view part = range.slice(text);
    return std::ranges::all_of(part, [](char byte) { return (byte >= 'a' && byte <= 'z') || byte == ' '; }) &&
           !is_at_ellipsis(text, range) && !matches_.contains(std::string(part));
  });
  for (TextRange& range : ranges) {
    while (range.begin > 0 && is_continuation_byte(text[range.begin])) --range.begin;
    range.end = skip_forward(text, range.end, is_continuation_byte);
  }
  return ranges;
}

std::vector<TextRange> FragmentIndex::find_copies(std::string_view text) const {
  std::vector<TextRange> ranges = find_fragments(text);
  // A shorter range is likely to be a coincidence.
  constexpr std::size_t min_truncated_size = 4;
  std::erase_if(ranges, [&](TextRange range) {
    return !matches_.contains(fold_ascii_case(range.slice(text))) &&
           !(is_at_ellipsis(text, range) && range.end - range.begin >= min_truncated_size);
  });
  return ranges;
}

bool FragmentIndex::overlaps_match(std::string_view text) const {
  const std::string folded = fold_ascii_case(text);
  return std::ranges::any_of(matches_, [&](std::string_view match) {
    for (std::size_t size = 1; size < fragment_size && size <= std::min(folded.size(), match.size()); ++size) {
      if (folded.starts_with(match.substr(match.size() - size)) || folded.ends_with(match.substr(0, size))) return true;
    }
    return match.contains(folded);
  });
}

}  // namespace gatelang::runtime
