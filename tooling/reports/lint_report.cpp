#include "reports/lint_report.hpp"

#include <fmt/format.h>

#include <utility>

#include "internal/compiled_rules.hpp"
#include "internal/rule_masker.hpp"
#include "io/rule_paths.hpp"
#include "ir/reachable_nodes.hpp"
#include "json/stream_writer.hpp"
#include "rendering/diagnostics.hpp"
#include "rendering/text_formatting.hpp"
#include "text/utf8.hpp"

namespace gatelang::tooling {
namespace {

using runtime::escape_for_display;

std::string format_lint_warning(LintWarning warning, const Styler& styler) {
  warning.message += fmt::format(" [{}]", warning.check);
  return warning.text(styler.use_color, "warning") + '\n';
}

/// Adjacent cases with the same handlers share a line.
std::string format_failure_cases(const FieldFailureCases& field, const Styler& styler) {
  std::string out = fmt::format("  {}{}: {}\n", styler.apply(TextStyle::bold, escape_for_display(field.path)),
                                field.variant.empty() ? "" : fmt::format(" ({})", escape_for_display(field.variant)),
                                escape_for_display(field.expected));
  std::string causes;
  for (auto item = field.cases.begin(); item != field.cases.end(); ++item) {
    causes += (causes.empty() ? "" : ", ") + item->description;
    if (item + 1 != field.cases.end() && item[1].handlers.description == item->handlers.description) continue;
    out += fmt::format("      {} {} {}\n", escape_for_display(causes), styler.apply(TextStyle::dim, "→"),
                       escape_for_display(item->handlers.description));
    causes.clear();
  }
  return out;
}

void write_lint_warning(runtime::JsonWriter& writer, const LintWarning& warning) {
  write_diagnostic_members(writer.write_member("check", warning.check), warning);
}

void write_handler_step(runtime::JsonWriter& writer, const HandlerChain::Step& step) {
  writer.write_member("action", step.action).write_member("at", step.path);
}

void write_failure_case(runtime::JsonWriter& writer, const FailureCase& failure) {
  writer.write_member("cause", failure.cause).write_member("when", failure.description);
  writer.write_member("then", failure.handlers.description);
  writer.write_objects("steps", failure.handlers.steps, write_handler_step);
}

void write_field_cases(runtime::JsonWriter& writer, const FieldFailureCases& field) {
  writer.write_member("path", field.path).write_member("variant", field.variant);
  writer.write_member("expected", field.expected).write_objects("cases", field.cases, write_failure_case);
}

void mask_failure_cases(FieldFailureCases& field, const RuleMasker& masker) {
  std::vector texts{&field.variant, &field.expected};
  for (FailureCase& failure : field.cases)
    texts.insert(texts.end(), {&failure.description, &failure.handlers.description});
  for (std::string* text : texts) *text = masker.mask_message(*text);
}

}  // namespace

std::string LintReport::add_file(const Rules& rules, const Styler& styler) {
  ++loaded_file_count_;
  const lang::CompilationUnit& unit = HandleAccess::get_data(rules)->compilation.unit;
  return mode_ == LintMode::explain ? add_guards(unit, styler) : add_warnings(unit, styler);
}

void LintReport::add_broken_file(const std::vector<Diagnostic>& errors) {
  ++broken_file_count_;
  errors_.insert(errors_.end(), errors.begin(), errors.end());
}

std::string LintReport::add_warnings(const lang::CompilationUnit& unit, const Styler& styler) {
  std::string out;
  for (LintWarning& warning : lint_unit(unit)) {
    if (!warning_keys_.emplace(get_file_identity(warning.file), warning.begin, warning.check).second) continue;
    out += format_lint_warning(warning, styler);
    warnings_.push_back(std::move(warning));
  }
  return out;
}

std::string LintReport::add_guards(const lang::CompilationUnit& unit, const Styler& styler) {
  std::string out;
  const RuleMasker masker(unit);
  for (const lang::GuardDeclaration* guard : unit.guards) {
    if (!lang::is_in_main_file(unit, guard->span)) continue;
    const std::string file(guard->span.source->name());
    out += fmt::format("{}guard {} v{} ({}:{})\n", guards_.empty() ? "" : "\n", escape_for_display(guard->name),
                       guard->version, escape_for_display(file), guard->span.line());
    guards_.push_back({std::string(guard->name), guard->version, file, analyze_failures(*guard)});
    for (FieldFailureCases& field : guards_.back().fields) {
      mask_failure_cases(field, masker);
      out += format_failure_cases(field, styler);
    }
  }
  return out;
}

std::string LintReport::format_summary() const {
  std::string line =
      fmt::format("{} in {}", warnings_.empty() ? "no findings" : format_count(warnings_.size(), "finding"),
                  format_count(loaded_file_count_, "file"));
  if (has_broken_files()) line += fmt::format(", and {} did not load", format_count(broken_file_count_, "file"));
  if (!warnings_.empty()) line += "; to keep one as it is, write `# allow(NAME)` on or above its line";
  return line + '\n';
}

std::string LintReport::format_json() const {
  const auto write_guard = [](runtime::JsonWriter& writer, const ExplainedGuard& guard) {
    writer.write_member("guard", guard.name).write_member("version", guard.version).write_member("file", guard.file);
    writer.write_objects("fields", guard.fields, write_field_cases);
  };
  std::string out;
  runtime::JsonWriter writer(out);
  writer.begin_object();
  if (mode_ == LintMode::explain) {
    writer.write_objects("guards", guards_, write_guard);
  } else {
    writer.write_objects("findings", warnings_, write_lint_warning);
  }
  writer.write_objects("errors", errors_, write_diagnostic_members).end_object();
  return out + '\n';
}

}  // namespace gatelang::tooling
