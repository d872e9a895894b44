#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string_view>

#include "gatelang/guard.hpp"
#include "gatelang/stream.hpp"
#include "internal/handles.hpp"
#include "internal/host_call_cache.hpp"
#include "streaming/patch.hpp"

namespace gatelang {
namespace runtime {
class AnswerStream;
}

/// Turns a provider's events into calls of a stream. `Stream::feed_event` creates it.
class StreamEventSource {
 public:
  virtual ~StreamEventSource() = default;
  /// Whether the host has fed an event or a part of a body.
  virtual bool has_input() const = 0;
  /// Returns the ordinary result for the events so far.
  virtual Result check_events(const Stream::Data& stream) = 0;
};

/// The state behind a Stream, for the bindings, the ladder and the assembly of events. Patches accumulate from one
/// `begin_call` to the next.
struct Stream::Data {
 public:
  Data();
  ~Data();

  /// Throws GivenError.
  void start(const Guard& guard, const Given& given, const StreamOptions& options);
  /// Releases the guard, the given data and the event source, and retains the memory for the next `start`.
  void release() noexcept;

  /// Starts one call of the host: clears the patches, and notes that the host did not stop at an earlier abort. Throws
  /// Error after `finish`.
  void begin_call();
  /// Takes the next bytes of the answer. Ignored after an abort, except that they are stored for `finish`.
  void append_text(std::string_view text);
  /// Retracts the shown value and discards the text so far and its failure, because the answer is another part of the
  /// response.
  void restart_answer();
  /// While the answer is provisional, its failure stops the patches, but does not set `should_abort`.
  void set_answer_provisional(bool is_provisional) { is_answer_provisional_ = is_provisional; }
  /// Sets `should_abort` for a failure outside the answer, unless it is already set. The texts are copied.
  void abort(Gate gate, std::string_view code, std::string_view message, bool retry);

  /// Clears the patches, and finishes with `event_source` if there is one, or else with the text.
  Result finish();
  /// Like `finish`, with the result of `check`. Host functions that `check` calls reuse the stream's results. If the
  /// host stopped at an abort, a `truncated` or `unfinished` result becomes that failure, with its model and usage.
  /// `commit` receives the result first. If it returns false, the shown value becomes null. If it or `check` throws,
  /// the stream is unchanged.
  Result finish_with(const std::function<Result()>& check, const std::function<bool(const Result&)>& commit = {});

  /// Returns the result of `Guard::check` on all the text that was appended.
  Result check_text() const;

  std::span<const runtime::Patch> get_patches() const;
  runtime::Value get_value();
  bool should_abort() const;
  /// The failure that caused the abort; null before that.
  const runtime::Finding* get_abort_finding() const;
  bool is_finished() const { return is_finished_; }
  /// The text that was appended, up to one byte beyond the size limit.
  std::string_view get_text() const;

  const Guard& get_guard() const { return *guard_; }
  /// The given data, prepared for the guard.
  const Given& get_given() const { return given_; }
  const StreamOptions& get_options() const { return options_; }

  std::unique_ptr<StreamEventSource> event_source;

 private:
  class CheckScope;

  void require_open() const;
  /// Whether `result` only reports that the answer ends too early.
  bool is_incomplete(const Result& result) const;
  Result report_abort(const Result& incomplete_result);

  std::optional<Guard> guard_;
  Given given_;
  StreamOptions options_;
  std::unique_ptr<runtime::AnswerStream> answer_;
  HostCallCache host_calls_;
  /// The failure that `abort` has reported.
  std::optional<runtime::Finding> outside_failure_;
  bool can_retry_outside_failure_ = false;
  bool is_answer_provisional_ = false;
  bool is_finished_ = false;
  bool is_checking_ = false;
  bool was_fed_after_abort_ = false;
};

inline std::span<const Patch> wrap_patches(std::span<const runtime::Patch> patches) {
  static_assert(sizeof(Patch) == sizeof(runtime::Patch) && alignof(Patch) == alignof(runtime::Patch));
  return {reinterpret_cast<const Patch*>(patches.data()), patches.size()};
}

inline Stream::Data& get_stream_data(const Stream& stream) { return *HandleAccess::get_data(stream); }

}  // namespace gatelang
