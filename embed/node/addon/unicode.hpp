#pragma once

// UTF-8 and UTF-16 conversions. V8's take longer than a check, and silently replace a lone surrogate with U+FFFD.

#include <cstdint>
#include <span>
#include <string_view>

#include "scratch_buffer.hpp"

namespace gatelang::node {

/// The offset of the end of a non-ASCII character, in UTF-8 bytes and in UTF-16 code units.
struct OffsetMapping {
  std::uint32_t bytes;
  std::uint32_t units;
};

/// Writes at most three bytes for each code unit, and returns the end of the output. A lone surrogate becomes invalid
/// UTF-8, which the library rejects.
char* to_utf8(std::u16string_view text, char* output, ScratchBuffer<OffsetMapping>* mappings = nullptr);
/// `text` must be valid UTF-8. Writes at most one code unit for each byte, and returns the end of the output.
char16_t* to_utf16(std::string_view text, char16_t* output);

/// Converts UTF-8 offsets to UTF-16 offsets, with the mappings that `to_utf8` recorded. It is fastest if they ascend.
class OffsetConverter {
 public:
  OffsetConverter() = default;
  explicit OffsetConverter(std::span<const OffsetMapping> mappings) : mappings_(mappings) {}

  std::size_t to_utf16_offset(std::size_t bytes) {
    if (bytes < run_start_ || bytes >= run_end_) find_run(bytes);
    return bytes - extra_bytes_;
  }

 private:
  void find_run(std::size_t bytes);

  std::span<const OffsetMapping> mappings_;
  /// The UTF-8 offsets in this range exceed their UTF-16 offsets by `extra_bytes_`.
  std::size_t run_start_ = 0;
  std::size_t run_end_ = mappings_.empty() ? SIZE_MAX : mappings_.front().bytes;
  std::size_t extra_bytes_ = 0;
};

}  // namespace gatelang::node
