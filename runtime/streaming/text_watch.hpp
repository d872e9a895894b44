#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "junk/scanner.hpp"
#include "streaming/match_tracker.hpp"

namespace gatelang::runtime {

/// What a stream needs to follow the junk lists of a string. Immutable and thread-safe.
struct JunkWatch {
  /// `all_rules` are those of `list_scanner`, which must outlive the watch.
  JunkWatch(const JunkScanner& list_scanner, std::vector<JunkRule> all_rules);

  const JunkScanner& scanner;
  std::vector<JunkRule> rules;
  MatchDfa dfa;
  /// The lowest count of a `repeats` rule, or 0 if there is none.
  std::uint32_t min_repeats = 0;

  /// Returns true if `text`, which must be in an arena, has a match that no further text can undo.
  bool has_final_match(std::string_view text, Budget& budget) const;

 private:
  mutable std::once_flag final_scanner_flag_;
  /// The rules with no `unless`, checksum or lookaround.
  mutable std::optional<JunkScanner> final_scanner_;
};

/// What a stream needs to follow the `without`, `links in` and `cites` of a string. Immutable and thread-safe.
struct FreeTextWatch {
  FreeTextWatch(std::vector<JunkRule> forbidden_rules, bool checks_links, bool checks_citations);

  std::vector<JunkRule> rules;
  MatchDfa dfa;
  /// Code excuses some of the violations.
  bool checks_markdown;
  /// A pattern reads text outside its match, beyond what `\b` does.
  bool needs_context;
};

}  // namespace gatelang::runtime
