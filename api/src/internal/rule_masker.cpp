#include "internal/rule_masker.hpp"

#include <algorithm>
#include <cstdint>
#include <set>
#include <utility>

#include "check/free_text.hpp"
#include "internal/compiled_rules.hpp"

namespace gatelang {
namespace {

std::vector<const runtime::PatternSet*> select_masked_patterns(const lang::CompilationUnit& unit, bool has_errors,
                                                               const runtime::PatternSet* without_patterns) {
  const lang::CompileOptions options = make_compile_options({});
  std::vector sets{&lang::get_standard_secrets(options)};
  if (without_patterns != nullptr) sets.push_back(without_patterns);
  // An error can remove a `without` from the IR.
  const auto names_personal_data = [](const lang::ParsedFile& file) {
    return !file.source->is_standard() && file.source->text().contains("PersonalData");
  };
  if (has_errors && std::ranges::any_of(unit.files, names_personal_data))
    sets.push_back(&lang::get_standard_personal_data(options));
  return sets;
}

}  // namespace

RuleMasker::RuleMasker(const lang::CompilationUnit& unit, std::span<const lang::CompileError> errors)
    : without_patterns_(lang::make_without_pattern_set(unit)),
      masker_(select_masked_patterns(unit, !errors.empty(), without_patterns_.get())) {
  std::set<const lang::Source*> sources;
  for (const lang::ParsedFile& file : unit.files) sources.insert(file.source);
  for (const lang::CompileError& error : errors) sources.insert(error.span.source);
  for (const lang::Source* source : sources) {
    if (!source->is_standard()) add_source(*source);
  }
}

void RuleMasker::add_source(const lang::Source& source) {
  std::string masked = masker_.add_source(source.text());
  if (masked != source.text())
    masked_sources_.try_emplace(source.name(), source.name(), masked_texts_.emplace_back(std::move(masked)));
}

const lang::Source& RuleMasker::get_masked_source(const lang::Source& source) const {
  const auto entry = masked_sources_.find(source.name());
  return entry == masked_sources_.end() ? source : entry->second;
}

void RuleMasker::mask_diagnostic(Diagnostic& diagnostic) const {
  diagnostic.message = mask_message(diagnostic.message);
  diagnostic.hint = mask_message(diagnostic.hint);
  const auto entry = masked_sources_.find(diagnostic.file);
  if (entry == masked_sources_.end()) return;
  const lang::Span span{&entry->second, static_cast<std::uint32_t>(diagnostic.begin),
                        static_cast<std::uint32_t>(diagnostic.end)};
  diagnostic.excerpt = lang::CompileError{span, {}}.to_diagnostic().excerpt;
}

Diagnostic RuleMasker::make_diagnostic(const lang::CompileError& error) const {
  Diagnostic diagnostic = error.to_diagnostic();
  mask_diagnostic(diagnostic);
  return diagnostic;
}

std::vector<Diagnostic> make_masked_diagnostics(const lang::DiagnosticSink& errors, const lang::CompilationUnit& unit) {
  const RuleMasker masker(unit, errors.errors());
  std::vector<Diagnostic> diagnostics = errors.to_diagnostics();
  for (Diagnostic& diagnostic : diagnostics) masker.mask_diagnostic(diagnostic);
  return diagnostics;
}

}  // namespace gatelang
