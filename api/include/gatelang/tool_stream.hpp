#pragma once

// Checks a model's tool calls while they arrive.

#include <memory>
#include <span>
#include <string_view>

#include "gatelang/stream.hpp"
#include "gatelang/tools.hpp"

namespace gatelang {

/// The tool calls of one streamed response. It can be moved, and used by one thread at a time. Each function is like
/// that of `Stream` with the same name.
///
/// The partial value is null, and then a list with `{"id", "name", "arguments"}` for each call. `name` is as in
/// `Tools::names`, or null for a tool that does not exist. `arguments` is the checked part so far. For a tool with a
/// policy it is null until `finish`. A call is safe to execute only after `finish`.
class ToolStream {
 public:
  ToolStream(ToolStream&&) noexcept;
  ToolStream& operator=(ToolStream&&) noexcept;
  ~ToolStream();

  std::span<const Patch> feed_event(std::string_view json);
  std::span<const Patch> feed_body(std::string_view bytes);
  void fail(int status, std::string_view detail = {});
  /// Returns the result of `Tools::check_response` on the assembled events. If nothing was fed after an abort and the
  /// response is incomplete, `failure` is the one that caused the abort. Afterwards `value()` is null if there is a
  /// `failure`, and otherwise has an element for each call, whose `arguments` is the value of the call's result.
  ToolCalls finish();

  std::span<const Patch> patches() const;
  Value value() const;

  /// True if the response or one of its calls has failed. Read on to receive the other calls.
  bool should_abort() const;
  Gate abort_gate() const;
  std::string_view abort_code() const;

  struct Data;

 private:
  friend struct HandleAccess;
  explicit ToolStream(std::unique_ptr<Data> data);

  std::unique_ptr<Data> data_;
};

}  // namespace gatelang
