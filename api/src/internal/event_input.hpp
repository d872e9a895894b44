#pragma once

#include <optional>
#include <string_view>

#include "gatelang/guard.hpp"
#include "ladder/sdk_exception.hpp"
#include "providers/events/event_assembler.hpp"

namespace gatelang {

/// The events of one call and the failure that the host reports for it, as Stream and ToolStream share them.
class EventInput : public runtime::EventAssembler {
 public:
  using EventAssembler::EventAssembler;

  /// Returns the failed call for `Stream::fail`. Its views live as long as this object.
  runtime::FailedCall describe_status(int status, std::string_view detail);
  /// Returns `std::nullopt` if the exception is not a failed call. Throws Error if `description_json` is not JSON.
  std::optional<runtime::FailedCall> describe_exception(std::string_view description_json);
  /// Ends the input with `call`, unless the call has already failed. `has_text` means that text arrived without events.
  void report_failed_call(runtime::FailedCall call, bool has_text);

  /// Returns the result of `guard` for the input so far. Call `finish_input` first.
  Result check_response(const Guard& guard, const Given& given, std::string_view tool) const;
  runtime::StreamedUsage read_usage() const;
  bool has_lost_connection() const { return has_lost_connection_; }
  const runtime::RetryHints& get_retry_hints() const { return retry_hints_; }

 private:
  runtime::Arena failure_arena_;
  runtime::RetryHints retry_hints_;
  /// From the response that an exception carries.
  std::optional<Usage> exception_usage_;
  bool has_lost_connection_ = false;
};

}  // namespace gatelang
