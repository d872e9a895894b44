#pragma once

#include <cstddef>
#include <string_view>

#include "providers/response.hpp"

namespace gatelang::runtime {

/// Receives the parts of a streamed response that can be the answer, as they arrive. It never receives reasoning, and
/// of several choices it receives only the first. Views are valid only during the call.
class AnswerObserver {
 public:
  virtual ~AnswerObserver() = default;

  virtual void append_text(std::string_view text) = 0;
  /// The text so far is not part of the response. Later text starts a new answer.
  virtual void discard_text() = 0;
  /// Calls are numbered from 0 in the order in which they start. `call.arguments` is absent.
  virtual void start_call(const ToolCall& call) = 0;
  virtual void append_arguments(std::size_t call_index, std::string_view fragment) = 0;
  /// The calls so far may not be part of the response, and receive no more fragments. Numbering restarts at 0.
  virtual void discard_calls() = 0;
};

}  // namespace gatelang::runtime
