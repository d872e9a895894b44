#include "internal/tool_stream.hpp"

#include <algorithm>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "gatelang/errors.hpp"
#include "internal/event_input.hpp"
#include "internal/shown_calls.hpp"
#include "internal/stream_session.hpp"
#include "internal/tool_checks.hpp"
#include "json/writer.hpp"

namespace gatelang {

/// Each call has a Stream of its own, with the guard of its tool's schema.
struct ToolStream::Data : private runtime::AnswerObserver {
  Data(const Tools& tools, const Given& given)
      : input(*this, HandleAccess::get_data(tools)->options.limits), tools_(tools), given_(given) {
    validate_tool_given(get_tools(), given);
  }

  /// `add_input(input)` passes the host's argument to the EventInput.
  template <class AddInput>
  void feed_input(AddInput add_input) {
    begin_call();
    was_fed_after_abort_ = abort_gate != Gate::none;
    add_input(input);
    for (const std::size_t index : changed_indexes_) collect_patches(index);
    changed_indexes_.clear();
    update_abort();
  }

  void report_failed_call(const runtime::FailedCall& call) {
    require_unfinished();
    // After an abort, the host's own cancellation raises such errors.
    if (abort_gate == Gate::none || was_fed_after_abort_) input.report_failed_call(call, false);
    update_abort();
  }

  ToolCalls finish(const ToolResultHook& hook) {
    begin_call();
    accepts_deltas_ = false;
    input.finish_input();
    ToolCalls checked = check_input(hook);
    is_finished_ = true;
    if (checked.failure) {
      shown.retract_calls();
    } else {
      show_results(checked.calls);
    }
    return checked;
  }

  runtime::Value get_value() {
    return shown.build_value([&](std::size_t index) {
      const StreamedCall& call = calls_[index];
      return call.is_shown() ? get_stream_data(*call.stream).get_value() : call.final_arguments;
    });
  }

  EventInput input;
  ShownCalls shown;
  Gate abort_gate = Gate::none;
  std::string abort_code;

 private:
  struct StreamedCall {
    /// A policy may repair, redact or replace the arguments, so they are not shown until it has run.
    bool is_shown() const { return stream && tool->policy == nullptr; }

    /// Null if there is no such tool.
    const Tools::Data::Tool* tool;
    /// Empty if the call is rejected whatever its arguments are, or if it started in `finish`.
    std::optional<Stream> stream = {};
    bool is_changed = false;
    /// The value of the call's result, if `is_shown()` is false.
    runtime::Value final_arguments = runtime::Value::null();
  };

  const Tools::Data& get_tools() const { return *HandleAccess::get_data(tools_); }
  static std::string_view get_shown_name(const Tools::Data::Tool* tool) {
    return tool != nullptr ? tool->qualified_name : std::string_view();
  }
  bool is_reading_calls() const { return accepts_deltas_ && !input.get_failure(); }

  void require_unfinished() const {
    if (is_finished_) throw Error("the stream is finished");
  }

  void begin_call() {
    require_unfinished();
    shown.clear_patches();
  }

  void update_abort() {
    const std::optional<runtime::CallFailure>& failure = input.get_failure();
    abort_gate = first_rejection_ ? first_rejection_->gate() : failure ? failure->gate : Gate::none;
    abort_code = first_rejection_ ? first_rejection_->code() : failure ? failure->code.name() : "";
  }

  void append_text(std::string_view) override {}
  void discard_text() override {}

  void start_call(const runtime::ToolCall& call) override {
    if (!is_reading_calls()) return;
    if (calls_.size() == max_tool_calls) {
      if (!first_rejection_) first_rejection_ = reject_excess_calls(get_tools(), max_tool_calls + 1);
      return;
    }
    const Tools::Data::Tool* tool = get_tools().find_tool(call.name_space, call.name);
    std::optional<Result> rejection = reject_uncheckable_call(get_tools(), tool, call);
    calls_.push_back({tool});
    shown.add_call(call.id, get_shown_name(tool));
    if (rejection) {
      if (!first_rejection_) first_rejection_ = std::move(rejection);
      return;
    }
    calls_.back().stream = get_tools().compile_tool(*tool)->stream();
    // The guard of a custom tool takes its free text as a JSON string.
    if (tool->definition.is_custom) append_json(calls_.size() - 1, "\"");
  }

  void append_arguments(std::size_t call_index, std::string_view fragment) override {
    if (!is_reading_calls() || call_index >= calls_.size() || !calls_[call_index].stream) return;
    if (!calls_[call_index].tool->definition.is_custom) return append_json(call_index, fragment);
    std::string quoted;
    runtime::write_json_string(quoted, fragment);
    append_json(call_index, std::string_view(quoted).substr(1, quoted.size() - 2));
  }

  void discard_calls() override {
    if (!is_reading_calls()) return;
    changed_indexes_.clear();
    calls_.clear();
    first_rejection_.reset();
    shown.retract_calls();
  }

  void append_json(std::size_t call_index, std::string_view json) {
    StreamedCall& call = calls_[call_index];
    Stream::Data& stream = get_stream_data(*call.stream);
    if (stream.should_abort()) return;
    if (!std::exchange(call.is_changed, true)) {
      changed_indexes_.push_back(call_index);
      stream.begin_call();
    }
    stream.append_text(json);
    if (stream.should_abort() && !first_rejection_) first_rejection_ = check_aborted_call(call);
  }

