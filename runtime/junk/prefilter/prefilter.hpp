#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string_view>

#include "junk/prefilter/lazy_dfa.hpp"
#include "junk/prefilter/literal_scanner.hpp"
#include "regex/ast.hpp"

namespace gatelang::runtime::patterns {

struct TaggedAst {
  const RegexAst* ast;
  TagMask tags;
};

/// Finds which of many patterns may match a text. One DFA runs the anchored branches from the start of the text, and
/// the rest of each other branch from every hit of a literal that it requires.
class Prefilter {
 public:
  /// The ASTs must outlive the prefilter.
  explicit Prefilter(std::span<const TaggedAst> patterns,
                     InstructionSet instruction_set = get_instruction_sets().back(),
                     std::size_t max_state_count = LazyDfa::default_max_state_count);

  /// Returns the tags of every pattern that matches `text`, and possibly others. `text` must be in an arena.
  TagMask scan(std::string_view text) const;

  /// The part of `scan` that needs no literal.
  TagMask scan_start(std::string_view text) const { return unfiltered_tags_ | dfa_->match_first_start(text); }
  /// Returns true only if `scan_start(text)` is 0.
  bool is_start_rejected_early(std::string_view text) const {
    return unfiltered_tags_ == 0 && dfa_->is_rejected_early(text);
  }

  /// The rest of `scan`, one candidate of a BlockFilter at a time.
  class CandidateVerifier {
   public:
    CandidateVerifier(const Prefilter& prefilter, std::string_view text) : prefilter_(prefilter), text_(text) {}
    void verify(std::size_t candidate);
    TagMask get_tags() const { return tags_; }

   private:
    const Prefilter& prefilter_;
    std::string_view text_;
    TagMask tags_ = 0;
    /// Bounds the work on a text that is full of near misses. Further hits pass unverified.
    std::size_t remaining_run_count_ = 8 + text_.size() / 128;
  };

  const BlockFilter& get_json_filter() const { return literals_->get_json_filter(); }

 private:
  /// The tags of patterns with no usable prefix or literal, such as `\w+ \w+`.
  TagMask unfiltered_tags_ = 0;
  std::optional<LazyDfa> dfa_;
  std::optional<LiteralScanner> literals_;
};

}  // namespace gatelang::runtime::patterns
