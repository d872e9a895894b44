#pragma once

// The input of a provider's events to a Stream, for the bindings and the ladder.

#include <memory>
#include <mutex>
#include <optional>
#include <string_view>

#include "internal/stream_session.hpp"
#include "ladder/sdk_exception.hpp"
#include "providers/events/streamed_usage.hpp"

namespace gatelang {

/// Like `Stream::feed_event`. `event` is not retained.
void feed_parsed_event(Stream& stream, runtime::Value event);
/// Like `Stream::fail`, for an SDK's exception that is described as in runtime/ladder/sdk_exception.hpp. Returns false,
/// and reports nothing, if the exception is not a failed call.
bool report_stream_exception(Stream& stream, std::string_view description_json);

/// Returns true if the events are unreadable or exceed a limit, so that no further input changes the result.
bool ignores_further_events(const Stream& stream);

/// Reads the token counts of a stream, also after the stream is destroyed.
class StreamMeter {
 public:
  /// Attaches a new meter to `stream`.
  static std::shared_ptr<StreamMeter> attach(Stream& stream);

  bool is_attached_to(const Stream& stream) const;
  runtime::StreamedUsage read_usage() const;
  /// Stores the last counts. The stream calls it before it is released.
  void detach() noexcept;

 private:
  mutable std::mutex mutex_;
  const StreamEventSource* source_ = nullptr;
  runtime::StreamedUsage last_usage_;
};

struct StreamEnding {
  /// The stream was aborted, failed, or has no terminal event, so it may lack the provider's final usage.
  bool is_interrupted;
  /// From the error that the host reported. They are valid for as long as the stream is.
  runtime::RetryHints retry_hints;
};

/// Throws Error if `stream` is finished.
StreamEnding get_stream_ending(const Stream& stream);

}  // namespace gatelang
