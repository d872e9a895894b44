#include "internal/stream_session.hpp"

#include <string>
#include <utility>

#include "emit/stream_planner.hpp"
#include "gatelang/errors.hpp"
#include "streaming/answer_stream.hpp"
#include "streaming/utf8_prefix.hpp"

namespace gatelang {

/// Covers the code that may call a host function.
class Stream::Data::CheckScope {
 public:
  explicit CheckScope(Data& stream) : stream_(stream), host_call_scope_(&stream.host_calls_) {
    stream.is_checking_ = true;
  }
  CheckScope(const CheckScope&) = delete;
  CheckScope& operator=(const CheckScope&) = delete;
  ~CheckScope() { stream_.is_checking_ = false; }

 private:
  Data& stream_;
  HostCallCache::Scope host_call_scope_;
};

Stream::Data::Data() : answer_(std::make_unique<runtime::AnswerStream>()) {}

Stream::Data::~Data() { event_source.reset(); }

void Stream::Data::start(const Guard& guard, const Given& given, const StreamOptions& options) {
  const Guard::Data& guard_data = *HandleAccess::get_data(guard);
  guard_ = guard;
  options_ = options;
  outside_failure_.reset();
  is_finished_ = was_fed_after_abort_ = is_answer_provisional_ = false;
  const CheckScope check_scope(*this);
  given_ = guard_data.entry->prepare_procedure == runtime::Instruction::no_index ? given : guard.prepare(given);
  const Given::Data* given_data = HandleAccess::get_data(given_).get();
  answer_->start({.guard = guard_data.entry,
                  .plan = &lang::get_stream_plan(*guard_data.unit, guard_data.declaration,
                                                 guard_data.program->replaced_opcodes.empty()),
                  .limits = guard_data.limits,
                  .givens = given_data == nullptr ? runtime::PreparedGivens() : given_data->prepared_givens,
                  .given_bytes = given_data == nullptr ? 0 : given_data->bytes,
                  .today = guard_data.today,
                  .starts_in_reasoning = options.starts_in_reasoning});
}

void Stream::Data::release() noexcept {
  event_source.reset();
  host_calls_.clear();
  given_ = {};
  guard_.reset();
}

void Stream::Data::require_open() const {
  if (is_finished_ || is_checking_) [[unlikely]]
    throw Error(is_finished_ ? "the stream is finished" : "a host function cannot use the stream that called it");
}

void Stream::Data::begin_call() {
  require_open();
  answer_->clear_patches();
  was_fed_after_abort_ = should_abort();
}

void Stream::Data::append_text(std::string_view text) {
  const CheckScope check_scope(*this);
  answer_->append_text(text);
}

void Stream::Data::restart_answer() {
  answer_->restart();
  if (outside_failure_) answer_->stop();
  was_fed_after_abort_ = was_fed_after_abort_ && should_abort();
}

void Stream::Data::abort(Gate gate, std::string_view code, std::string_view message, bool retry) {
  if (should_abort()) return;
  outside_failure_ = runtime::copy_finding({.gate = gate, .code = code, .message = message}, answer_->get_arena());
  can_retry_outside_failure_ = retry;
  answer_->stop();
}

const runtime::Finding* Stream::Data::get_abort_finding() const {
  if (outside_failure_) return &*outside_failure_;
  return answer_->get_failure() && !is_answer_provisional_ ? &*answer_->get_failure() : nullptr;
}

bool Stream::Data::should_abort() const { return get_abort_finding() != nullptr; }
std::span<const runtime::Patch> Stream::Data::get_patches() const { return answer_->get_patches(); }
runtime::Value Stream::Data::get_value() { return answer_->get_shown_value(); }
std::string_view Stream::Data::get_text() const { return answer_->get_text(); }

Result Stream::Data::check_text() const {
  Result result = guard_->check(get_text(), given_);
  // Text beyond the size limit is not stored, but the message has its size.
  if (answer_->get_byte_count() > get_text().size()) {
    Result::Data& data = *HandleAccess::get_data(result);
    std::string_view& message = data.check_result.findings.front().message;
    const std::string stored_size = std::to_string(get_text().size());
    data.arena.set_limit(runtime::Arena::unlimited);
    message = data.arena.copy_text(std::string(message).replace(message.find(stored_size), stored_size.size(),
                                                                std::to_string(answer_->get_byte_count())));
  }
  return result;
}

Result Stream::Data::finish() {
  return finish_with([this] { return event_source != nullptr ? event_source->check_events(*this) : check_text(); });
}

Result Stream::Data::finish_with(const std::function<Result()>& check,
                                 const std::function<bool(const Result&)>& commit) {
  require_open();
  Result result = [&] {
    const CheckScope check_scope(*this);
    Result checked = check();
    return should_abort() && !was_fed_after_abort_ && is_incomplete(checked) ? report_abort(checked)
                                                                             : std::move(checked);
  }();
  const bool shows_value = !commit || commit(result);
  answer_->clear_patches();
  answer_->show_final_value(shows_value ? HandleAccess::unwrap(result.value()) : runtime::Value::null());
  is_finished_ = true;
  return result;
}

bool Stream::Data::is_incomplete(const Result& result) const {
  using runtime::FailureCode;
  const runtime::CheckResult& checked = HandleAccess::get_data(result)->check_result;
  // Text has no end marker, so the prefix at which the host stopped can pass as a whole answer.
  if (result.ok() && event_source == nullptr && HandleAccess::get_data(*guard_)->entry->takes_text) return true;
  if (checked.gate != Gate::parse && checked.gate != Gate::call) return false;
  if (checked.code == FailureCode::truncated || checked.code == FailureCode::unfinished) return true;
  // The host may have stopped inside a code point of a text answer.
  const runtime::Utf8Prefix valid = runtime::find_utf8_prefix(get_text());
  return checked.code == FailureCode::malformed && valid.size < get_text().size() && !valid.is_followed_by_error;
}

Result Stream::Data::report_abort(const Result& incomplete_result) {
  runtime::Finding failure = *get_abort_finding();
  CheckSession session(*guard_);
  runtime::GuardRunner runner = session.begin(given_, get_text().size());
  runtime::Arena& arena = session.arena();
  arena.set_limit(runtime::Arena::unlimited);
  failure = runtime::copy_finding(failure, arena);
  const bool retry = outside_failure_ ? can_retry_outside_failure_ : failure.gate == Gate::parse;
  runner.reject_call({failure.gate, failure.code, failure.message, retry});
  arena.set_limit(runtime::Arena::unlimited);
  runtime::CheckResult& result = session.check_result();
  failure.message = result.findings.front().message;
  result.findings.front() = failure;
  result.model = arena.copy_text(incomplete_result.model());
  result.usage = incomplete_result.usage();
  return session.finish();
}

}  // namespace gatelang
