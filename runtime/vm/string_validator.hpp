#pragma once

#include <span>
#include <string>

#include "vm/environment.hpp"
#include "vm/finding_recorder.hpp"

namespace gatelang::runtime {

/// One execution of `validate_string`.
struct StringValidation {
  /// The string to validate. The validator may replace it with other arena text.
  Value& text;
  /// The values of the constraint's expressions.
  std::span<const Value> arguments;
  /// The value of the `as NAME` binding, which the validator sets if the constraint has one.
  Value& binding;
  Environment& environment;
  FindingRecorder& recorder;
  const Instruction& instruction;

  bool has_flag(ValidationFlags flag) const { return instruction.has(flag); }

  /// Records a failure of `text`, and returns false.
  bool fail(FailureKind kind, std::string message) const {
    recorder.record_failure(instruction, kind, text, [&] { return std::move(message); });
    return false;
  }
  void record_finding(FailureKind kind, Action action, Value was, Value now, std::string message) const {
    recorder.record_finding(instruction, kind, action, was, now, [&] { return std::move(message); });
  }
};

/// Checks a string against the host's data: as a quote, as free text or as a query. It is immutable and thread-safe.
class StringValidator {
 public:
  virtual ~StringValidator() = default;
  /// Returns true, or the result of `validation.fail`. Charges the environment's budget, and may throw LimitExceeded.
  virtual bool validate_string(const StringValidation& validation) const = 0;
};

}  // namespace gatelang::runtime
