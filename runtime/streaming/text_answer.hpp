#pragma once

#include <cstddef>
#include <string_view>

#include "streaming/text_monitor.hpp"

namespace gatelang::runtime {

/// Follows the answer of an `output text` guard. Text flows up to anything that may be reasoning or a special token,
/// and the ordinary salvage decides about that.
class TextAnswer {
 public:
  explicit TextAnswer(StreamContext& context) : context_(context), content_(context.arena), monitor_(context) {}

  void reset();
  /// `text` is the whole answer so far, in an arena.
  void advance(std::string_view text);
  /// Absent if nothing is shown.
  Value get_shown_value() const { return shown_.empty() ? Value() : Value::string(shown_); }

 private:
  /// Advances `scanned_size_` up to the first markup that needs more text to be classified.
  void scan_markup(std::string_view text);
  void salvage_prefix(std::string_view prefix);
  void show_content();

  StreamContext& context_;
  /// The answer without reasoning and special tokens.
  TextBuffer content_;
  TextMonitor monitor_;
  std::string_view shown_;
  /// The sizes of the prefixes of the answer that are valid UTF-8, scanned for markup, and copied to `content_`.
  std::size_t valid_size_ = 0;
  std::size_t scanned_size_ = 0;
  std::size_t copied_size_ = 0;
  /// The size of `content_` at the last `show_content`.
  std::size_t examined_size_ = 0;
  /// The same without the white space at its end, which a special token would remove.
  std::size_t trimmed_size_ = 0;
  /// The text after `copied_size_` may have something to remove. Its last such markup ends at `markup_end_`.
  bool needs_salvage_ = false;
  std::size_t markup_end_ = 0;
  /// A reasoning block is open, and no markup that could close it has been scanned.
  bool is_in_reasoning_ = false;
  bool has_checked_opening_ = false;
  bool is_stalled_ = false;
  bool was_rewritten_ = false;
};

}  // namespace gatelang::runtime
