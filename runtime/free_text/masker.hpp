#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "free_text/fragment_index.hpp"
#include "memory/arena.hpp"
#include "results/check_result.hpp"

namespace gatelang::runtime {

class PatternSet;

/// Masks the matches in source texts, and their copies in messages that quote those texts.
class SourceMasker {
 public:
  /// The pattern sets must outlive the masker.
  explicit SourceMasker(std::vector<const PatternSet*> sets) : sets_(std::move(sets)) {}

  /// Records the matches in `text`, and returns `text` with them overwritten as by `Masker::mask_source`.
  std::string add_source(std::string_view text);
  /// Replaces each match, and each complete or truncated copy of a recorded match, with `[redacted]`.
  std::string mask_message(std::string_view message) const;

 private:
  std::vector<const PatternSet*> sets_;
  FragmentIndex fragments_;
};

/// Removes the matches of a guard's `without` lists from what is reported about an answer. If a result has a junk
/// finding, it also removes the standard secrets. Immutable and thread-safe.
class Masker {
 public:
  /// `patterns` is null for a guard with no `without`. `get_standard_secrets` is called only for a junk finding.
  /// `rule_texts` are the files that messages may quote, and must outlive the masker.
  Masker(std::shared_ptr<const PatternSet> patterns, std::function<const PatternSet&()> get_standard_secrets,
         std::vector<std::string_view> rule_texts = {});

  /// Masks the path, message, `was` and `now` of each finding. `input` is the answer or the provider's response, or
  /// absent. If it is a string, it may be any bytes. Removes the limit of `arena`.
  void mask_findings(CheckResult& result, Value input, Arena& arena) const;
  /// Returns `text`, which may be any bytes, with each byte of a match replaced by `*`, except for line breaks. Offsets
  /// into `text` remain valid. `result` is the result for that text.
  std::string mask_source(std::string_view text, const CheckResult& result) const;

  /// Whether the guard has a `without` list.
  bool has_patterns() const { return patterns_ != nullptr; }
  /// Returns `text`, which may be any bytes, with each match of a `without` list replaced by `[redacted]`.
  std::string mask_text(std::string_view text) const;

 private:
  std::vector<const PatternSet*> select_pattern_sets(const CheckResult& result) const;
  const SourceMasker& get_rule_masker() const;

  std::shared_ptr<const PatternSet> patterns_;
  std::function<const PatternSet&()> get_standard_secrets_;
  std::vector<std::string_view> rule_texts_;
  mutable std::once_flag rule_masker_flag_;
  mutable std::optional<SourceMasker> rule_masker_;
};

}  // namespace gatelang::runtime
