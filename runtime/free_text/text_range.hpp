#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace gatelang::runtime {

inline constexpr std::string_view redaction_marker = "[redacted]";

/// A half-open range of byte offsets.
struct TextRange {
  std::size_t begin = 0;
  std::size_t end = 0;

  bool empty() const { return begin == end; }
  std::string_view slice(std::string_view text) const { return text.substr(begin, end - begin); }
  auto operator<=>(const TextRange&) const = default;
};

struct TextEdit {
  TextRange range;
  std::string_view replacement = {};
};

/// Overlapping edits are merged, and get the replacement of the one that starts first.
std::string apply_edits(std::string_view text, std::vector<TextEdit> edits);

}  // namespace gatelang::runtime
