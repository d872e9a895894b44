#include "internal/event_input.hpp"

#include "internal/counters.hpp"
#include "internal/handles.hpp"
#include "providers/call_failure.hpp"

namespace gatelang {

runtime::FailedCall EventInput::describe_status(int status, std::string_view detail) {
  return runtime::make_failed_call(status, detail, {}, failure_arena_);
}

std::optional<runtime::FailedCall> EventInput::describe_exception(std::string_view description_json) {
  return translate_exceptions([&] { return runtime::classify_exception(description_json, failure_arena_); });
}

void EventInput::report_failed_call(runtime::FailedCall call, bool has_text) {
  if (get_failure()) return;
  if (call.is_connection_lost || call.failure.code == runtime::FailureCode::unfinished) {
    has_lost_connection_ = true;
    // Only the usage can follow the terminal event.
    if (is_complete()) return;
    if (call.is_connection_lost && (has_input() || has_text)) {
      call.failure = runtime::make_call_failure(runtime::FailureCode::unfinished,
                                                "the stream timed out or lost its connection", failure_arena_);
    }
  }
  retry_hints_ = call.retry_hints;
  exception_usage_ = call.usage;
  add_failure(call.failure);
}

Result EventInput::check_response(const Guard& guard, const Given& given, std::string_view tool) const {
  if (!get_input_failure()) return guard.check_response(write_response(), given, tool);
  CheckSession session(guard);
  runtime::CallFailure failure = *get_input_failure();
  failure.message = session.arena().copy_text(failure.message);
  runtime::Arena arena;
  const runtime::Response response = runtime::read_response(parse_response(arena), arena);
  const std::string_view model = session.arena().copy_text(response.model);
  session.begin(given, 0).reject_call(failure);
  session.check_result().model = model;
  session.check_result().usage = exception_usage_ ? exception_usage_ : response.usage;
  return session.finish();
}

runtime::StreamedUsage EventInput::read_usage() const {
  runtime::StreamedUsage usage = read_streamed_usage();
  if (exception_usage_) {
    usage.reported = exception_usage_;
    usage.has_terminal_event = true;
  }
  return usage;
}

}  // namespace gatelang
