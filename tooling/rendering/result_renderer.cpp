#include "rendering/result_renderer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "internal/handles.hpp"
#include "internal/rule_masker.hpp"
#include "ir/compilation_unit.hpp"
#include "json/writer.hpp"
#include "rendering/finding_locator.hpp"
#include "rendering/masking.hpp"
#include "rendering/text_formatting.hpp"
#include "text/utf8.hpp"

namespace gatelang::tooling {
namespace {

constexpr std::size_t max_rendered_findings = 20;
/// The excerpt of a long line has at most this many bytes before, inside and after the underlined range.
constexpr std::size_t max_bytes_before_range = 40;
constexpr std::size_t max_range_bytes = 60;
constexpr std::size_t max_bytes_after_range = 20;
constexpr std::size_t max_line_bytes = max_bytes_before_range + max_range_bytes + max_bytes_after_range;

/// Returns the start of the code point that contains `offset`.
std::size_t find_code_point_start(std::string_view text, std::size_t offset) {
  offset = std::min(offset, text.size());
  for (int byte_count = 0;
       byte_count < 3 && offset > 0 && offset < text.size() && runtime::is_continuation_byte(text[offset]);
       ++byte_count)
    --offset;
  return offset;
}

std::string escape_source(std::string_view text) {
  std::string without_tabs(text);
  std::ranges::replace(without_tabs, '\t', ' ');
  return runtime::escape_for_display(without_tabs);
}

/// Returns the location, the line, and carets under `range`.
std::string render_input_excerpt(const NamedInput& input, TextRange range, TextStyle style, const Styler& styler) {
  const std::string_view head = input.text.substr(0, range.begin);
  const std::size_t line_start = head.rfind('\n') + 1;
  std::string_view line = input.text.substr(line_start);
  line = line.substr(0, line.find('\n'));
  if (line.ends_with('\r')) line.remove_suffix(1);

  const bool is_short = line.size() <= max_line_bytes;
  const std::size_t begin = find_code_point_start(line, range.begin - line_start);
  const std::size_t end =
      find_code_point_start(line, std::min(range.end - line_start, is_short ? SIZE_MAX : begin + max_range_bytes));
  const std::size_t excerpt_begin =
      is_short ? 0 : find_code_point_start(line, begin - std::min(begin, max_bytes_before_range));
  const std::size_t excerpt_end = is_short ? line.size() : find_code_point_start(line, end + max_bytes_after_range);
  const std::string before =
      (excerpt_begin > 0 ? "…" : "") + escape_source(line.substr(excerpt_begin, begin - excerpt_begin));
  const std::string underlined = escape_source(line.substr(begin, end - begin));
  const std::string after = escape_source(line.substr(end, excerpt_end - end)) + (excerpt_end < line.size() ? "…" : "");

  const auto column =
      begin + 1 - static_cast<std::size_t>(std::ranges::count_if(line.substr(0, begin), runtime::is_continuation_byte));
  const std::string location = fmt::format("{}:{}:{}", input.name, std::ranges::count(head, '\n') + 1, column);
  const std::string carets(std::max<std::size_t>(runtime::compute_display_width(underlined), 1), '^');
  return fmt::format("  {}\n    {}{}{}\n    {}{}\n", styler.apply(TextStyle::dim, location), before, underlined, after,
                     std::string(runtime::compute_display_width(before), ' '), styler.apply(style, carets));
}

std::string render_rule_excerpt(const runtime::Finding& finding, const lang::CompilationUnit& unit,
                                const RuleMasker& masker, const Styler& styler) {
  const auto get_file_name = [](const lang::ParsedFile& file) { return file.source->name(); };
  const auto file = std::ranges::find(unit.files, finding.file, get_file_name);
  if (finding.line == 0 || file == unit.files.end()) return {};
  std::string_view line = masker.get_masked_source(*file->source).get_line_text(finding.line);
  line.remove_prefix(std::min(line.find_first_not_of(" \t"), line.size()));
  const std::string location = fmt::format("{}:{}", runtime::escape_for_display(finding.file), finding.line);
  return fmt::format("  {}\n    {}\n", styler.apply(TextStyle::dim, location),
                     runtime::escape_for_display(escape_source(line), max_line_bytes));
}

TextStyle get_action_style(Action action) {
  if (action == Action::rejected) return TextStyle::error;
  return action == Action::warned || action == Action::escalated ? TextStyle::warning : TextStyle::info;
}

class ResultRenderer {
 public:
  ResultRenderer(const Result& result, const NamedInput& input, const Styler& styler)
      : result_(HandleAccess::get_data(result)->check_result),
        guard_(*HandleAccess::get_data(result)->guard),
        input_(input),
        locator_(result, input.text),
        styler_(styler) {
    if (result_.findings.empty()) return;
    rule_masker_.emplace(*guard_.unit);
    if (!locator_.get_json_text().empty()) masked_text_ = mask_text(guard_, locator_.get_json_text(), result_);
  }

