#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "free_text/text_range.hpp"

namespace gatelang::runtime {

/// Each syntax includes the escapes of those before it.
enum class EscapeSyntax : std::uint8_t {
  html,      ///< numeric character references, and the named ones for the punctuation of URLs
  markdown,  ///< a backslash before punctuation
  any,       ///< JSON's escapes, percent-encoded ASCII, no-break spaces and hyphens, and zero-width characters
};

/// A text with its escapes decoded, which maps its offsets back to the source.
class DecodedText {
 public:
  /// Returns `std::nullopt` if `source` has no escape. `source` must be followed by `Arena::padding` readable bytes.
  static std::optional<DecodedText> decode(std::string_view source, EscapeSyntax syntax);

  /// It is followed by `Arena::padding` readable bytes.
  std::string_view text() const { return {buffer_.data(), size_}; }
  TextRange map_to_source(TextRange range) const { return {map_offset(range.begin), map_offset(range.end)}; }

 private:
  /// The offsets that follow one escape.
  struct Anchor {
    std::size_t decoded_offset;
    std::size_t source_offset;
  };

  std::size_t map_offset(std::size_t offset) const;

  std::string buffer_;
  std::size_t size_ = 0;
  std::vector<Anchor> anchors_;
};

}  // namespace gatelang::runtime
