#pragma once

#include <cstddef>
#include <cstdint>
#include <expected>
#include <optional>
#include <string_view>

#include "salvage/candidates.hpp"
#include "streaming/incremental_reader.hpp"
#include "streaming/value_follower.hpp"

namespace gatelang::runtime {

/// Follows a JSON answer. It guesses where the value starts among reasoning, fences and prose. A wrong guess costs a
/// retraction, but never an abort, because the ordinary salvage must first agree that a failed value is the answer.
class JsonAnswer {
 public:
  explicit JsonAnswer(StreamContext& context)
      : context_(context), follower_(context), reader_(follower_, context.arena) {}

  void reset();
  /// `text` is the whole answer so far, in an arena. The search for the value starts at `start` or later.
  void advance(std::string_view text, std::size_t start);
  /// Absent if nothing is shown. It is valid until the next call of `advance`.
  Value get_shown_value() { return follower_.get_shown_value(); }

 private:
  enum class Phase : std::uint8_t { searching, reading, skipping_malformed, done };

  // Each returns true if it has changed the phase.
  bool search_for_value(std::string_view text);
  bool read_value(std::string_view text);
  bool skip_malformed_value(std::string_view text);

  /// Fails the value that follows `preamble` if that has a refusal.
  void reject_refusal(std::string_view preamble);
  bool may_close_reasoning(std::string_view text);
  /// Returns true if a check takes the value for the answer, with `text` before it, however the value continues.
  bool is_answer(std::string_view text, bool is_closed);
  /// Fails the answer and returns `std::nullopt` if `text` is nested too deep.
  std::optional<std::expected<SalvagedJson, SalvageError>> salvage(std::string_view text);

  StreamContext& context_;
  ValueFollower follower_;
  IncrementalReader reader_;
  Phase phase_ = Phase::searching;
  /// The offset of the search, or of the value that it has found.
  std::size_t offset_ = 0;
  LineContext line_context_ = LineContext::alone;
  /// The text before `offset_` has more than white space.
  bool has_preamble_ = false;
  /// A reasoning block opens at `offset_`.
  bool is_in_reasoning_ = false;
  /// That block does not close before this offset.
  std::size_t reasoning_size_ = 0;
  /// The first `is_answer` and the first `reject_refusal` do not wait for the rescan budget.
  bool has_tested_failure_ = false;
  bool has_tested_preamble_ = false;
};

}  // namespace gatelang::runtime
