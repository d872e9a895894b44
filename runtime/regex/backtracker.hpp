#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "memory/budget.hpp"
#include "regex/ast.hpp"
#include "regex/pattern.hpp"

struct pcre2_real_code_8;

namespace gatelang::runtime::patterns {

/// Matches with PCRE2 the patterns that RE2 cannot. PCRE2's match limit restarts at each offset and ignores scanning,
/// so work is counted through callouts.
class Backtracker {
 public:
  /// A callout's number is the work that may follow it, in this unit.
  static constexpr unsigned characters_per_callout_unit = 256;
  static constexpr unsigned back_reference_callout = 255;

  /// Throws PatternError.
  explicit Backtracker(const RegexAst& ast, PatternUse use = PatternUse::test) : Backtracker(ast, ast.root, use) {}

  /// Throws LimitExceeded.
  std::optional<std::string_view> find(std::string_view text, Budget& budget, std::size_t offset = 0) const;
  /// See `Pattern::for_each_match`.
  void for_each_match(std::string_view text, Budget& budget, const MatchVisitor& visit) const;
  std::size_t get_group_count() const { return group_numbers_.size(); }

 private:
  struct Search;

  Backtracker(const RegexAst& ast, const Node& root, PatternUse use = PatternUse::test);

  /// A lookbehind of variable length is its reversed body, which a callout matches against the reversed text.
  std::vector<Backtracker> lookbehinds_;
  /// For `PatternUse::extract`: the number that PCRE2 gives to each group.
  std::vector<std::size_t> group_numbers_;
  /// Whether this is the body of a negative lookbehind.
  bool is_negated_ = false;
  std::uint64_t work_per_scanned_byte_ = 1;
  std::unique_ptr<pcre2_real_code_8, void (*)(pcre2_real_code_8*)> code_;
};

}  // namespace gatelang::runtime::patterns
