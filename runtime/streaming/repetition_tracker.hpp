#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "junk/repetition.hpp"
#include "streaming/stream_context.hpp"

namespace gatelang::runtime {

/// Follows a growing text for the `repeats` rules. At regular offsets it tests whether the text before them is half of
/// a repetition, so a loop is held back before it is complete.
class RepetitionTracker {
 public:
  /// `repeat_count` is the lowest count of a rule, or 0 if there is none.
  void reset(std::size_t repeat_count) {
    repeat_count_ = repeat_count;
    next_probe_ = repeat_count == 0 ? SIZE_MAX : get_probe_interval();
    run_start_ = no_run;
    has_match_ = false;
  }

  /// `text` must be valid UTF-8 in an arena, and start with the text of the previous call.
  void advance(std::string_view text, StreamContext& context) {
    if (text.size() >= next_probe_) probe_text(text, context);
  }

  /// Whether the text may end in a repetition, or has one that `dismiss_match` has not dismissed.
  bool is_repeating() const { return run_start_ != no_run || has_match_; }
  /// Whether the text so far certainly has no repetition. The probes can miss one of fewer than 4 phrases.
  bool excludes_repetition() const { return !is_repeating() && (repeat_count_ == 0 || repeat_count_ >= 4); }
  bool has_match() const { return has_match_; }
  void dismiss_match() { has_match_ = false; }

 private:
  static constexpr std::size_t no_run = SIZE_MAX;

  std::size_t get_probe_interval() const { return repeat_count_ * patterns::min_counted_period / 2; }
  void probe_text(std::string_view text, StreamContext& context);
  /// Returns the period of the half repetition that ends at `offset`, or 0 if there is none.
  std::size_t find_period(std::string_view text, std::size_t offset) const;

  std::size_t repeat_count_ = 0;
  std::size_t next_probe_ = 0;
  /// No repetition that a probe has found starts before this offset.
  std::size_t run_start_ = no_run;
  bool has_match_ = false;
};

}  // namespace gatelang::runtime
