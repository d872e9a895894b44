#include "internal/stream_events.hpp"

#include <cstdint>
#include <string>
#include <utility>

#include "gatelang/errors.hpp"
#include "internal/event_input.hpp"
#include "text/ascii.hpp"

namespace gatelang {
namespace {

/// Passes to a stream the part of a response that `select_answer` will choose, as far as that is known.
class ProviderEventSource : public StreamEventSource, private runtime::AnswerObserver {
 public:
  explicit ProviderEventSource(Stream::Data& stream)
      : input(*this, *HandleAccess::get_data(stream.get_guard())->limits), stream_(stream) {}

  ~ProviderEventSource() override {
    // Only a climb that has not booked the call still shares the meter.
    if (meter.use_count() > 1) meter->detach();
  }

  bool has_input() const override { return input.has_input(); }

  Result check_events(const Stream::Data&) override {
    if (!input.has_input() && !input.get_failure()) return stream_.check_text();
    selection_ = Selection::finished;
    input.finish_input();
    return input.check_response(stream_.get_guard(), stream_.get_given(), stream_.get_options().tool);
  }

  runtime::StreamedUsage read_usage() const {
    runtime::StreamedUsage usage = input.read_usage();
    if (!input.has_input()) usage.output_bytes = stream_.get_text().size();
    return usage;
  }

  void forward_failure() {
    if (const std::optional<runtime::CallFailure>& failure = input.get_failure(); failure && !stream_.should_abort())
      stream_.abort(failure->gate, failure->code, failure->message, failure->retry);
  }

  void report_failed_call(const runtime::FailedCall& call) {
    // After an abort, the host's own cancellation raises such errors.
    if (stream_.should_abort()) return;
    input.report_failed_call(call, !stream_.get_text().empty());
    forward_failure();
  }

  EventInput input;
  std::shared_ptr<StreamMeter> meter;

 private:
  enum class Selection : std::uint8_t {
    none,
    text,
    call,
    /// The stream has the arguments of a call, and then text arrived. `finish` shows the text's value.
    superseded_call,
    finished,
  };

  bool accepts_deltas() const { return selection_ != Selection::finished && !input.get_failure(); }

  void append_text(std::string_view text) override {
    if (!accepts_deltas() || !stream_.get_options().tool.empty()) return;
    if (selection_ != Selection::text && runtime::ascii::trim_start(text).empty()) {
      leading_space_ += text;
    } else if (selection_ == Selection::none) {
      selection_ = Selection::text;
      stream_.append_text(std::exchange(leading_space_, {}).append(text));
    } else if (selection_ == Selection::text) {
      stream_.append_text(text);
    } else {
      selection_ = Selection::superseded_call;
    }
  }

  void discard_text() override {
    leading_space_.clear();
    if (selection_ == Selection::text || selection_ == Selection::superseded_call) restart_selection();
  }

  void start_call(const runtime::ToolCall& call) override {
    const std::size_t index = call_count_++;
    const std::string& tool = stream_.get_options().tool;
    if (!accepts_deltas() || selection_ != Selection::none || (!tool.empty() && !runtime::is_call_to(call, tool)))
      return;
    selection_ = Selection::call;
    selected_call_index_ = index;
    stream_.set_answer_provisional(tool.empty());
  }

  void append_arguments(std::size_t call_index, std::string_view fragment) override {
    if (accepts_deltas() && selection_ == Selection::call && call_index == selected_call_index_)
      stream_.append_text(fragment);
  }

  void discard_calls() override {
    call_count_ = 0;
    if (selection_ == Selection::call) restart_selection();
  }

  void restart_selection() {
    if (!accepts_deltas()) return;
    selection_ = Selection::none;
    stream_.restart_answer();
    stream_.set_answer_provisional(false);
  }

  Stream::Data& stream_;
  Selection selection_ = Selection::none;
  /// White space alone does not make the text the answer.
  std::string leading_space_;
  std::size_t call_count_ = 0;
  std::size_t selected_call_index_ = 0;
};

ProviderEventSource& get_event_source(const Stream& stream) {
  Stream::Data& data = get_stream_data(stream);
  if (data.is_finished()) throw Error("the stream is finished");
  if (data.event_source == nullptr) data.event_source = std::make_unique<ProviderEventSource>(data);
  return static_cast<ProviderEventSource&>(*data.event_source);
}

/// `add_input(input)` passes the host's argument to the EventInput.
template <class AddInput>
std::span<const Patch> feed_provider_input(Stream& stream, AddInput add_input) {
  Stream::Data& data = get_stream_data(stream);
  ProviderEventSource& source = get_event_source(stream);
  if (!source.input.has_input() && !data.get_text().empty())
    throw Error("the stream has text from `feed`, so it cannot also take a provider's events");
  data.begin_call();
  add_input(source.input);
  source.forward_failure();
  return stream.patches();
}

}  // namespace

std::span<const Patch> Stream::feed_event(std::string_view json) {
  return feed_provider_input(*this, [&](EventInput& input) { input.add_event_text(json); });
}

std::span<const Patch> Stream::feed_body(std::string_view bytes) {
  return feed_provider_input(*this, [&](EventInput& input) { input.add_body_bytes(bytes); });
}

void Stream::fail(int status, std::string_view detail) {
  ProviderEventSource& source = get_event_source(*this);
  source.report_failed_call(source.input.describe_status(status, detail));
}

void feed_parsed_event(Stream& stream, runtime::Value event) {
  feed_provider_input(stream, [&](EventInput& input) { input.add_event(event); });
}

bool report_stream_exception(Stream& stream, std::string_view description_json) {
  ProviderEventSource& source = get_event_source(stream);
  const std::optional<runtime::FailedCall> call = source.input.describe_exception(description_json);
  if (call) source.report_failed_call(*call);
  return call.has_value();
}

bool ignores_further_events(const Stream& stream) { return !get_event_source(stream).input.accepts_input(); }

std::shared_ptr<StreamMeter> StreamMeter::attach(Stream& stream) {
  ProviderEventSource& source = get_event_source(stream);
  source.meter = std::make_shared<StreamMeter>();
  source.meter->source_ = &source;
  return source.meter;
}

bool StreamMeter::is_attached_to(const Stream& stream) const {
  const std::scoped_lock lock(mutex_);
  return source_ != nullptr && source_ == get_stream_data(stream).event_source.get();
}

runtime::StreamedUsage StreamMeter::read_usage() const {
  const std::scoped_lock lock(mutex_);
  return source_ != nullptr ? static_cast<const ProviderEventSource&>(*source_).read_usage() : last_usage_;
}

void StreamMeter::detach() noexcept {
  try {
    const runtime::StreamedUsage usage = read_usage();
    const std::scoped_lock lock(mutex_);
    last_usage_ = usage;
  } catch (const std::exception&) {
    // Out of memory: the call is booked like one that sent nothing.
  }
  const std::scoped_lock lock(mutex_);
  source_ = nullptr;
}

StreamEnding get_stream_ending(const Stream& stream) {
  const EventInput& input = get_event_source(stream).input;
  const bool has_failed = get_stream_data(stream).should_abort();
  return {has_failed || input.has_lost_connection() || (input.has_input() && !input.is_complete()),
          input.get_retry_hints()};
}

}  // namespace gatelang
