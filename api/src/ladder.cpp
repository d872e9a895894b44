#include "gatelang/ladder.hpp"

#include <fmt/format.h>

#include "internal/counters.hpp"
#include "internal/handles.hpp"
#include "internal/stream_events.hpp"
#include "ir/compilation_unit.hpp"
#include "ladder/climb_state.hpp"
#include "ladder/plan.hpp"
#include "ladder/sdk_exception.hpp"
#include "results/failure_code.hpp"

namespace gatelang {

struct Account::Data : runtime::DailySpend {
  using DailySpend::DailySpend;
};

struct Ladder::Data {
  Guard guard;
  Plan plan;
  Account account;
  Counters counters;
};

struct Climb::Data {
  Data(std::shared_ptr<const Ladder::Data> owner, Given prepared)
      : ladder(std::move(owner)),
        given(std::move(prepared)),
        state(ladder->plan, *HandleAccess::get_data(ladder->account)) {}

  ~Data() {
    try {
      abandon({});
    } catch (const std::exception&) {
      // Only the counters are affected: the cost was reserved in the account when the call started.
    }
  }

  bool has_stopped() const { return state.receipt().stop != Stop::none; }

  /// Returns the guard's failure result, with its posture, for a climb that stops with no answer to check.
  Result make_failure_result(runtime::FailureCode code, std::string_view message) const {
    CheckSession session(ladder->guard);
    session.begin(given, 0).reject_call({.code = code, .message = message});
    return session.finish();
  }

  std::optional<ModelCall> next(std::int64_t now) {
    const runtime::Days today = runtime::to_utc_day(now);
    if (has_stopped()) return {};
    std::optional<ModelCall> call = state.start_next_call(today);
    call_start_time = now;
    if (call) return call;
    if (!result) result = make_failure_result(runtime::FailureCode::budget, "the ladder's daily budget is exhausted");
    record_counters(false);
    return {};
  }

  const Result& report(Result checked, const Bill& bill, const runtime::FailureDetails& details = {}) {
    translate_exceptions([&] { state.report_result(HandleAccess::get_data(checked)->check_result, bill, details); });
    return store_reported_result(std::move(checked));
  }

  const Result& store_reported_result(Result checked) {
    stream_meter.reset();
    result = std::move(checked);
    translate_exceptions([&] { record_counters(true); });
    return *result;
  }

  const Result& report_stream(Stream& stream, const Bill& bill) {
    if (stream_meter == nullptr || !stream_meter->is_attached_to(stream))
      throw Error("`stream` is not the one that the climb returned for the call in flight");
    // It throws if the host has finished the stream.
    const StreamEnding ending = get_stream_ending(stream);
    Stream::Data& stream_data = get_stream_data(stream);
    const auto book_result = [&](const Result& checked) {
      runtime::FailureDetails details{runtime::compute_retry_delay(ending.retry_hints, call_start_time)};
      const runtime::CheckResult& check_result = HandleAccess::get_data(checked)->check_result;
      if (ending.is_interrupted || !check_result.is_valid()) details.interrupted_stream = read_stream_usage();
      translate_exceptions([&] { state.report_result(check_result, bill, details); });
      return has_stopped();
    };
    const auto check_input = [&] { return stream_data.event_source->check_events(stream_data); };
    return store_reported_result(stream_data.finish_with(check_input, book_result));
  }

  std::optional<runtime::StreamedUsage> read_stream_usage() const {
    return stream_meter != nullptr ? std::optional(stream_meter->read_usage()) : std::nullopt;
  }

  /// `call` refers to memory in the arena of `session`.
  const Result& report_failure(CheckSession& session, const runtime::FailedCall& call, const Bill& bill) {
    session.begin(given, 0).reject_call(call.failure);
    session.check_result().usage = call.usage;
    const std::chrono::milliseconds retry_delay = runtime::compute_retry_delay(call.retry_hints, call_start_time);
    return report(session.finish(), bill,
                  {retry_delay, call.used_tokens, call.usage ? std::nullopt : read_stream_usage()});
  }

  void abandon(const Bill& bill) {
    if (has_stopped()) return;
    const bool is_call_in_flight = state.has_pending_call();
    Result failure_result = make_failure_result(runtime::FailureCode::abandoned, "the host abandoned the climb");
    state.abandon(HandleAccess::get_data(failure_result)->check_result, bill,
                  {.interrupted_stream = read_stream_usage()});
    stream_meter.reset();
    if (is_call_in_flight || !result) result = std::move(failure_result);
    record_counters(is_call_in_flight);
  }

