#pragma once

#include <concepts>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "results/failure_code.hpp"
#include "vm/environment.hpp"
#include "vm/path_builder.hpp"

namespace gatelang::runtime {

/// The gate and the code of a failure or a finding.
struct FailureKind {
  FailureKind() = default;
  FailureKind(FailureCode builtin) : gate(get_gate(builtin)), builtin_code(builtin), code(builtin) {}
  /// For a code that is the name of a rule, a type, a junk pattern or a formula's diagnostic.
  FailureKind(Gate named_gate, FindingCode named_code) : gate(named_gate), code(named_code) {}

  Gate gate = Gate::none;
  std::optional<FailureCode> builtin_code;
  FindingCode code;
};

/// Holds the last failure of a run, and appends findings to the environment's result. A failure becomes a finding only
/// when a handler reports it or the run fails. An instruction without a DiagnosticInfo records nothing, and its
/// `describe` callback is not called. That returns the message, or appends it to its `std::string&` parameter.
class FindingRecorder {
 public:
  static constexpr std::size_t max_unhandled_failures = 20;

  FindingRecorder(Environment& environment, const CallStack& stack) : environment_(environment), stack_(stack) {}
  FindingRecorder(const FindingRecorder&) = delete;
  FindingRecorder& operator=(const FindingRecorder&) = delete;

  /// Clears the pointers into the previous run's program and arena, either of which may have been freed.
  void reset() {
    failure_.diagnostic = nullptr;
    failure_.kind = {};
    failure_.was = {};
    unhandled_count_ = 0;
    is_failure_reported_ = false;
    saved_failures_.clear();
    escalation_log_.clear();
  }

  /// Replaces the last failure with a failure of the value `was`. Returns the handler of `instr`.
  template <class Describe>
  const Instruction* record_failure(const Instruction& instr, FailureKind kind, Value was, Describe describe,
                                    ChildSegment child = {}) {
    if (has_diagnostic(instr)) {
      locate_failure(failure_, instr, kind, was, child);
      write_message(failure_.message, describe);
      is_failure_reported_ = false;
    }
    return instr.on_failure();
  }

  /// Appends a finding for a repair or a warning that `instr` makes without failing.
  template <class Describe>
  void record_finding(const Instruction& instr, FailureKind kind, Action action, Value was, Value now,
                      Describe describe, ChildSegment child = {}) {
    if (!has_diagnostic(instr)) return;
    const std::uint64_t index = get_finding_count();
    const bool is_admitted = admit_finding(action);
    const bool is_logged = affects_escalation(action);
    if (!is_admitted && !is_logged) return;
    locate_failure(pending_, instr, kind, was, child);
    write_message(pending_.message, describe);
    append_pending_finding(action, now, is_admitted, is_logged ? std::optional(index) : std::nullopt);
  }

  /// Sets the text for the model of the failure that was just recorded. See `Finding::feedback`.
  void set_feedback(std::string feedback) { failure_.feedback = std::move(feedback); }
  /// The same text, for a `describe` callback of `record_failure` to append to.
  std::string& get_feedback_buffer() { return failure_.feedback; }

  /// Appends the last failure as a rejection, unless it has been appended. The first one sets the result's `gate` and
  /// `code`. Returns false once the run has `max_unhandled_failures`.
  bool report_unhandled_failure();
  /// The run is about to fail because of failures that are already reported, and not because of the last one.
  void mark_failure_reported() { is_failure_reported_ = true; }

  void push_failure() { saved_failures_.push_back(failure_); }
  /// Restores the failure that was pushed last. If `explains`, its message gains that of the failure it replaces.
  void pop_failure(bool explains);

  bool has_escalations() const { return !escalation_log_.empty(); }
  /// Removes the escalations within values that were later dropped or replaced. Returns the first that remains, which
  /// is then in the result even if it exceeds `Limits::findings`.
  std::optional<Finding> resolve_escalations();

  /// Appends the last failure as a finding at the path of `instr`, where `action` replaced `was` with `now`.
  void report_last_failure(const Instruction& instr, Action action, Value was, Value now);

  /// Includes the findings that were omitted because of `Limits::findings`.
  std::uint64_t get_finding_count() const {
    return environment_.result->findings.size() + environment_.result->findings_omitted;
  }
  /// Discards the findings recorded since `get_finding_count()` returned `finding_count`.
  void discard_findings_after(std::size_t finding_count);

  /// Returns the last failure, with its text copied into the environment's arena.
  Finding get_failure() const { return to_finding(failure_); }
  std::uint32_t get_failure_offset() const { return failure_.offset; }
  std::string_view get_failure_message() const { return failure_.message; }

 private:
  struct Failure {
    const DiagnosticInfo* diagnostic = nullptr;
    FailureKind kind;
    Value was;
    std::uint32_t offset = 0;
    JsonPath location;
    std::string message;
    std::string feedback;

    const std::string& get_feedback() const { return feedback.empty() ? message : feedback; }
    /// Appends `text` to the message, and `feedback_text` to the text for the model.
    void append_text(std::string_view text, std::string_view feedback_text);
  };
  struct LoggedFinding {
    /// The value of `get_finding_count()` before it was recorded.
    std::uint64_t index;
    bool is_stored;
    Finding finding;
  };

  template <class Describe>
  static void write_message(std::string& message, Describe describe) {
    if constexpr (std::invocable<Describe, std::string&>) {
      message.clear();
      describe(message);
    } else {
      message = describe();
    }
  }

  bool affects_escalation(Action action) const {
    return action == Action::escalated ||
           (has_escalations() && (action == Action::dropped || action == Action::downgraded));
  }
  void append_pending_finding(Action action, Value now, bool is_admitted, std::optional<std::uint64_t> log_index);

  bool has_diagnostic(const Instruction& instr) const {
    return environment_.program->get_source(instr).diagnostic != nullptr;
  }
  /// Sets every member of `failure` except its message.
  void locate_failure(Failure& failure, const Instruction& instr, FailureKind kind, Value was, ChildSegment child);
  /// Returns true if the result is below `Limits::findings`. Otherwise it counts one omitted finding.
  bool admit_finding(Action action);
  Finding to_finding(const Failure& failure) const;

  Environment& environment_;
  const CallStack& stack_;
  Failure failure_;
  /// The finding being built. It is a member so that its strings keep their capacity.
  Failure pending_;
  std::size_t unhandled_count_ = 0;
  bool is_failure_reported_ = false;
  std::vector<Failure> saved_failures_;
  /// Every escalation, and every drop or downgrade after the first, including those beyond `Limits::findings`.
  std::vector<LoggedFinding> escalation_log_;
};

}  // namespace gatelang::runtime
