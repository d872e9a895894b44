#pragma once

// Compares two versions of one guard. Each pair of records or element types is visited once, from a work list, so
// recursive and shared types neither overflow the stack nor take exponential time.

#include <map>
#include <ranges>
#include <set>
#include <string>
#include <tuple>
#include <vector>

#include "diff/canonical_printer.hpp"
#include "diff/dependencies.hpp"
#include "diff/diff.hpp"
#include "ir/compilation_unit.hpp"

namespace gatelang::tooling::diff {

template <class T>
struct OldNewPair {
  T before;
  T after;

  bool has_changed() const { return before != after; }
};

/// The producer of a value determines which side a change to its type breaks.
enum class ValueProducer : std::uint8_t { model, guard, host };

/// The modifiers that a type inherits from its enclosing types.
struct InheritedModifiers {
  bool exact = false;
  bool strict = false;
  lang::JunkPatterns junk = {};

  auto operator<=>(const InheritedModifiers&) const = default;
};

/// The location of the pair of types being compared.
struct ComparisonContext {
  std::string path;
  ValueProducer producer = ValueProducer::model;
  /// The paths at which `exact`, `strict` and `junk` were last set. A change to a modifier is reported once at that
  /// path, instead of at each nested value.
  std::string exact_origin_path = path;
  std::string strict_origin_path = path;
  std::string junk_origin_path = path;

  ComparisonContext with_segment(std::string_view segment) const;
  ComparisonContext with_key(runtime::Value key) const;
  /// The sides that break if the type accepts fewer values (narrowing) or more values (widening).
  BreakingScope get_narrowing_scope() const;
  BreakingScope get_widening_scope() const;
  BreakingScope get_scope(bool narrows, bool widens) const;
};

/// One alternative of a flattened type, with the modifiers and constraints of its enclosing unions.
struct UnionAlternative {
  const lang::Type* type = nullptr;
  InheritedModifiers modifiers = {};
  std::vector<lang::Condition> conditions = {};
  /// The JSON Schemas that the value is validated against.
  std::vector<const lang::Subschema*> schemas = {};
  /// The members of a set type. Compatible sets of one union are merged.
  std::vector<runtime::Value> members = {};

  bool is(lang::TypeKind kind) const { return type->is(kind); }
  bool allows_blank() const { return type->allow_blank; }
};

using StringList = std::vector<std::string>;

/// Returns `format_element(element)` for each of `elements`.
template <class Elements, class FormatElement>
StringList format_each(const Elements& elements, FormatElement format_element) {
  return elements | std::views::transform(format_element) | std::ranges::to<StringList>();
}

/// Returns `text` between backticks, escaped for display and truncated if it is long.
std::string quote_excerpt(std::string_view text);
/// Returns "was A, is now B".
std::string format_change(const OldNewPair<std::string>& texts);
/// Returns the distinct elements of `texts` that are not in `others`, in their original order.
StringList compute_difference(const StringList& texts, const StringList& others);
/// Returns "`a`, `b` and 3 more", with at most 8 elements.
std::string format_list(const StringList& texts);

class GuardComparer {
 public:
  explicit GuardComparer(std::vector<ContractChange>& changes) : changes_(changes) {}

  void compare_guards(const lang::GuardDeclaration& before, const lang::GuardDeclaration& after);

 private:
  struct Task {
    ComparisonContext context;
    OldNewPair<const lang::Type*> types;
    OldNewPair<InheritedModifiers> modifiers = {};
  };

  // comparison.cpp
  void report_change(const std::string& path, std::string_view kind, std::string message, BreakingScope breaks);
  void run_pending_tasks();
  bool is_first_visit(const ComparisonContext& context, OldNewPair<const void*> nodes,
                      const OldNewPair<InheritedModifiers>& modifiers);
  void compare_givens(const GuardDependencies& before, const GuardDependencies& after);
  void compare_functions(const GuardDependencies& before, const GuardDependencies& after);
  void compare_on_failure(const lang::GuardDeclaration& before, const lang::GuardDeclaration& after);
  /// Returns an empty string for a null expression.
  OldNewPair<std::string> format_expressions(OldNewPair<const lang::Expr*> expressions);

