#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "regex/ast.hpp"

namespace gatelang::runtime {

/// The copy of a text that patterns are also matched against.
enum class TextVariant : std::uint8_t {
  /// That of junk lists: see junk/normalization.hpp.
  normalized,
  /// That of `without` lists and links: see free_text/escapes.hpp.
  decoded,
};

struct WatchedPattern {
  const patterns::RegexAst* ast;
  /// If false, a partial match holds text back, but a complete one is not reported.
  bool reports_match = true;
  /// If false, an escape of unknown value does not match its characters.
  bool matches_escapes = true;
};

/// One partial match.
struct MatchThread {
  enum class Previous : std::uint8_t { text_start, line_break, word, other, unknown };
  /// The part of an escape that the thread is waiting in.
  enum class Escape : std::uint8_t {
    none,
    backslash,
    reference,
    digits_4,
    digits_3,
    digits_2,
    digits_1,
    percent,
    percent_digit
  };
  static constexpr std::uint8_t max_age = 4;

  std::uint32_t node = 0;
  Previous previous = Previous::text_start;
  Escape escape = Escape::none;
  /// For `percent_digit`: the value of that digit.
  std::uint8_t digit = 0;
  /// The number of bytes since the match started, saturated at `max_age`.
  std::uint8_t age = 0;

  auto operator<=>(const MatchThread&) const = default;
};

struct MatchThreads {
  std::vector<MatchThread> threads = {MatchThread()};
  /// A match ended before the last code point.
  bool has_match = false;
  /// A match would end here if the text did.
  bool matches_at_end = false;
  /// The age of the oldest thread.
  std::uint8_t age = 0;

  auto operator<=>(const MatchThreads&) const = default;
};

/// A Thompson NFA that tracks where the partial matches of several patterns start, in a text and in its variant. It
/// finds every match, and possibly others, so it decides only what is held back and when the real check runs.
class MatchNfa {
 public:
  /// The ASTs must outlive the NFA.
  MatchNfa(std::span<const WatchedPattern> watched_patterns, TextVariant variant);

  /// Returns the sorted code points at which the result of `step` can change. They include all of ASCII.
  std::vector<char32_t> collect_boundaries() const;
  /// Not thread-safe.
  MatchThreads step(const MatchThreads& current, char32_t code_point);

 private:
  using PatternNode = patterns::Node;
  struct NfaNode {
    enum class Kind : std::uint8_t { split, character, assertion, match, dead_end };
    Kind kind;
    std::uint32_t next = 0;
    std::uint32_t alternative = 0;
    const PatternNode* source = nullptr;
    /// For a character node; null if `source` is one character.
    const patterns::CharSet* set = nullptr;
    bool matches_escapes = true;
    /// The text before this node is not part of a match.
    bool is_context = false;
  };
  /// Stands for the value of an escape, which may be any code point.
  static constexpr char32_t any_code_point = patterns::max_code_point + 1;
  static constexpr char32_t end_of_text = any_code_point + 1;

  std::uint32_t add_node(NfaNode node);
  std::uint32_t add_split(std::uint32_t first, std::uint32_t second);
  std::uint32_t add_any_text(std::uint32_t next);
  std::uint32_t compile_branch(const PatternNode& branch, std::uint32_t next);
  std::uint32_t compile_sequence(std::span<const PatternNode> items, std::uint32_t next);
  std::uint32_t compile_node(const PatternNode& node, std::uint32_t next);
  std::uint32_t compile_repeat(const PatternNode& node, std::uint32_t next);

  void step_thread(MatchThread thread, char32_t code_point);
  void step_escape(MatchThread thread, char32_t code_point);
  void consume(MatchThread thread, char32_t code_point);
  void add_thread(MatchThread thread);

  TextVariant variant_;
  /// Node 0 is the root, which loops on every code point.
  std::vector<NfaNode> nodes_;
  const WatchedPattern* compiled_pattern_ = nullptr;
  MatchThreads next_;
  /// For each node, the last call of `consume` that visited it.
  std::vector<std::uint64_t> visit_stamps_;
  std::uint64_t stamp_ = 0;
};

}  // namespace gatelang::runtime
