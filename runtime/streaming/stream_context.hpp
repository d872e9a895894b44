#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include "guards/guard_runner.hpp"
#include "streaming/patch_writer.hpp"
#include "streaming/rescan_budget.hpp"
#include "streaming/stream_plan.hpp"

namespace gatelang::runtime {

/// What one stream checks its answer with. Everything that it points to must outlive the stream.
struct StreamSettings {
  const GuardEntry* guard = nullptr;
  const StreamPlan* plan = nullptr;
  const Limits* limits = nullptr;
  PreparedGivens givens = {};
  std::size_t given_bytes = 0;
  std::optional<Days> today = {};
  bool starts_in_reasoning = false;
};

struct ProcedureResult {
  enum class Status : std::uint8_t {
    passed,
    failed,
    /// The stream's budget ran out. The final check has its own, which grows with the rest of the answer.
    undecided,
  };
  Status status;
  Value value = {};

  bool has_passed() const { return status == Status::passed; }
  bool has_failed() const { return status == Status::failed; }
};

/// Returns a copy of `failure` whose texts are in `arena`.
Finding copy_finding(Finding failure, Arena& arena);

/// The state that the parts of one stream share.
class StreamContext {
 public:
  StreamSettings settings;
  /// Holds the partial value and the patches' values.
  Arena arena;
  /// Reset before each use.
  Arena scratch_arena;
  PatchWriter patches{arena};
  /// The size of the answer so far.
  std::size_t answer_bytes = 0;
  /// The last failure of `run_procedure`. Its path starts at the procedure's argument.
  Finding last_failure;
  /// Set once the answer has failed. Its texts are in `arena`.
  std::optional<Finding> answer_failure;

  /// Clears everything that belongs to one answer, except `arena` and `patches`.
  void reset_answer();

  /// Runs a procedure of the plan. The result and `last_failure` are allocated in `result_arena`.
  ProcedureResult run_procedure(std::uint32_t procedure, Value argument, Arena& result_arena);
  /// Returns true, and charges for it, if `byte_count` bytes of the answer may be scanned again now.
  bool try_rescan(std::size_t byte_count) { return rescan_budget_.try_charge(byte_count, answer_bytes); }
  /// Returns the step budget of a check of the answer so far.
  Budget make_budget() const;
  void fail_answer(const Finding& failure) { answer_failure = copy_finding(failure, arena); }
  void fail_answer(FailureCode code, std::string_view message) {
    fail_answer({.gate = get_gate(code), .code = code, .message = message});
  }

 private:
  CheckResult discarded_result_;
  RescanBudget rescan_budget_;
  std::uint64_t used_steps_ = 0;
};

}  // namespace gatelang::runtime
