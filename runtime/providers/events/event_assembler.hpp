#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "gatelang/limits.hpp"
#include "providers/events/event_formats.hpp"
#include "providers/events/event_framer.hpp"
#include "providers/events/streamed_usage.hpp"
#include "providers/events/surrogate_joiner.hpp"

namespace gatelang::runtime {

/// Assembles the events of one streamed call into the whole response that the provider would have sent, so that
/// `read_response` is the only code that interprets a response. The first known event selects the format.
class EventAssembler : private EventFramer::Receiver {
 public:
  /// `observer` must outlive this object.
  EventAssembler(AnswerObserver& observer, const Limits& limits);

  /// `event` is not retained. A string is read as by `add_event_text`.
  void add_event(Value event);
  /// `text` is one JSON object, or whole lines of a body.
  void add_event_text(std::string_view text);
  /// `bytes` is the next part of a response body, as EventFramer reads it.
  void add_body_bytes(std::string_view bytes);
  /// Records a failure that the host reports, and ignores all later input. The message is copied.
  void add_failure(CallFailure failure);
  /// Reads what remains of the body.
  void finish_input();

  bool accepts_input() const { return !input_failure_ && draft_.body_size <= max_response_bytes_; }
  bool has_input() const { return has_input_; }
  bool is_complete() const { return draft_.is_complete; }
  /// The first cause for which the call has failed, whatever follows. A stop reason is not one, because the usage may
  /// follow it.
  const std::optional<CallFailure>& get_failure() const { return draft_.failure; }
  /// A failure that the assembled response does not express. If it is set, it is the result.
  const std::optional<CallFailure>& get_input_failure() const { return input_failure_; }
  /// Returns the response so far as JSON.
  std::string write_response() const;
  /// Returns the response so far, which is stored in `arena`.
  Value parse_response(Arena& arena) const;
  StreamedUsage read_streamed_usage() const;

 private:
  void receive_event(std::string_view json, std::string_view name) override;
  void reject_line(std::uint64_t line_number, std::string_view line) override;
  void reject_long_event() override;

  void read_event(Value event, bool is_error);
  void read_first_event(Value event);
  void reject_input(FailureCode code, std::string_view message);

  std::size_t max_response_bytes_;
  std::size_t max_answer_depth_;
  providers::ResponseDraft draft_;
  /// Null before the first known event.
  std::unique_ptr<providers::EventReader> reader_;
  EventFramer framer_;
  SurrogateJoiner surrogate_joiner_;
  /// Holds one event at a time.
  Arena event_arena_;
  std::optional<CallFailure> input_failure_;
  std::uint64_t event_count_ = 0;
  bool has_input_ = false;
  bool has_unknown_event_ = false;
  bool has_whole_response_ = false;
};

}  // namespace gatelang::runtime