  void record_counters(bool include_attempt) const {
    Counters::Data& counters = *HandleAccess::get_data(ladder->counters);
    const runtime::CheckResult& check_result = HandleAccess::get_data(*result)->check_result;
    const std::scoped_lock lock(counters.mutex);
    if (include_attempt) counters.counter_set.record_attempt(check_result, state.receipt().attempts.back());
    if (has_stopped()) counters.counter_set.record_climb(check_result.guard, check_result.version, state.receipt());
  }

  Result& get_final_result() {
    if (!has_stopped()) throw Error("the climb has not stopped, so it has no result yet");
    if (!result) throw Error("the climb's result was already moved out by `take_result`");
    return *result;
  }

  std::shared_ptr<const Ladder::Data> ladder;
  Given given;
  runtime::ClimbState state;
  std::optional<Result> result;
  /// Set while the call in flight has a stream.
  std::shared_ptr<StreamMeter> stream_meter;
  /// The `now` of the last call, from which a date in `Retry-After` is measured.
  std::int64_t call_start_time = 0;
};

namespace {

Plan resolve_plan(const Guard& guard, std::optional<Plan> plan) {
  if (!plan) plan = HandleAccess::get_data(guard)->declaration->ladder;
  if (!plan) throw Error(fmt::format("guard `{}` has no `ladder` block, and no plan was passed", guard.name()));
  translate_exceptions([&] { runtime::validate_plan(*plan); });
  return std::move(*plan);
}

}  // namespace

Account::Account() : data_(std::make_shared<Data>()) {}

Account Account::restore(std::string_view json) {
  Account account;
  account.data_ = translate_exceptions([&] { return std::make_shared<Data>(json); });
  return account;
}

std::string Account::json() const { return data_->to_json(); }

Money Account::spent(std::int64_t now) const {
  return translate_exceptions([&] { return data_->get_spent(runtime::to_utc_day(now)); });
}

void Account::add(Money amount, std::int64_t now) {
  translate_exceptions([&] { data_->reserve_amount(amount, runtime::to_utc_day(now)); });
}

Climb::Climb(std::unique_ptr<Data> data) : data_(std::move(data)) {}
Climb::Climb(Climb&&) noexcept = default;
Climb& Climb::operator=(Climb&&) noexcept = default;
Climb::~Climb() = default;

std::optional<ModelCall> Climb::next(std::int64_t now) {
  return translate_exceptions([&] { return data_->next(now); });
}

const Result& Climb::answer(std::string_view text, const Bill& bill) {
  return data_->report(data_->ladder->guard.check(text, data_->given), bill);
}

const Result& Climb::respond(std::string_view json, const Bill& bill, std::string_view tool) {
  return data_->report(data_->ladder->guard.check_response(json, data_->given, tool), bill);
}

const Result& Climb::fail(int status, std::string_view detail, const Bill& bill, std::string_view retry_after) {
  CheckSession session(data_->ladder->guard);
  return data_->report_failure(session, runtime::make_failed_call(status, detail, retry_after, session.arena()), bill);
}

Stream Climb::stream(const StreamOptions& options) {
  if (!data_->state.has_pending_call()) throw Error("there is no call to stream: call `next` first");
  if (data_->stream_meter != nullptr) throw Error("the call in flight already has a stream");
  Stream stream = data_->ladder->guard.stream(data_->given, options);
  data_->stream_meter = StreamMeter::attach(stream);
  return stream;
}

const Result& Climb::report_stream(Stream& stream, const Bill& bill) { return data_->report_stream(stream, bill); }

const Result* Climb::report_exception(std::string_view description_json, const Bill& bill) {
  CheckSession session(data_->ladder->guard);
  const auto call =
      translate_exceptions([&] { return runtime::classify_exception(description_json, session.arena()); });
  return call ? &data_->report_failure(session, *call, bill) : nullptr;
}

std::optional<std::chrono::milliseconds> Climb::get_retry_delay() const { return data_->state.get_retry_delay(); }

void Climb::abandon(const Bill& bill) {
  translate_exceptions([&] { data_->abandon(bill); });
}

const Result& Climb::result() const { return data_->get_final_result(); }

Result Climb::take_result() {
  Result result = std::move(data_->get_final_result());
  data_->result.reset();
  return result;
}

const Receipt& Climb::receipt() const { return data_->state.receipt(); }

Ladder::Ladder(const Guard& guard, LadderOptions options)
    : data_(std::make_shared<Data>(
          Data{guard, resolve_plan(guard, std::move(options.plan)), options.account, options.counters})) {}

Climb Ladder::climb(const Given& given) const {
  return HandleAccess::make_handle<Climb>(std::make_unique<Climb::Data>(data_, data_->guard.prepare(given)));
}

const Plan& Ladder::plan() const { return data_->plan; }

Account Ladder::account() const { return data_->account; }

Counters Ladder::counters() const { return data_->counters; }

}  // namespace gatelang
