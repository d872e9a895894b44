#include "quotes/folded_text.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include "memory/budget.hpp"
#include "text/ascii.hpp"
#include "text/folding.hpp"
#include "text/simd.hpp"
#include "text/utf8.hpp"

namespace gatelang::runtime {
namespace {

/// The white space, dashes and soft hyphens between two visible clusters.
struct ClusterGap {
  std::size_t space_count = 0;
  std::size_t dash_count = 0;
  std::size_t spaces_before_dash = 0;
  std::size_t space_offset = 0;
  std::size_t dash_offset = 0;
  bool has_line_break = false;
  bool has_no_break_space = false;
  bool has_hyphen = false;
  bool has_soft_hyphen = false;

  void add_cluster(CharacterClass type, std::size_t offset) {
    if (is_spacing(type)) {
      if (space_count++ == 0) space_offset = offset;
      has_line_break |= type == CharacterClass::line_break;
      has_no_break_space |= type == CharacterClass::no_break_space;
    } else if (type == CharacterClass::soft_hyphen) {
      has_soft_hyphen |= space_count == 0;
    } else if (type != CharacterClass::invisible) {
      ++dash_count;
      dash_offset = offset;
      spaces_before_dash = space_count;
      has_hyphen = type == CharacterClass::hyphen;
    }
  }
};

class FoldedTextBuilder {
 public:
  explicit FoldedTextBuilder(std::string_view source) : source_(source) { reserve_bytes(source.size()); }

  FoldedText build(bool uses_fast_path) && {
    ClusterGap gap;
    for (std::string_view rest = source_; !rest.empty();) {
      const std::size_t offset = source_.size() - rest.size();
      const ClusterReader::Cluster cluster = cluster_reader_.take_cluster(rest);
      if (cluster.type >= CharacterClass::space) {
        gap.add_cluster(cluster.type, offset);
        continue;
      }
      if (gap.space_count + gap.dash_count > 0) append_gap(gap, cluster);
      gap = {};
      append_cluster(cluster, offset);
      const bool is_ascii = source_.size() - rest.size() == offset + 1;
      if (uses_fast_path && is_ascii && !cluster.continues_number) rest.remove_prefix(append_ascii_run(rest));
    }
    if (gap.dash_count > 0) add_flags(FoldedText::dash);
    folded_.key.resize(size_);
    folded_.flags.resize(size_ + 1);
    return std::move(folded_);
  }

 private:
  void reserve_bytes(std::size_t count) {
    const std::size_t required_size = size_ + count + lane_count;
    if (required_size <= folded_.key.size()) [[likely]] {
      return;
    }
    if (required_size > UINT32_MAX) throw LimitExceeded(LimitKind::memory, "the folded text exceeds 4 GiB");
    folded_.key.resize(std::max(required_size, size_ + size_ / 2));
    folded_.flags.resize(folded_.key.size());
  }

  void add_flags(int flags) { folded_.flags[size_] |= static_cast<std::uint8_t>(flags); }

  void append_bytes(std::string_view bytes, std::size_t source_offset) {
    reserve_bytes(bytes.size());
    if (folded_.alignments.empty() || source_offset - size_ != offset_difference_) {
      offset_difference_ = source_offset - size_;
      folded_.alignments.push_back({static_cast<std::uint32_t>(size_), static_cast<std::uint32_t>(source_offset)});
    }
    char* const key = folded_.key.data() + size_;
    std::uint8_t* const flags = folded_.flags.data() + size_;
    key[0] = bytes[0];
    for (std::size_t index = 1; index < bytes.size(); ++index) {
      key[index] = bytes[index];
      flags[index] = FoldedText::inside_cluster;
    }
    size_ += bytes.size();
  }

  void append_cluster(const ClusterReader::Cluster& cluster, std::size_t offset) {
    if (cluster.continues_number) {
      add_flags(FoldedText::inside_word);
    } else if (cluster.style == ClusterReader::Style::superscript && previous_type_ == CharacterClass::letter) {
      // After a word, a superscript is a footnote mark or `™`. After one or two letters, it is an exponent.
      const auto is_letter_byte = [](char byte) { return ascii::is_letter(byte) || (byte & 0x80) != 0; };
      if (size_ >= 3 && std::ranges::all_of(std::string_view(folded_.key).substr(size_ - 3, 3), is_letter_byte))
        add_flags(FoldedText::word_boundary);
    }
    append_bytes(cluster.text, offset);
    previous_type_ = cluster.type;
  }

  void append_gap(const ClusterGap& gap, const ClusterReader::Cluster& next) {
    using enum CharacterClass;
    const bool joins_letters = previous_type_ == letter && next.type == letter;
    const bool joins_digits = previous_type_ == digit && next.type == digit;
    if (gap.dash_count == 0) {
      if (gap.has_soft_hyphen && gap.has_line_break && joins_letters)
        return add_flags(FoldedText::optional_hyphen | FoldedText::inside_word);
      return append_space(gap, next.type, joins_digits && gap.has_no_break_space && gap.space_count == 1);
    }
    const bool follows_word = gap.spaces_before_dash == 0 && is_letter_or_digit(previous_type_);
    const bool precedes_space = gap.space_count > gap.spaces_before_dash;
    if (!follows_word && !precedes_space && (next.type == digit || next.type == currency || next.text == ".")) {
      if (gap.dash_count > 1) {
        add_flags(FoldedText::dash);
      } else if (gap.space_count > 0) {
        append_space(gap, other, false);
      }
      return append_bytes("-", gap.dash_offset);
    }
    const bool is_inside_word = follows_word && is_letter_or_digit(next.type) && gap.dash_count == 1 &&
                                (!precedes_space || gap.has_line_break) && (gap.has_hyphen || joins_digits);
    const bool may_be_hyphenation = is_inside_word && gap.has_line_break && joins_letters;
    add_flags(may_be_hyphenation ? FoldedText::optional_hyphen : FoldedText::dash);
    add_flags(is_inside_word ? FoldedText::inside_word : FoldedText::word_boundary);
  }

