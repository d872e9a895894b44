#pragma once

// Checks an answer while it arrives.

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "gatelang/outcome.hpp"
#include "gatelang/patch_operation.hpp"
#include "gatelang/result.hpp"
#include "gatelang/value.hpp"

namespace gatelang {

struct StreamOptions {
  /// The prompt opened a reasoning block, so the answer starts after the first closing tag.
  bool starts_in_reasoning = false;
  /// For `feed_event`: if it is not empty, the answer is the arguments of the call of this tool.
  std::string tool = {};
};

/// One change of a stream's partial value. It is valid until the stream is next fed, finished or destroyed.
class Patch {
 public:
  PatchOperation operation() const;
  /// Builds the JSON Pointer of the target, such as `/steps/2/body`. It is empty for the whole value.
  std::string path() const;
  /// For `append`, the new text. Absent for `remove`.
  Value value() const;
  /// `{"op", "path", "value"}`, on one line.
  std::string json() const;

 private:
  [[maybe_unused]] std::uint64_t words_[6] = {};
};

/// One answer that is checked as it arrives. It can be moved, and used by one thread at a time.
///
///     gatelang::Stream stream = guard.stream(given);
///     for (std::string_view chunk : chunks) {
///       if (!stream.feed(chunk).empty()) show(stream.value());
///       if (stream.should_abort()) break;
///     }
///     const gatelang::Result result = stream.finish();
///
/// `feed`, `feed_event` and `finish` throw Error after `finish`.
class Stream {
 public:
  /// Takes the next bytes of the model's text, which may end anywhere. Returns `patches()`.
  std::span<const Patch> feed(std::string_view text);
  /// Takes the next event of a provider's stream, as JSON. Returns `patches()`.
  std::span<const Patch> feed_event(std::string_view json);
  /// Takes the next bytes of a provider's response body, which may end anywhere: server-sent events or JSON Lines.
  /// Returns `patches()`.
  std::span<const Patch> feed_body(std::string_view bytes);
  /// Reports that the call failed while it was read. `status` is the HTTP status, or 0 for a timeout or a lost
  /// connection. It makes no patch; call `finish` next.
  void fail(int status, std::string_view detail = {});
  /// Returns the result of `Guard::check` on the whole text, or of `Guard::check_response` on the assembled events. If
  /// nothing was fed after an abort and the answer is incomplete, the failure is the one that caused the abort.
  /// Afterwards `patches()` has the last changes, and `value()` equals the result's value.
  Result finish();

  /// The changes that the last call of `feed`, `feed_event` or `finish` made.
  std::span<const Patch> patches() const;
  /// The checked part of the answer so far, at first null. It is valid for as long as `patches()` is.
  Value value() const;

  /// True if the answer has failed, so the host should cancel the call.
  bool should_abort() const;
  /// The failure that set `should_abort()`; `none` and empty before that.
  Gate abort_gate() const;
  std::string_view abort_code() const;

  struct Data;

 private:
  friend struct HandleAccess;
  struct PoolDeleter {
    void operator()(Data* data) const noexcept;
  };

  explicit Stream(Data* data) : data_(data) {}

  std::unique_ptr<Data, PoolDeleter> data_;
};

}  // namespace gatelang