  // unions.cpp
  void compare_types(Task task);

  // constraints.cpp
  void compare_alternatives(const ComparisonContext& context, const UnionAlternative& before,
                            const UnionAlternative& after);
  void compare_modifiers(const ComparisonContext& context, const UnionAlternative& before,
                         const UnionAlternative& after);
  /// `kind` is `junk` or `without`.
  void compare_pattern_lists(const std::string& path, std::string_view kind, const lang::JunkPatterns& before,
                             const lang::JunkPatterns& after);
  void compare_conditions(const ComparisonContext& context, const UnionAlternative& before,
                          const UnionAlternative& after);
  void compare_string_constraints(const ComparisonContext& context, const lang::Type& before, const lang::Type& after);
  void compare_bounds(const ComparisonContext& context, std::string_view kind, OldNewPair<runtime::Range> ranges);
  void compare_allowed_values(const ComparisonContext& context, std::string_view kind, std::string_view noun,
                              const OldNewPair<StringList>& texts);
  void compare_constraints(const ComparisonContext& context, std::string_view kind,
                           const OldNewPair<StringList>& constraints);
  void compare_collections(const ComparisonContext& context, const UnionAlternative& before,
                           const UnionAlternative& after);
  void compare_refs(ComparisonContext context, const lang::Table& before, const lang::Table& after);
  void compare_formulas(const ComparisonContext& context, const lang::FormulaType& before,
                        const lang::FormulaType& after);

  // schemas.cpp
  void compare_schemas(const ComparisonContext& context, const UnionAlternative& before, const UnionAlternative& after);
  void compare_additional_keys(const ComparisonContext& context, OldNewPair<const lang::Type*> types,
                               OldNewPair<InheritedModifiers> modifiers);

  // records.cpp
  void compare_records(const ComparisonContext& context, const UnionAlternative& before, const UnionAlternative& after);
  void report_new_field(const ComparisonContext& context, const lang::Field& field);
  void compare_fields(ComparisonContext context, const lang::Field& before, const lang::Field& after,
                      OldNewPair<InheritedModifiers> modifiers);
  /// Each field is null if its version has no member of that name. At least one is a `let`.
  void compare_lets(const ComparisonContext& context, const lang::Field* before, const lang::Field* after);
  void compare_presence(const ComparisonContext& context, OldNewPair<bool> optional);
  void compare_fallbacks(const ComparisonContext& context, const lang::Slot& before, const lang::Slot& after);
  void report_fallbacks(const ComparisonContext& context, const OldNewPair<StringList>& fallbacks,
                        bool handles_less = false);
  void compare_rules(const ComparisonContext& context, const lang::Record& before, const lang::Record& after);
  void compare_rule(const ComparisonContext& context, OldNewPair<const lang::Record*> records, const lang::Rule& before,
                    const lang::Rule& after);
  void compare_order(const ComparisonContext& context, const lang::Record& before, const lang::Record& after);

  std::vector<ContractChange>& changes_;
  OldNewPair<CanonicalPrinter> printers_;
  /// The tasks that the current task has added, in source order.
  std::vector<Task> pending_tasks_;
  std::set<std::tuple<const void*, const void*, ValueProducer, InheritedModifiers, InheritedModifiers>> visited_;
  std::set<std::tuple<std::string, std::string_view, lang::JunkPatterns, lang::JunkPatterns>> compared_pattern_lists_;
  /// Maps a path and a message to the index in `changes_`, to merge duplicates.
  std::map<std::pair<std::string, std::string>, std::size_t> change_indices_;
};

}  // namespace gatelang::tooling::diff
