#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "gatelang/outcome.hpp"
#include "gatelang/value.hpp"

namespace gatelang {

class Formula;

/// A defect in an answer, and the action that the guard took. It is a view into its Result.
struct Finding {
  Gate gate = Gate::none;
  Action action = Action::rejected;
  /// A rule's name, a junk pattern's name or a built-in code; never text from the model.
  std::string_view code;
  /// The location in the answer, such as `$.verdicts[2].risk`.
  std::string_view path;
  std::string_view message;
  /// The original value and its replacement. Each is absent if the action has none.
  Value was;
  Value now;
  /// The location of the check in the rule file; line 0 if there is none.
  std::string_view file;
  std::uint32_t line = 0;
};

/// The result of checking one answer. It owns its value and findings, and may outlive the answer's text and the rules.
class Result {
 public:
  /// True if the outcome is `accepted` or `repaired`, so the value may be shown.
  bool ok() const { return outcome() <= Outcome::repaired; }
  Outcome outcome() const;
  /// Null if the answer was rejected.
  Value value() const;

  /// The first unhandled failure, or the first rule that escalated; `none` and empty if the result is ok.
  Gate gate() const;
  std::string_view code() const;
  /// True if repeating the same request may succeed.
  bool retry() const;
  /// `none` unless the outcome is `fallback` or `escalated`.
  Posture posture() const;
  /// Builds the text to send back to the model. Returns `std::nullopt` if the result is ok or the model call failed.
  std::optional<std::string> feedback() const;

  std::vector<Finding> findings() const;
  /// The number of findings that exceeded `Limits::findings`.
  std::uint64_t findings_omitted() const;

  /// Returns the formulas in `value()`, in document order, compiled with the inputs and functions that they were
  /// validated with. Include gatelang/formula.hpp to call it.
  std::vector<Formula> formulas() const;

  std::string_view guard() const;
  std::uint32_t version() const;
  /// From the provider's response; empty if the answer was not one.
  std::string_view model() const;
  std::optional<Usage> usage() const;

  /// Returns every field, as one line of JSON.
  std::string json() const;

  struct Data;

 private:
  friend struct HandleAccess;
  struct PoolDeleter {
    void operator()(Data* data) const noexcept;
  };

  explicit Result(Data* data) : data_(data) {}

  std::unique_ptr<Data, PoolDeleter> data_;
};

}  // namespace gatelang
