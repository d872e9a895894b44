#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

namespace gatelang::runtime {

/// Decides whether every renderer reads an attribute as a part of an HTML tag. Any other attribute may be rendered as
/// text, in which a URL continues past the closing quote. Offsets must be passed in ascending order.
class HtmlTagTracker {
 public:
  explicit HtmlTagTracker(std::string_view text) : text_(text) {}

  /// Must be called for each `<`.
  void scan_angle_bracket(std::size_t offset);
  bool is_in_unambiguous_tag(std::size_t offset);
  bool has_open_anchor() const { return open_anchor_count_ > 0; }

 private:
  std::size_t find_unambiguous_tag_end();
  bool may_split_into_blocks(std::string_view tag);

  std::string_view text_;
  /// The `<` of the last tag.
  std::size_t opener_ = 0;
  /// The end of that tag, or 0 if it is ambiguous. It is computed on first use.
  std::optional<std::size_t> tag_end_ = 0;
  std::size_t open_anchor_count_ = 0;
  /// Whether a comment or an element such as `<pre>` may have opened an HTML block, which can end on any line.
  bool may_be_in_raw_block_ = false;
  /// The blank line after the last multi-line tag, and whether the lines around that tag may be a table.
  std::size_t paragraph_end_ = 0;
  bool may_be_in_table_ = false;
};

}  // namespace gatelang::runtime