  std::string render() const {
    std::string out;
    const std::vector<runtime::Finding>& findings = result_.findings;
    std::uint64_t omitted_count = result_.findings_omitted;
    const Action deciding_action = result_.outcome == Outcome::escalated ? Action::escalated : Action::rejected;
    for (std::size_t index = 0; index < findings.size(); ++index) {
      if (index < max_rendered_findings || findings[index].action == deciding_action) {
        out += render_finding(findings[index]) + '\n';
      } else {
        ++omitted_count;
      }
    }
    if (omitted_count > 0) out += fmt::format("… and {}; see --json\n\n", format_count(omitted_count, "more finding"));
    if (!guard_.entry->salvages)
      return out + styler_.apply(get_outcome_style(result_.outcome), result_.ok() ? "valid" : "invalid") + '\n';
    out += render_conclusion();
    if (result_.outcome == Outcome::rejected) return out;
    runtime::write_json(out, result_.value, 2);
    return out + '\n';
  }

 private:
  std::string render_finding(const runtime::Finding& finding) const {
    const TextStyle style = get_action_style(finding.action);
    std::string out = fmt::format(
        "{} {}: {} {}\n", styler_.apply(style, name(finding.action)),
        styler_.apply(TextStyle::bold, runtime::escape_for_display(finding.path)),
        runtime::escape_for_display(finding.message),
        styler_.apply(TextStyle::dim,
                      fmt::format("[{}: {}]", name(finding.gate), runtime::escape_for_display(finding.code))));
    if (const std::optional<TextRange> range = locator_.locate_finding(finding))
      out += render_input_excerpt({input_.name, masked_text_}, *range, style, styler_);
    return out + render_rule_excerpt(finding, *guard_.unit, *rule_masker_, styler_);
  }

  std::string render_conclusion() const {
    std::string line =
        fmt::format("{} by guard {} v{}", styler_.apply(get_outcome_style(result_.outcome), name(result_.outcome)),
                    runtime::escape_for_display(result_.guard), result_.version);
    if (!result_.ok())
      line += fmt::format(", at the {} gate: {}", name(result_.gate), runtime::escape_for_display(result_.code));
    if (result_.outcome == Outcome::fallback) line += fmt::format("; {}", name(result_.posture));
    if (result_.retry) line += "; a retry may help";
    if (!result_.model.empty()) line += fmt::format(" (model {})", runtime::escape_for_display(result_.model, 80));
    return line + '\n';
  }

  const runtime::CheckResult& result_;
  const Guard::Data& guard_;
  NamedInput input_;
  FindingLocator locator_;
  /// The text of excerpts. It has the same byte offsets as `input_.text`.
  std::string masked_text_;
  /// Empty if there are no findings.
  std::optional<RuleMasker> rule_masker_;
  const Styler& styler_;
};

}  // namespace

std::string render_result(const Result& result, const NamedInput& input, const Styler& styler) {
  return ResultRenderer(result, input, styler).render();
}

}  // namespace gatelang::tooling
