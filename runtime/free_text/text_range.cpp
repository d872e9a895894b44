#include "free_text/text_range.hpp"

#include <algorithm>

namespace gatelang::runtime {

std::string apply_edits(std::string_view text, std::vector<TextEdit> edits) {
  std::ranges::stable_sort(edits, [](const TextEdit& lhs, const TextEdit& rhs) {
    return lhs.range.begin != rhs.range.begin ? lhs.range.begin < rhs.range.begin : lhs.range.end > rhs.range.end;
  });
  std::string out;
  std::size_t offset = 0;
  for (const TextEdit& edit : edits) {
    if (edit.range.begin >= offset) out.append(text, offset, edit.range.begin - offset).append(edit.replacement);
    offset = std::max(offset, edit.range.end);
  }
  return out.append(text, offset);
}

}  // namespace gatelang::runtime