  void collect_patches(std::size_t call_index) {
    StreamedCall& call = calls_[call_index];
    call.is_changed = false;
    if (call.is_shown()) shown.add_argument_patches(call_index, get_stream_data(*call.stream).get_patches());
  }

  /// Returns the failure that aborted the stream of `call`, and leaves that stream unfinished.
  static Result check_aborted_call(const StreamedCall& call) {
    const Stream::Data& stream = get_stream_data(*call.stream);
    Stream copy = stream.get_guard().stream();
    copy.feed(stream.get_text());
    Result result = copy.finish();
    Result::Data& data = *HandleAccess::get_data(result);
    data.arena.set_limit(runtime::Arena::unlimited);
    data.check_result.guard = data.arena.copy_text(call.tool->qualified_name);
    if (call.tool->policy != nullptr) call.tool->policy->adopt_schema_result(result, stream.get_text());
    return result;
  }

  ToolCalls check_input(const ToolResultHook& hook) {
    if (input.get_input_failure()) return {input.check_response(get_tools().get_response_guard(), {}, {}), {}};
    ToolCalls checked = check_tool_response(tools_, input.write_response(), given_, hook);
    if (!checked.failure || !first_rejection_ || was_fed_after_abort_ || input.is_complete() || input.get_failure())
      return checked;
    Result::Data& data = *HandleAccess::get_data(*first_rejection_);
    data.arena.set_limit(runtime::Arena::unlimited);
    data.check_result.model = data.arena.copy_text(checked.failure->model());
    data.check_result.usage = checked.failure->usage();
    return {std::exchange(first_rejection_, std::nullopt), {}};
  }

  void show_results(std::vector<ToolCall>& results) {
    const auto find_tool = [&](const ToolCall& call) { return get_tools().find_tool(call.name_space, call.name); };
    std::size_t matching_count = 0;
    while (matching_count < results.size() && shown.has_call(matching_count, results[matching_count].id,
                                                             get_shown_name(find_tool(results[matching_count]))))
      ++matching_count;
    for (; calls_.size() > matching_count; calls_.pop_back()) shown.remove_last_call();
    shown.show_list();
    for (std::size_t index = 0; index < results.size(); ++index) {
      Result& result = results[index].result;
      if (index >= matching_count) {
        calls_.push_back({find_tool(results[index])});
        shown.add_call(results[index].id, get_shown_name(calls_.back().tool));
      }
      StreamedCall& call = calls_[index];
      if (!call.is_shown()) {
        call.final_arguments = shown.set_arguments(index, HandleAccess::unwrap(result.value()));
        continue;
      }
      Stream::Data& stream = get_stream_data(*call.stream);
      // The response is complete, so the result stands even if the call's stream has aborted.
      stream.begin_call();
      result = stream.finish_with([&] { return std::move(result); });
      collect_patches(index);
    }
  }

  Tools tools_;
  Given given_;
  /// Parallel to the calls of `shown`.
  std::vector<StreamedCall> calls_;
  /// The calls that the host's current input has extended.
  std::vector<std::size_t> changed_indexes_;
  /// The failure of the first call that failed.
  std::optional<Result> first_rejection_;
  bool was_fed_after_abort_ = false;
  bool accepts_deltas_ = true;
  bool is_finished_ = false;
};

ToolStream Tools::stream(const Given& given) const {
  return HandleAccess::make_handle<ToolStream>(std::make_unique<ToolStream::Data>(*this, given));
}

ToolStream::ToolStream(std::unique_ptr<Data> data) : data_(std::move(data)) {}
ToolStream::ToolStream(ToolStream&&) noexcept = default;
ToolStream& ToolStream::operator=(ToolStream&&) noexcept = default;
ToolStream::~ToolStream() = default;

std::span<const Patch> ToolStream::feed_event(std::string_view json) {
  data_->feed_input([&](EventInput& input) { input.add_event_text(json); });
  return patches();
}

std::span<const Patch> ToolStream::feed_body(std::string_view bytes) {
  data_->feed_input([&](EventInput& input) { input.add_body_bytes(bytes); });
  return patches();
}

void ToolStream::fail(int status, std::string_view detail) {
  data_->report_failed_call(data_->input.describe_status(status, detail));
}

ToolCalls ToolStream::finish() { return data_->finish({}); }

std::span<const Patch> ToolStream::patches() const { return wrap_patches(data_->shown.get_patches()); }
Value ToolStream::value() const { return HandleAccess::wrap(data_->get_value()); }

bool ToolStream::should_abort() const { return abort_gate() != Gate::none; }
Gate ToolStream::abort_gate() const { return data_->abort_gate; }
std::string_view ToolStream::abort_code() const { return data_->abort_code; }

void feed_parsed_event(ToolStream& stream, runtime::Value event) {
  HandleAccess::get_data(stream)->feed_input([&](EventInput& input) { input.add_event(event); });
}

bool report_stream_exception(ToolStream& stream, std::string_view description_json) {
  ToolStream::Data& data = *HandleAccess::get_data(stream);
  const std::optional<runtime::FailedCall> call = data.input.describe_exception(description_json);
  if (call) data.report_failed_call(*call);
  return call.has_value();
}

std::span<const runtime::Patch> get_runtime_patches(const ToolStream& stream) {
  return HandleAccess::get_data(stream)->shown.get_patches();
}

ToolCalls finish_tool_stream(ToolStream& stream, const ToolResultHook& hook) {
  return HandleAccess::get_data(stream)->finish(hook);
}

}  // namespace gatelang
