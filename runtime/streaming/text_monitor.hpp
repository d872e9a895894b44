#pragma once

#include <cstddef>
#include <string_view>

#include "streaming/match_tracker.hpp"
#include "streaming/repetition_tracker.hpp"
#include "streaming/stream_context.hpp"
#include "streaming/text_buffer.hpp"

namespace gatelang::runtime {

/// Decides how much of a growing string can be shown. Trackers find the text that could be a violation, and the guard's
/// own checks decide whether it is one. As in a check, redaction comes first, and the junk lists apply to its output.
class TextMonitor {
 public:
  explicit TextMonitor(StreamContext& context) : context_(context), redacted_(context.arena) {}

  /// Call after the arena is reset.
  void reset() { redacted_.reset(); }
  void begin_text(const TextShape& shape);
  /// Returns the text to show, which is empty or not blank. `text` must be valid UTF-8 in the context's arena, and
  /// start with the text of the previous call.
  std::string_view advance(std::string_view text);
  /// For a plain string that is complete. Returns true only if it is neither blank nor junk.
  bool is_clean(std::string_view text);
  /// Whether the last result of `advance` may not start with the one before it.
  bool was_rewritten() const { return was_rewritten_; }
  /// Whether the string fails however it continues. The context's `last_failure` is then the cause.
  bool has_failed() const { return has_failed_; }

 private:
  void reset_junk_state();
  void advance_free_text(std::string_view text);
  bool is_clean_segment(std::string_view prefix);
  void check_free_text_prefix(std::string_view prefix);
  std::size_t advance_junk(std::string_view text);
  void resolve_junk_match(std::string_view text);
  std::size_t limit_size(std::string_view text, std::size_t size);
  void fail_on_prefix(std::string_view text);

  StreamContext& context_;
  const TextShape* shape_ = nullptr;
  bool has_failed_ = false;
  bool was_rewritten_ = false;
  /// Nothing more is shown until the string is complete.
  bool is_stalled_ = false;
  std::string_view shown_;

  MatchTracker free_text_tracker_;
  /// The checked form of the first `checked_size_` bytes.
  TextBuffer redacted_;
  std::size_t checked_size_ = 0;
  /// The text after `checked_size_` has a violation, unless the text before it excuses that.
  bool needs_prefix_check_ = false;
  /// If it is not 0, a violation in a prefix of this size may yet turn out to be in a code span.
  std::size_t unsettled_size_ = 0;
  /// The size of the prefix that is known to have no `<`.
  std::size_t tag_free_size_ = 0;

  MatchTracker junk_tracker_;
  /// Further text can undo the exemption of a match.
  bool has_dismissed_junk_ = false;
  RepetitionTracker repetition_tracker_;
  /// The size of the prefix that is known to be blank.
  std::size_t blank_size_ = 0;
  /// The size of the prefix that has been counted, in bytes and in code points.
  std::size_t counted_size_ = 0;
  std::size_t code_point_count_ = 0;
};

}  // namespace gatelang::runtime
