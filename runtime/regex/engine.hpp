#pragma once

#include <array>
#include <atomic>
#include <optional>
#include <string_view>

#include "memory/budget.hpp"
#include "regex/ast.hpp"
#include "regex/pattern.hpp"

namespace gatelang::runtime::patterns {

class Backtracker;
class ScanBound;

/// Matches an AST with RE2 if possible, and otherwise with PCRE2.
class Engine {
 public:
  /// `ast` must outlive the engine. Throws `PatternError` if neither library can compile it.
  explicit Engine(const RegexAst& ast);
  ~Engine();

  /// If `needs_match_text` is false, the returned view may be empty, which is faster. Throws `LimitExceeded`.
  std::optional<std::string_view> search(std::string_view text, bool needs_match_text, Budget& budget) const;
  /// See `Pattern::find_from`.
  std::optional<std::string_view> search_from(std::string_view text, std::size_t offset, Budget& budget) const;

 private:
  struct Automaton;

  /// Returns null if the search needs the backtracker.
  const Automaton* find_automaton(std::string_view text, std::size_t offset) const;
  const Backtracker& get_backtracker(PatternUse use) const;

  const RegexAst& ast_;
  bool is_re2_compatible_;
  // All are compiled on first use, because most patterns never reach an engine. RE2 takes a lock for each search, so
  // threads are distributed over several copies.
  mutable std::array<std::atomic<const Automaton*>, 8> automata_{};
  mutable std::atomic<const Backtracker*> backtracker_{};
  // For `search_from`.
  mutable std::atomic<const Backtracker*> repeating_backtracker_{};
  mutable std::atomic<const ScanBound*> scan_bound_{};
};

}  // namespace gatelang::runtime::patterns
