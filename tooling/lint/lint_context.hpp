#pragma once

// The state that the lint checks share, and their entry points.

#include <string>
#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "ir/reachable_nodes.hpp"
#include "source/diagnostics.hpp"

namespace gatelang::tooling {

/// Comments in rule files refer to these names, so they never change.
namespace lints {
inline constexpr std::string_view free_id = "free_id";
inline constexpr std::string_view free_quote = "free_quote";
inline constexpr std::string_view free_url = "free_url";
inline constexpr std::string_view free_price = "free_price";
inline constexpr std::string_view free_enum = "free_enum";
inline constexpr std::string_view model_total = "model_total";
inline constexpr std::string_view missing_rows = "missing_rows";
inline constexpr std::string_view clamped_percentage = "clamped_percentage";
inline constexpr std::string_view no_posture = "no_posture";
inline constexpr std::string_view no_spares = "no_spares";
inline constexpr std::string_view idle_rule = "idle_rule";
inline constexpr std::string_view conflicting_downgrades = "conflicting_downgrades";
inline constexpr std::string_view maybe_absent = "maybe_absent";
inline constexpr std::string_view unused = "unused";
/// These two report the `allow` comments themselves, and cannot be suppressed.
inline constexpr std::string_view bad_allow = "bad_allow";
inline constexpr std::string_view needless_allow = "needless_allow";

inline constexpr std::string_view suppressible[] = {free_id,
                                                    free_quote,
                                                    free_url,
                                                    free_price,
                                                    free_enum,
                                                    model_total,
                                                    missing_rows,
                                                    no_posture,
                                                    no_spares,
                                                    idle_rule,
                                                    maybe_absent,
                                                    unused,
                                                    conflicting_downgrades,
                                                    clamped_percentage};
}  // namespace lints

struct LintContext {
  explicit LintContext(const lang::CompilationUnit& checked_unit);

  void report(std::string_view check, lang::Span span, std::string message, std::string hint);
  /// Returns the field that `field` is a copy of if a spread added it, and otherwise `field`.
  const lang::Field* get_original(const lang::Field* field) const;
  /// Returns the declared field that the variable or member access `expr` refers to, or null.
  const lang::Field* resolve_field(const lang::Expr& expr) const;

  const lang::CompilationUnit& unit;
  const lang::ReachableNodes reachable;
  /// True if the main file has no guard. Its declarations are then assumed to be used by importers.
  const bool is_library;
  /// Maps each field's variable, and its `as` binding, to the field.
  std::unordered_map<const lang::Variable*, const lang::Field*> fields_by_variable;
  /// The files that can contain an `allow` comment: all except standard modules and JSON Schemas.
  std::unordered_set<const lang::Source*> linted_sources;
  /// The `code` of each warning is the name of its check.
  std::vector<lang::CompileError> warnings;
};

bool are_equal_constants(runtime::Value lhs, runtime::Value rhs);

/// Reports model-written facts that nothing verifies.
void lint_fields(LintContext& context);
/// Reports `else clamp` on the range 0..1.
void lint_clamps(LintContext& context);
/// Reports rules that are always true.
void lint_tautologies(LintContext& context);
/// An assignment by the rule `later` that can differ from the value that `earlier` assigns to the same field.
struct DowngradeConflict {
  const lang::Rule* earlier;
  const lang::Rule* later;
  const lang::Rule::Assignment* assignment;
};
std::vector<DowngradeConflict> find_downgrade_conflicts(const lang::Record& record);
void lint_downgrades(LintContext& context);
/// Reports expressions that fail if a field is absent or null.
void lint_nullability(LintContext& context);
/// Reports guards without `on failure`, junk patterns without `spares`, and unused names.
void lint_declarations(LintContext& context);
/// Removes the warnings that `# allow(…)` comments suppress, and reports malformed and unused suppressions.
void apply_suppressions(LintContext& context);

}  // namespace gatelang::tooling
