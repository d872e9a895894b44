#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "gatelang/outcome.hpp"
#include "results/checked_formula.hpp"
#include "results/failure_code.hpp"
#include "values/value.hpp"

namespace gatelang::runtime {

using gatelang::Action;
using gatelang::Gate;
using gatelang::name;
using gatelang::Outcome;
using gatelang::Posture;
using gatelang::Usage;

/// A failed check and the action that was taken for it.
struct Finding {
  Gate gate = Gate::none;
  Action action = Action::rejected;
  /// Never contains text from the model.
  FindingCode code = {};
  /// The path in the answer at which the action was taken: `$.verdicts[2].risk`.
  std::string_view path = "$";
  /// `path` without the indexes and keys that the model chose, for use as a metric label: `$.verdicts[].risk`.
  std::string_view field = "$";
  std::string_view message = {};
  Value was = {};
  Value now = {};
  /// The location of the check in the rule file. `line` is 0 if there is none.
  std::string_view file = {};
  std::uint32_t line = 0;
  /// The text for the model, if `message` quotes the rule file's source; otherwise empty.
  std::string_view feedback = {};
};

/// The result of checking one answer. Its views and values point into the answer's arena, the given data or the
/// program.
struct CheckResult {
  std::string_view guard;
  std::uint32_t version = 0;
  Outcome outcome = Outcome::rejected;
  Posture posture = Posture::none;
  /// `gate` and `code` identify the first unhandled failure or, if there is none, the first escalation.
  Gate gate = Gate::none;
  bool retry = false;
  FindingCode code;
  Value value = Value::null();
  std::vector<Finding> findings;
  /// The number of findings beyond `Limits::findings`, which are not stored.
  std::uint64_t findings_omitted = 0;
  /// How many of the omitted findings precede the first omitted repair; all of them if it is `findings_omitted` or
  /// more.
  std::uint64_t leading_warnings_omitted = 0;
  /// `model` and `usage` are set only from a provider's response.
  std::string_view model;
  std::optional<Usage> usage;
  CheckedFormulas formulas = {};

  bool ok() const { return outcome <= Outcome::repaired; }
  /// True if the answer passed every check, although it may still require approval.
  bool is_valid() const { return ok() || outcome == Outcome::escalated; }
  /// True if any finding, stored or omitted, is not a warning.
  bool has_repairs() const {
    return findings_omitted > leading_warnings_omitted ||
           std::ranges::any_of(findings, [](const Finding& finding) { return finding.action != Action::warned; });
  }
};

/// Appends `result` as one line of JSON, with no newline.
void write_json(std::string& out, const CheckResult& result);

}  // namespace gatelang::runtime
