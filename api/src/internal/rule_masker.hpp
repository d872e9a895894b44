#pragma once

#include <deque>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "free_text/masker.hpp"
#include "ir/compilation_unit.hpp"
#include "source/diagnostics.hpp"

namespace gatelang {

/// Masks `Secrets` and the `without` lists of rule files in the excerpts and the messages that quote those files.
/// Excerpts are cut from the masked text, because no pattern matches a truncated secret.
class RuleMasker {
 public:
  /// `errors` are the compile errors of `unit`. Both must outlive the masker.
  explicit RuleMasker(const lang::CompilationUnit& unit, std::span<const lang::CompileError> errors = {});

  /// Returns a source with the same offsets, in which each byte of a match is `*`.
  const lang::Source& get_masked_source(const lang::Source& source) const;
  std::string mask_message(std::string_view message) const { return masker_.mask_message(message); }
  /// Masks the message, the hint and the excerpt.
  void mask_diagnostic(Diagnostic& diagnostic) const;
  Diagnostic make_diagnostic(const lang::CompileError& error) const;

 private:
  void add_source(const lang::Source& source);

  std::shared_ptr<const runtime::PatternSet> without_patterns_;
  runtime::SourceMasker masker_;
  std::deque<std::string> masked_texts_;
  /// The sources that have a match, by name.
  std::map<std::string_view, lang::Source> masked_sources_;
};

/// Returns `errors.to_diagnostics()`, masked. `unit` is what the compiler produced with those errors.
std::vector<Diagnostic> make_masked_diagnostics(const lang::DiagnosticSink& errors, const lang::CompilationUnit& unit);

}  // namespace gatelang
