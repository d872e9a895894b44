#include <fmt/format.h>

#include "rendering/text_formatting.hpp"
#include "reports/replay_report.hpp"
#include "reports/replay_sections.hpp"

namespace gatelang::tooling {
namespace {

constexpr std::size_t max_html_rows = 50;

/// The content security policy blocks scripts and requests even if some text were not escaped.
constexpr std::string_view page_head = R"(<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<style>
:root { color-scheme: light dark; --page: #fff; --text: #1d2430; --faint: #5d6878; --line: #e3e7ed; }
@media (prefers-color-scheme: dark) { :root { --page: #14181f; --text: #e4e8ee; --faint: #9aa5b4; --line: #2b323d; } }
body { background: var(--page); color: var(--text); font: 15px/1.45 system-ui, sans-serif; }
main { margin: 2rem auto; max-width: 68rem; padding: 0 1rem; }
h1 { font-size: 1.5rem; }
h2 { font-size: 1.1rem; margin: 2.2rem 0 .4rem; }
section { overflow-x: auto; }
table { border-collapse: collapse; width: 100%; }
th { color: var(--faint); font-weight: normal; }
th, td { padding: .3rem 1rem .3rem 0; text-align: left; }
td { border-top: 1px solid var(--line); }
.figure { font-variant-numeric: tabular-nums; text-align: right; white-space: nowrap; }
.chart { min-width: 8rem; padding-right: 0; width: 30%; }
.example td { border: 0; color: var(--faint); font: 12px/1.5 ui-monospace, monospace; overflow-wrap: anywhere;
  padding: 0 0 .4rem 1rem; white-space: pre-line; }
.note { color: var(--faint); }
svg { background: var(--line); border-radius: 3px; display: block; height: .9rem; width: 100%; }
h1 + svg { height: 2rem; }
.legend { display: flex; flex-wrap: wrap; gap: .3rem 1.5rem; list-style: none; padding: 0; }
.legend li::before { background: var(--colour); border-radius: 2px; content: ""; display: inline-block;
  height: .75rem; margin-right: .4rem; width: .75rem; }
rect { fill: var(--colour); }
.accepted { --colour: #1b9e77; }
.repaired { --colour: #56b4e9; }
.fallback { --colour: #f0b429; }
.rejected { --colour: #d1432b; }
.escalated { --colour: #8c6bc8; }
</style>
)";

constexpr std::string_view page_legend =
    R"(<ul class="legend"><li class="accepted">accepted, or passed)"
    R"(<li class="repaired">repaired<li class="fallback">fallback, or warned)"
    R"(<li class="rejected">rejected, or failed<li class="escalated">escalated</ul>)"
    "\n";

/// Escapes element content. Log data is never written to an attribute, so quotes need no escape.
std::string escape_html(std::string_view text) {
  std::string out;
  for (const char byte : text) {
    switch (byte) {
      case '&': out += "&amp;"; break;
      case '<': out += "&lt;"; break;
      case '>': out += "&gt;"; break;
      default: out += byte;
    }
  }
  return out;
}

std::string format_bar_chart(const Bar& bar) {
  std::string out = R"(<svg aria-hidden="true">)";
  const auto to_percent = [&](std::uint64_t part) {
    return 100.0 * static_cast<double>(part) / static_cast<double>(bar.total);
  };
  std::uint64_t offset = 0;
  for (std::size_t index = 0; index < bar.parts.size(); offset += bar.parts[index++]) {
    if (bar.parts[index] == 0) continue;
    out += fmt::format(R"(<rect class="{}" x="{:.2f}%" width="{:.2f}%" height="100%"><title>{} of {}</title></rect>)",
                       name(static_cast<Outcome>(index)), to_percent(offset), to_percent(bar.parts[index]),
                       format_thousands(bar.parts[index]), format_thousands(bar.total));
  }
  return out + "</svg>";
}

std::string format_html_cell(std::string_view tag, const Table::Column& column, std::string_view text) {
  return fmt::format("<{0}{1}>{2}</{0}>", tag, column.is_numeric ? R"( class="figure")" : "", escape_html(text));
}

std::string format_html_section(const Section& section) {
  const std::vector<Table::Column>& columns = section.table.columns();
  std::string out = fmt::format("<section>\n<h2>{}</h2>\n<table>\n<tr>", escape_html(section.title));
  for (const Table::Column& column : columns) out += format_html_cell("th", column, column.heading);
  for (std::size_t row = 0; row < section.table.rows().size(); ++row) {
    out += "</tr>\n<tr>";
    for (std::size_t index = 0; index < columns.size(); ++index)
      out += format_html_cell("td", columns[index], section.table.rows()[row][index]);
    if (!section.bars.empty()) out += fmt::format(R"(<td class="chart">{}</td>)", format_bar_chart(section.bars[row]));
    if (section.examples.empty() || section.examples[row].empty()) continue;
    out += fmt::format("</tr>\n<tr class=\"example\"><td colspan=\"{}\">{}</td>", columns.size() + 1,
                       escape_html(section.examples[row]));
  }
  out += "</tr>\n</table>\n";
  if (!section.note.empty()) out += fmt::format("<p class=\"note\">{}</p>\n", escape_html(section.note));
  return out + "</section>\n";
}

}  // namespace

std::string format_html_report(const ReplaySummary& summary) {
  std::string out = fmt::format(
      "{0}<title>{1}</title>\n<main>\n<h1>{1}</h1>\n{2}\n{3}", page_head, escape_html(format_headline(summary)),
      format_bar_chart({summary.overall.outcomes, summary.overall.count_answers()}), page_legend);
  for (const Section& section : make_sections(summary, max_html_rows)) out += format_html_section(section);
  return out + "</main>\n</html>\n";
}

}  // namespace gatelang::tooling
