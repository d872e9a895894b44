#pragma once

// Lists the changes between two versions of a rule file, and which side of the contract each change breaks.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "ir/compilation_unit.hpp"

namespace gatelang::tooling {

/// A bit mask of the sides that a change breaks.
enum class BreakingScope : std::uint8_t {
  none = 0,
  /// An answer that was accepted unchanged may now be rejected or repaired.
  model = 1,
  /// The host may receive a new kind of value, lose a value that it relied on, or have to pass different data.
  consumer = 2,
  both = 3,
};

constexpr BreakingScope operator|(BreakingScope left, BreakingScope right) {
  return static_cast<BreakingScope>(static_cast<unsigned>(left) | static_cast<unsigned>(right));
}

struct ContractChange {
  /// For example `$.verdicts[].risk` or `given.invoices`.
  std::string path;
  /// A stable identifier, such as `range` or `rule`.
  std::string_view kind;
  std::string message;
  BreakingScope breaks = BreakingScope::none;
};

struct GuardDiff {
  std::string_view guard;
  /// `std::nullopt` if that file does not declare the guard.
  std::optional<std::uint32_t> old_version;
  std::optional<std::uint32_t> new_version;
  std::vector<ContractChange> changes = {};

  bool is_breaking() const;
  /// Returns true if no change is breaking or the version has increased.
  bool is_allowed() const { return !is_breaking() || new_version > old_version; }
};

/// Returns an entry for each guard of `old_rules`, then for each added guard. The names point into the two units.
std::vector<GuardDiff> diff_rule_files(const lang::CompilationUnit& old_rules, const lang::CompilationUnit& new_rules);

}  // namespace gatelang::tooling
