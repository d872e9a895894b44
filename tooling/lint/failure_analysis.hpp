#pragma once

// Derives from the IR how a guard handles each kind of invalid value, for `lint --explain`.

#include <string>
#include <string_view>
#include <vector>

#include "ir/compilation_unit.hpp"

namespace gatelang::tooling {

/// The actions that handle a failure, innermost first.
struct HandlerChain {
  struct Step {
    /// The name of an `Action`, or the outcome `fallback`.
    std::string_view action;
    /// The path of the resulting finding, with `[]` for any index and `.*` for any key.
    std::string path;
  };

  /// The first step always runs. `description` states the condition of each later step.
  std::vector<Step> steps;
  std::string description;
};

struct FailureCase {
  /// A stable identifier such as `missing` or `out_of_range`, `rule NAME` or `let NAME`.
  std::string cause;
  std::string description;
  HandlerChain handlers;
};

struct FieldFailureCases {
  std::string path;
  /// For a field of one record in a union, the condition that selects the record: `when kind is "circle"`.
  std::string variant;
  std::string expected;
  /// Empty if the path was not analyzed. `expected` then has the reason.
  std::vector<FailureCase> cases;
};

/// Returns an entry for each path in the output of `guard`, in preorder and source order.
std::vector<FieldFailureCases> analyze_failures(const lang::GuardDeclaration& guard);

}  // namespace gatelang::tooling
