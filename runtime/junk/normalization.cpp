#include "junk/normalization.hpp"

#include <algorithm>

#include "memory/arena.hpp"
#include "regex/char_set.hpp"
#include "text/ascii.hpp"
#include "text/simd.hpp"
#include "text/utf8.hpp"

namespace gatelang::runtime::patterns {

const std::string_view normalization_pattern =
    R"(^[_\s\xAD\u034F\u061C\u180E\u200B-\u200F\u202A-\u202E\u2060-\u2069\u3164\uFE0F]|\*|[ \n]_|[‘’ʼ\u200B])";

namespace {

bool is_ignorable_prefix(char32_t code_point) {
  static const CharSet ignorable = [] {
    CharSet set{{0xAD, 0xAD},     {0x34F, 0x34F},   {0x61C, 0x61C},   {0x180E, 0x180E}, {0x200B, 0x200F},
                {0x202A, 0x202E}, {0x2060, 0x2069}, {0x3164, 0x3164}, {0xFE0F, 0xFE0F}};
    set.add(CharSet::from_escape('s'));
    return set;
  }();
  return ignorable.contains(code_point);
}

constexpr bool is_word_separator(char c) { return c == ' ' || c == '\n'; }

/// Strips Markdown emphasis with one marker, `*` or `_`, but preserves `2 * 3`, bullets and `snake_case`.
class EmphasisStripper {
 public:
  EmphasisStripper(std::string_view text, char marker) : text_(text), marker_(marker) {}

  /// Advances `offset` past a run of markers, and appends them to `out` unless they open or close emphasis.
  void consume_marker_run(std::size_t& offset, std::string& out) {
    const std::size_t end = std::min(text_.find_first_not_of(marker_, offset), text_.size());
    const bool starts_word = out.empty() || is_word_separator(out.back());
    const char next = end < text_.size() ? text_[end] : ' ';
    const bool ends_word = !ascii::is_letter(next);
    if (starts_word && !is_word_separator(next) && text_.find(marker_, end) != text_.npos) {
      ++open_count_;
    } else if (!starts_word && open_count_ > 0 && (marker_ == '*' || ends_word)) {
      --open_count_;
    } else {
      out.append(end - offset, marker_);
    }
    offset = end;
  }

 private:
  std::string_view text_;
  char marker_;
  std::size_t open_count_ = 0;
};

/// Returns the offset of the next byte that normalization may change, or `text.size()`.
std::size_t find_next_candidate(std::string_view text, std::size_t offset) {
  for (; offset < text.size(); offset += lane_count) {
    const ByteVector bytes = load_bytes(text.data() + offset);
    const ByteVector found = compare_lanes(bytes, '*') | compare_lanes(bytes, '_') | compare_lanes(bytes, "’"[0]) |
                             compare_lanes(bytes, "ʼ"[0]);
    if (has_nonzero_lane(found)) return std::min(offset + find_first_lane(found), text.size());
  }
  return text.size();
}

}  // namespace

std::string_view normalize_text(std::string_view text, std::string& buffer) {
  buffer.clear();
  EmphasisStripper asterisks(text, '*');
  EmphasisStripper underscores(text, '_');
  for (std::size_t offset = 0; offset < text.size();) {
    std::string_view rest = text.substr(offset);
    const char32_t next = take_code_point(rest);
    std::size_t end = text.size() - rest.size();
    if (next == '*' || next == '_') {
      (next == '*' ? asterisks : underscores).consume_marker_run(offset, buffer);
      continue;
    }
    if (next == U'’' || next == U'‘' || next == U'ʼ') {
      buffer += '\'';
    } else if (next != U'\u200B' && !(buffer.empty() && is_ignorable_prefix(next))) {
      end = find_next_candidate(text, end);
      buffer.append(text, offset, end - offset);
    }
    offset = end;
  }
  const std::size_t size = buffer.size();
  buffer.append(Arena::padding, '\0');
  return {buffer.data(), size};
}

}  // namespace gatelang::runtime::patterns
