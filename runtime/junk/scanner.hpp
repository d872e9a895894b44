#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "junk/answer_index.hpp"
#include "junk/checksums.hpp"
#include "memory/budget.hpp"
#include "regex/pattern.hpp"

namespace gatelang::runtime {

namespace patterns {
enum class InstructionSet : std::uint8_t;
}

/// One entry of a junk list: `name: /pattern/ unless /other/`, or `name: repeats N times`.
struct JunkRule {
  std::string list;
  std::string name;
  /// Null for a rule about repetition.
  std::shared_ptr<const Pattern> pattern;
  /// If set, a text that it matches is exempt from this rule.
  std::shared_ptr<const Pattern> unless;
  std::uint32_t repeats = 0;
  /// A match that fails it is ignored.
  Checksum checksum = Checksum::none;
};

struct JunkMatch {
  const JunkRule* rule;
  std::string text;
};

/// Matches many junk rules at once. Immutable and thread-safe.
class JunkScanner {
 public:
  /// The number of zeros that `copy_and_index` writes before and after the copy.
  static constexpr std::size_t copy_margin = 8;
  static constexpr std::size_t copy_padding = 96;

  explicit JunkScanner(std::vector<JunkRule> rules);
  JunkScanner(std::vector<JunkRule> rules, patterns::InstructionSet instruction_set);
  ~JunkScanner();

  /// Fast path: returns false only if no rule matches. `text` must be in an arena.
  bool may_match(std::string_view text) const;
  /// The same, but faster if `text` is a view of `index.text`. Such a view must be within one JSON string that has no
  /// escapes.
  bool may_match(std::string_view text, const AnswerIndex& index) const;
  /// Copies `json`, which may be any bytes, to `destination`, and indexes the copy in the same pass. Returns true only
  /// if it is valid UTF-8, and always if it is and its first byte is ASCII.
  bool copy_and_index(std::string_view json, char* destination, AnswerIndex& index) const;
  /// Returns the first rule, in list order, that matches `text`. If `list_name` is not empty, only that list is tested.
  std::optional<JunkMatch> find(std::string_view text, Budget& budget, std::string_view list_name = {}) const;
  /// The same result as `find`, without the prefilter.
  std::optional<JunkMatch> find_without_fast_paths(std::string_view text, Budget& budget) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace gatelang::runtime
