#include <fmt/format.h>

#include "rendering/text_formatting.hpp"
#include "reports/replay_report.hpp"
#include "reports/replay_sections.hpp"
#include "text/utf8.hpp"

namespace gatelang::tooling {
namespace {

constexpr std::size_t max_terminal_rows = 10;

std::string format_text_section(const Section& section, const Styler& styler) {
  std::string out = '\n' + styler.apply(TextStyle::bold, section.title) + '\n';
  const std::string table = section.table.render(styler);
  const std::vector<std::string_view> lines = split_lines(table);
  const std::size_t heading_count = lines.size() - section.table.rows().size();
  for (std::size_t index = 0; index < lines.size(); ++index) {
    out.append(lines[index]) += '\n';
    if (index < heading_count || section.examples.empty()) continue;
    for (const std::string_view example : split_lines(section.examples[index - heading_count])) {
      out += "      " + styler.apply(TextStyle::dim, example) + '\n';
    }
  }
  return section.note.empty() ? out : out + "  " + styler.apply(TextStyle::dim, section.note) + '\n';
}

}  // namespace

std::string format_text_report(const ReplaySummary& summary, const Styler& styler) {
  std::string out = styler.apply(TextStyle::bold, format_headline(summary)) + '\n';
  for (const Section& section : make_sections(summary, max_terminal_rows)) out += format_text_section(section, styler);
  return out;
}

std::string format_replay_warnings(const ReplaySummary& summary) {
  std::string out;
  const Occurrences& broken_lines = summary.statistics.broken_lines;
  for (const auto& [location, message] : broken_lines.examples) {
    out += fmt::format("{}: {}\n", location.to_string(), runtime::escape_for_display(message));
  }
  if (broken_lines.count > 0) out += fmt::format("gatelang: {}\n", format_count(broken_lines.count, "broken line"));
  for (const auto& [option, is_met, message] : summary.thresholds) {
    if (!is_met) out += fmt::format("gatelang: missed {}: {}\n", option, message);
  }
  return out;
}

}  // namespace gatelang::tooling
