#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>

#include "memory/budget.hpp"

namespace gatelang::runtime {

namespace patterns {
struct RegexAst;
}

class PatternError : public std::runtime_error {
 public:
  PatternError(const std::string& message, std::size_t offset) : std::runtime_error(message), offset_(offset) {}
  /// The byte offset in the pattern's source.
  std::size_t offset() const { return offset_; }

 private:
  std::size_t offset_;
};

enum class PatternUse : bool { test, extract };

/// Receives a match and then its groups. A group that did not participate is empty. Returns false to end the search.
using MatchVisitor = std::function<bool(std::span<const std::optional<std::string_view>> groups)>;

/// A JavaScript regular expression over code points. Immutable and thread-safe.
class Pattern {
 public:
  /// Throws PatternError. Flags are any of `imsu`.
  Pattern(std::string_view source, std::string_view flags, PatternUse use = PatternUse::test);
  ~Pattern();

  /// Whether `source` is valid under JavaScript's `u` flag, as JSON Schema's `regex` format requires.
  static bool is_strictly_valid(std::string_view source);

  /// Whether the pattern matches anywhere in `text`, which must be in an arena. Exceeding a limit throws
  /// `LimitExceeded`; it is never reported as no match.
  bool test(std::string_view text, Budget& budget) const;
  /// The same result as `test`, without the direct matcher.
  bool test_without_fast_paths(std::string_view text, Budget& budget) const;
  /// Returns the matched text.
  std::optional<std::string_view> find(std::string_view text, Budget& budget) const;
  /// Returns the first match that starts at or after `offset`. Anchors and lookbehinds see the text before it. Charges
  /// for all the bytes that it may read, which can extend past the match.
  std::optional<std::string_view> find_from(std::string_view text, std::size_t offset, Budget& budget) const;

  // These two require `PatternUse::extract`.
  /// Visits the matches that do not overlap, from left to right. After an empty match, the search skips a code point.
  /// All searches share one work limit, which is linear in the size of `text`.
  void for_each_match(std::string_view text, Budget& budget, const MatchVisitor& visit) const;
  std::size_t get_group_count() const;

  const std::string& source() const;
  const std::string& flags() const;
  const patterns::RegexAst& ast() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace gatelang::runtime
