#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <utility>

#include "internal/rule_masker.hpp"
#include "lint/lint.hpp"
#include "lsp/features.hpp"

namespace gatelang::tooling::lsp {
namespace {

enum class Severity { error = 1, warning = 2 };

/// Returns the first `import` or `schema` node that loads `file`, or the first of any file if `file` is null.
const lang::Node* find_file_reference(const Analysis& analysis, const lang::Node& node, const lang::Source* file) {
  if (is_file_reference(node) && (file == nullptr || analysis.find_imported_source(node) == file)) return &node;
  for (const lang::Node* child : node.children) {
    if (const lang::Node* reference = find_file_reference(analysis, *child, file)) return reference;
  }
  return nullptr;
}

/// Writes the range of the `import` of `file`. For a transitive import, that is the first import in the document.
void write_import_range(runtime::JsonWriter& writer, const Analysis& analysis, const lang::Source* file) {
  const lang::Node* reference = find_file_reference(analysis, analysis.tree(), file);
  if (reference == nullptr) reference = find_file_reference(analysis, analysis.tree(), nullptr);
  if (reference == nullptr) return analysis.write_range(writer, 0, 0);
  analysis.write_range(writer, reference->begin, (*reference)[0].end);
}

/// A diagnostic in another file is attached to that file's `import`, with its own location as related information.
void write_diagnostic(runtime::JsonWriter& writer, const Workspace& workspace, const Analysis& analysis,
                      const lang::CompileError& diagnostic, Severity severity) {
  const lang::Span& span = diagnostic.span;
  const bool is_in_document = span.source == &analysis.source();
  writer.begin_object().write_key("range");
  is_in_document ? analysis.write_range(writer, span.begin, span.end)
                 : write_import_range(writer, analysis, span.source);
  writer.write_member("severity", std::to_underlying(severity)).write_member("source", "gatelang");
  if (severity == Severity::warning) writer.write_member("code", diagnostic.code);
  const std::string location_prefix = is_in_document ? "" : fmt::format("{}:{}: ", span.source->name(), span.line());
  const std::string hint = diagnostic.hint.empty() ? "" : "\nhint: " + diagnostic.hint;
  writer.write_member("message", location_prefix + diagnostic.message + hint);
  if (!is_in_document && !span.source->is_standard()) {
    writer.write_key("relatedInformation").begin_array().begin_object();
    workspace.write_location(writer.write_key("location"), analysis, span);
    writer.write_member("message", diagnostic.message).end_object().end_array();
  }
  writer.end_object();
}

void write_lint_warnings(runtime::JsonWriter& writer, const Workspace& workspace, const Analysis& analysis) {
  // Warnings in imported files are limited: locating each one scans its file, and all appear on the `import` lines.
  std::size_t imported_warning_count = 0;
  for (const LintWarning& warning : lint_unit(analysis.unit())) {
    if (warning.file != analysis.name() && ++imported_warning_count > lang::DiagnosticSink::max_errors) continue;
    const lang::Span span{analysis.find_source(warning.file), static_cast<std::uint32_t>(warning.begin),
                          static_cast<std::uint32_t>(warning.end)};
    write_diagnostic(writer, workspace, analysis, {span, warning.message, warning.hint, warning.check},
                     Severity::warning);
  }
}

void write_compile_errors(runtime::JsonWriter& writer, const Workspace& workspace, const Analysis& analysis) {
  const std::vector<lang::CompileError>& errors = analysis.compilation().diagnostics.errors();
  const RuleMasker masker(analysis.unit(), errors);
  // Further errors at one location are usually caused by the first, and are omitted.
  std::set<std::pair<const lang::Source*, std::uint32_t>> reported_locations;
  for (const lang::CompileError& error : errors) {
    if (!reported_locations.emplace(error.span.source, error.span.begin).second) continue;
    write_diagnostic(writer, workspace, analysis,
                     {error.span, masker.mask_message(error.message), masker.mask_message(error.hint)},
                     Severity::error);
  }
}

}  // namespace

void write_diagnostics(runtime::JsonWriter& writer, const Workspace& workspace, const Analysis& analysis) {
  const lang::DiagnosticSink& diagnostics = analysis.compilation().diagnostics;
  writer.begin_array();
  diagnostics.empty() ? write_lint_warnings(writer, workspace, analysis)
                      : write_compile_errors(writer, workspace, analysis);
  writer.end_array();
}

}  // namespace gatelang::tooling::lsp
