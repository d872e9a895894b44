#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "providers/events/answer_observer.hpp"
#include "providers/events/draft_value.hpp"
#include "providers/response.hpp"

namespace gatelang::runtime::providers {

/// How much a model has generated, including reasoning and every choice.
struct GeneratedOutput {
  std::uint64_t byte_count = 0;
  /// The number of non-empty deltas, each of which has at least one token.
  std::uint64_t delta_count = 0;
};

/// A response under assembly, in its provider's format for a whole response. The `append_` functions extend a string
/// in `body`, and ignore a fragment that is not a string.
class ResponseDraft {
 public:
  /// The indexes of the block and the part that a text belongs to, which order the texts of a response.
  using TextPosition = std::pair<std::int64_t, std::int64_t>;

  explicit ResponseDraft(AnswerObserver& observer) : observer_(observer) {}

  void append_answer_text(DraftValue& target, Value fragment, TextPosition position = {});
  /// For generated text that is not shown: reasoning, a refusal, or another choice.
  void append_hidden_text(DraftValue& target, Value fragment);
  /// Reports a call to the observer, unless it was already reported. `arguments` identifies it.
  void start_call(const DraftValue& arguments, const ToolCall& call);
  /// For a call whose id and name may arrive in fragments. It starts when the next arguments of any call arrive, so
  /// calls start in the order in which they were deferred.
  void defer_call(const DraftValue& arguments, const DraftValue& id, const DraftValue& name, ToolCallKind kind);
  /// The first non-empty fragment replaces a value that is not a string. The observer receives the fragments of
  /// started calls only.
  void append_arguments(DraftValue& arguments, Value fragment);
  /// Starts a call whose arguments arrive in one event, as an object or as JSON text.
  void add_whole_call(DraftValue& arguments, const ToolCall& call);
  /// Starts a call whose arguments are complete in `arguments`.
  void add_assembled_call(const DraftValue& arguments, const ToolCall& call);

  void discard_text();
  /// For a change to earlier text, after which the observer's text is not a prefix of the answer. The observer discards
  /// its text, and receives no more.
  void suspend_text();
  /// Call it before the arguments of a started call are removed from `body`.
  void discard_calls();
  /// Empties `body` for a new response in the same stream.
  void restart_response();

  /// Records that the call has failed, whatever follows. The caller also writes the cause into `body`.
  void record_failure(const CallFailure& cause);
  void record_refusal(Value fragment);
  /// Sets the `error` member of `target`, unless it has one, and records the failure.
  void record_error(DraftValue& target, Value error);
  /// Sets the stop reason `key` of `target`. An empty reason is ignored, and a failure is not overwritten.
  static void set_stop_reason(DraftValue& target, std::string_view key, std::string_view reason);

  /// At most the size of the JSON of `body`.
  std::size_t body_size = 0;
  DraftValue body{body_size};
  /// The terminal event has arrived.
  bool is_complete = false;
  std::optional<CallFailure> failure;
  GeneratedOutput output;
  /// Owns the message of `failure`.
  Arena arena;

 private:
  struct DeferredCall {
    const DraftValue* arguments;
    const DraftValue* id;
    const DraftValue* name;
    ToolCallKind kind;
  };

  void count_output(std::string_view fragment);
  void start_deferred_calls();

  AnswerObserver& observer_;
  std::map<const DraftValue*, std::size_t> call_indexes_;
  std::vector<DeferredCall> deferred_calls_;
  std::optional<TextPosition> last_text_position_;
  bool is_text_suspended_ = false;
};

/// Returns the member `snake_case_name` as a non-negative index, or `default_index` if it is not one.
std::int64_t get_index(Value object, std::string_view snake_case_name, std::int64_t default_index = 0);

}  // namespace gatelang::runtime::providers
