#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace gatelang::runtime {

/// Splits the body of a streamed response into events. It reads server-sent events, JSON Lines, and JSON objects that
/// span lines or are the elements of one array. The body may be split anywhere.
class EventFramer {
 public:
  class Receiver {
   public:
    virtual ~Receiver() = default;
    /// `json` has balanced braces, and may still be invalid. `name` is the SSE `event` field, or empty.
    virtual void receive_event(std::string_view json, std::string_view name) = 0;
    /// `line_number` is one-based. No event follows either of these.
    virtual void reject_line(std::uint64_t line_number, std::string_view line) = 0;
    virtual void reject_long_event() = 0;
  };

  EventFramer(Receiver& receiver, std::size_t max_event_bytes)
      : receiver_(receiver), max_event_bytes_(max_event_bytes) {}

  void append_bytes(std::string_view bytes);
  /// Reads a last line that has no line break. An incomplete event at the end is ignored, as after a lost connection.
  void finish_input();

 private:
  void read_line(std::string_view line);
  void read_payload(std::string_view payload);
  /// Appends the prefix of `payload` that belongs to the open event, and removes it from `payload`.
  void scan_event(std::string_view& payload);
  void reject_line(std::string_view line);
  bool reject_if_too_long(std::size_t byte_count);

  Receiver& receiver_;
  std::size_t max_event_bytes_;
  /// The start of a line whose end has not arrived.
  std::string partial_line_;
  std::uint64_t line_number_ = 0;
  bool follows_carriage_return_ = false;
  bool is_at_end_ = false;
  bool has_failed_ = false;

  std::string event_name_;
  /// The open event, with the number of its unclosed braces.
  std::string event_;
  std::size_t depth_ = 0;
  bool is_in_string_ = false;
};

}  // namespace gatelang::runtime