  void append_space(const ClusterGap& gap, CharacterClass next_type, bool groups_digits) {
    // A line of a script without spaces may be broken at any character.
    if (size_ == 0 || previous_type_ == CharacterClass::unspaced || next_type == CharacterClass::unspaced) return;
    if (groups_digits) add_flags(FoldedText::inside_word);
    append_bytes(" ", gap.space_offset);
    if (groups_digits) add_flags(FoldedText::inside_word);
  }

  /// Appends the prefix of `text` in which each byte folds to one byte and sets no flag, and returns its size.
  std::size_t append_ascii_run(std::string_view text) {
    std::size_t count = 0;
    for (std::size_t block_count = lane_count; block_count == lane_count && count + lane_count < text.size();) {
      reserve_bytes(lane_count);
      const ByteVector bytes = load_bytes(text.data() + count);
      const ByteVector next = load_bytes(text.data() + count + 1);
      const ByteVector is_newline = compare_lanes(bytes, '\n');
      // A byte above 0x7F is negative.
      const ByteVector is_special = ((bytes < ' ') & ~is_newline) | compare_lanes(bytes, '-') | (next < 0) |
                                    ((bytes <= ' ') & ((next <= ' ') | compare_lanes(next, '-')));
      const ByteVector lowered = bytes + ((bytes >= 'A') & (bytes <= 'Z') & 0x20) + (is_newline & (' ' - '\n'));
      std::memcpy(folded_.key.data() + size_, &lowered, lane_count);
      block_count = has_nonzero_lane(is_special) ? find_first_lane(is_special) : lane_count;
      size_ += block_count;
      count += block_count;
    }
    if (count > 0) {
      previous_type_ = classify_character(static_cast<char32_t>(text[count - 1]));
      cluster_reader_.skip_ascii(text[count - 1]);
    }
    return count;
  }

  std::string_view source_;
  ClusterReader cluster_reader_{true};
  FoldedText folded_;
  /// The number of bytes of `folded_.key` that are in use.
  std::size_t size_ = 0;
  /// The source offset minus the key offset of the last Alignment, modulo 2^64.
  std::size_t offset_difference_ = 0;
  CharacterClass previous_type_ = CharacterClass::other;
};

TextPosition advance_position(TextPosition position, std::string_view text) {
  const std::size_t code_point_count = count_code_points(text);
  position.code_points += code_point_count;
  position.utf16_units += code_point_count;
  // A block may end with the first byte of a code point, which `count_code_points` counts like an ASCII byte.
  const std::string_view candidates =
      code_point_count == text.size() && !text.empty() ? text.substr(text.size() - 1) : text;
  for (const char byte : candidates) position.utf16_units += static_cast<unsigned char>(byte) >= 0xF0 ? 1 : 0;
  return position;
}

}  // namespace

FoldedText fold_text(std::string_view text, bool uses_fast_path) {
  return FoldedTextBuilder(text).build(uses_fast_path);
}

ByteRange FoldedText::get_source_range(std::string_view source, ByteRange key_range) const {
  const auto get_source_offset = [&](std::size_t key_offset) -> std::size_t {
    const Alignment& alignment = *(std::ranges::upper_bound(alignments, key_offset, {}, &Alignment::key_offset) - 1);
    return alignment.source_offset + (key_offset - alignment.key_offset);
  };
  std::size_t last_cluster = key_range.end - 1;
  while ((flags[last_cluster] & inside_cluster) != 0) --last_cluster;
  std::string_view rest = source.substr(get_source_offset(last_cluster));
  ClusterReader(true).take_cluster(rest);
  return {get_source_offset(key_range.start), source.size() - rest.size()};
}

FoldedSource::FoldedSource(std::string_view source) : folded_(fold_text(source)) {
  constexpr std::size_t sample_size = 4096;
  const std::string_view key = folded_.key;
  const std::size_t stride = (key.size() / sample_size) | 1;
  for (std::size_t offset = 0; offset < key.size(); offset += stride)
    ++frequencies_[static_cast<unsigned char>(key[offset])];
  block_positions_.emplace_back();
  for (; source.size() >= block_size; source.remove_prefix(block_size))
    block_positions_.push_back(advance_position(block_positions_.back(), source.substr(0, block_size)));
}

TextPosition FoldedSource::compute_position(std::string_view source, std::size_t byte_offset) const {
  const std::size_t block = byte_offset / block_size;
  return advance_position(block_positions_[block], ByteRange{block * block_size, byte_offset}.slice(source));
}

}  // namespace gatelang::runtime
