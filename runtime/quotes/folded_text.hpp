#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace gatelang::runtime {

/// A half-open range of byte offsets.
struct ByteRange {
  std::size_t start = 0;
  std::size_t end = 0;

  std::string_view slice(std::string_view text) const { return text.substr(start, end - start); }
};

/// The form in which a quote is compared with its source. `key` has no letter case, typography or runs of white space.
/// A dash that is not a sign is removed with the white space around it, and is recorded in `flags`, because a hyphen at
/// a line end must match both a hyphen and no hyphen.
struct FoldedText {
  enum Flag : std::uint8_t {
    dash = 1,
    optional_hyphen = 2,
    inside_cluster = 4,
    inside_word = 8,
    word_boundary = 16,
  };
  /// From this key offset to the next Alignment, key offsets and source offsets advance together.
  struct Alignment {
    std::uint32_t key_offset;
    std::uint32_t source_offset;
  };

  std::string key;
  /// Describes the position before each byte of `key`, and its end.
  std::vector<std::uint8_t> flags;
  std::vector<Alignment> alignments;

  /// Whether a quote may start or end at `key_offset`.
  bool is_boundary(std::size_t key_offset) const;
  /// Returns the range of `source` that folds to `key_range`, which must be a non-empty range of complete clusters.
  ByteRange get_source_range(std::string_view source, ByteRange key_range) const;
};

/// `uses_fast_path` is false only in tests.
FoldedText fold_text(std::string_view text, bool uses_fast_path = true);

/// An offset in the units of the host languages.
struct TextPosition {
  std::size_t code_points = 0;
  std::size_t utf16_units = 0;
};

/// A folded source, with the tables that searching it and reporting offsets need. It does not own the source.
class FoldedSource {
 public:
  explicit FoldedSource(std::string_view source);

  const FoldedText& get_folded_text() const { return folded_; }
  /// The number of occurrences of `byte` in a sample of the key.
  std::size_t get_frequency(char byte) const { return frequencies_[static_cast<unsigned char>(byte)]; }
  TextPosition compute_position(std::string_view source, std::size_t byte_offset) const;

 private:
  static constexpr std::size_t block_size = 1024;

  FoldedText folded_;
  std::array<std::uint16_t, 256> frequencies_ = {};
  /// The position of the start of each block of the source.
  std::vector<TextPosition> block_positions_;
};

}  // namespace gatelang::runtime
