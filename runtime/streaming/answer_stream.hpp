#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string_view>

#include "streaming/json_answer.hpp"
#include "streaming/stream_context.hpp"
#include "streaming/text_answer.hpp"

namespace gatelang::runtime {

/// Shows the checked part of one answer while its text arrives. It gives no verdict: that is the ordinary check's. It
/// retains its memory for the next answer.
class AnswerStream {
 public:
  /// Invalidates every value and patch of the previous answer.
  void start(const StreamSettings& settings);
  /// Retracts the shown value, and discards the text and its failure.
  void restart();
  /// Takes any bytes. After a failure or `stop`, they are only stored.
  void append_text(std::string_view chunk);
  void stop() { is_stopped_ = true; }
  /// Writes the patches that turn the shown value into `value`, which is copied if necessary.
  void show_final_value(Value value);

  void clear_patches() { context_.patches.clear(); }
  std::span<const Patch> get_patches() const { return context_.patches.get_patches(); }
  /// Null if nothing is shown.
  Value get_shown_value();
  /// A failure that a check reports however the text continues, with secrets masked.
  const std::optional<Finding>& get_failure() const { return context_.answer_failure; }
  /// The text, or as much of it as exceeds the size limit by one byte.
  std::string_view get_text() const { return text_.get_text(); }
  std::size_t get_byte_count() const { return context_.answer_bytes; }
  /// It is reset by `start`.
  Arena& get_arena() { return context_.arena; }

 private:
  void reset_answer();
  void append_past_limit(std::string_view chunk);
  bool find_end_of_reasoning();
  void mask_failure();

  StreamContext context_;
  TextBuffer text_{context_.arena};
  JsonAnswer json_answer_{context_};
  TextAnswer text_answer_{context_};
  std::size_t max_size_ = 0;
  bool is_stopped_ = false;
  /// The reasoning that the prompt opened has not ended.
  bool is_in_reasoning_ = false;
  /// The offset up to which the text is known to be that reasoning.
  std::size_t reasoning_size_ = 0;
  std::optional<Value> final_value_;
};

}  // namespace gatelang::runtime
