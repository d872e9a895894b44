#include "reports/replay_sections.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "rendering/text_formatting.hpp"
#include "text/utf8.hpp"

namespace gatelang::tooling {
namespace {

constexpr std::size_t max_cell_bytes = 60;
constexpr std::size_t max_message_bytes = 200;

Table::Column make_numeric_column(std::string heading) { return {std::move(heading), true}; }

template <class Enum>
std::string format_enum_cell(Enum value) {
  return std::string(name(value));
}

std::string format_model_cell(const runtime::ModelLabels& source) {
  const std::string model =
      source.model.empty() ? "(unnamed)" : runtime::escape_for_display(source.model, max_cell_bytes);
  return source.tier.empty() ? model
                             : fmt::format("{} ({})", model, runtime::escape_for_display(source.tier, max_cell_bytes));
}

std::string format_example_line(const ExampleLine& example) {
  return fmt::format("{}: {}", example.location.to_string(),
                     runtime::escape_for_display(example.message, max_message_bytes));
}

/// Rounds to four significant digits, or to four decimals from 1 up. The JSON report has the exact amount.
std::string format_rounded_money(Money amount) {
  std::string text = amount.text();
  const std::size_t point = text.find('.');
  if (point == std::string::npos) return text;
  const std::size_t first_digit = text.find_first_not_of("0.");
  const std::size_t decimal_places = first_digit < point ? 4 : first_digit - point + 3;
  if (text.size() <= point + 1 + decimal_places) return text;
  return (amount + Money::nearest(fmt::format("5e-{}", decimal_places + 1)))
      .text()
      .append(decimal_places, '0')
      .substr(0, point + 1 + decimal_places);
}

Bar make_single_bar(Outcome color, std::uint64_t part, std::uint64_t total) {
  Bar bar{{}, total};
  bar.parts[static_cast<std::size_t>(color)] = part;
  return bar;
}

template <class Row>
std::span<const Row> truncate_rows(const std::vector<Row>& rows, std::size_t max_rows, Section& section) {
  if (rows.size() > max_rows)
    section.note = fmt::format("and {} more, which --json lists", format_thousands(rows.size() - max_rows));
  return std::span(rows).first(std::min(rows.size(), max_rows));
}

/// Most guards cannot escalate, so that outcome is listed only if it occurs.
std::vector<Outcome> select_reported_outcomes(const ModelStatistics& overall) {
  std::vector<Outcome> outcomes = {Outcome::accepted, Outcome::repaired, Outcome::fallback, Outcome::rejected};
  if (overall.count_outcome(Outcome::escalated) > 0) outcomes.push_back(Outcome::escalated);
  return outcomes;
}

Section make_outcome_section(const ModelStatistics& overall) {
  Section section{"Outcomes", Table({{"outcome"}, make_numeric_column("answers"), make_numeric_column("share")})};
  for (const Outcome outcome : select_reported_outcomes(overall)) {
    section.table.add_row({format_enum_cell(outcome), format_thousands(overall.count_outcome(outcome)),
                           format_percent(overall.count_outcome(outcome), overall.count_answers())});
    section.bars.push_back(make_single_bar(outcome, overall.count_outcome(outcome), overall.count_answers()));
  }
  return section;
}

/// Returns a table with the share of each outcome for each of `rows`.
Section make_share_section(std::string title, std::string heading, std::span<const ModelStatistics> rows,
                           const ModelStatistics& overall) {
  const std::vector<Outcome> outcomes = select_reported_outcomes(overall);
  std::vector<Table::Column> columns = {{std::move(heading)}, make_numeric_column("answers")};
  for (const Outcome outcome : outcomes) columns.push_back(make_numeric_column(format_enum_cell(outcome)));
  Section section{std::move(title), Table(std::move(columns))};
  for (const ModelStatistics& row : rows) {
    std::vector<std::string> cells = {format_model_cell(row.source), format_thousands(row.count_answers())};
    for (const Outcome outcome : outcomes)
      cells.push_back(format_percent(row.count_outcome(outcome), row.count_answers()));
    section.table.add_row(std::move(cells));
    section.bars.push_back({row.outcomes, row.count_answers()});
  }
  return section;
}

Section make_model_section(const ReplaySummary& summary) {
  const bool has_model_names = summary.models.size() > 1 || !summary.models.front().source.model.empty();
  return make_share_section(
      "Models", "model", std::span(summary.models).first(has_model_names ? summary.models.size() : 0), summary.overall);
}

Section make_group_section(const ReplaySummary& summary) {
  const std::string field = runtime::escape_for_display(summary.group_field, max_cell_bytes);
  Section section = make_share_section("Groups", field, summary.groups, summary.overall);
  if (summary.groups.size() == 1 && summary.groups.front().source.model == no_group_label)
    section.note = fmt::format("no line has a value at \"{}\"", field);
  return section;
}

Section make_cost_section(const ReplaySummary& summary) {
  Section section{"Cost", Table({{"model"},
                                 make_numeric_column("tokens in"),
                                 make_numeric_column("tokens out"),
                                 make_numeric_column("answers priced"),
                                 make_numeric_column("spent"),
                                 make_numeric_column("per usable answer")})};
  const ModelStatistics& overall = summary.overall;
  if (overall.priced_count == 0 && overall.usage.input_tokens == 0 && overall.usage.output_tokens == 0) return section;
  const auto add = [&](std::string label, const ModelStatistics& statistics) {
    const std::optional<Money> cost_per_usable = statistics.compute_cost_per_usable();
    section.table.add_row({std::move(label), format_thousands(statistics.usage.input_tokens),
                           format_thousands(statistics.usage.output_tokens),
                           format_percent(statistics.priced_count, statistics.count_answers()),
                           statistics.priced_count > 0 ? format_rounded_money(statistics.spent) : "-",
                           cost_per_usable ? format_rounded_money(*cost_per_usable) : "-"});
  };
  for (const ModelStatistics& model : summary.models) add(format_model_cell(model.source), model);
  if (summary.models.size() > 1) add("all", overall);
  if (overall.priced_count < overall.count_answers()) {
    section.note = fmt::format("{} with no `cost`, or no usage and --price, counted as free",
                               format_count(overall.count_answers() - overall.priced_count, "answer"));
  }
  return section;
}

Section make_streaming_section(const AbortSavings& savings) {
  Section section{"Streaming", Table({{"failed answers"},
                                      make_numeric_column("aborted early"),
                                      make_numeric_column("bytes"),
                                      make_numeric_column("bytes saved"),
                                      make_numeric_column("share")})};
  if (savings.answer_count == 0) return section;
  section.table.add_row({format_thousands(savings.answer_count), format_thousands(savings.aborted_count),
                         format_thousands(savings.byte_count), format_thousands(savings.saved_byte_count),
                         format_percent(savings.saved_byte_count, savings.byte_count)});
  section.bars.push_back(make_single_bar(Outcome::accepted, savings.saved_byte_count, savings.byte_count));
  return section;
}

Section make_check_section(std::string title, const char* heading, const std::vector<CheckStatistics>& checks,
                           std::size_t max_rows) {
  Section section{
      std::move(title),
      Table(
          {{heading}, make_numeric_column("passed"), make_numeric_column("repaired"), make_numeric_column("failed")})};
  for (const CheckStatistics& check : truncate_rows(checks, max_rows, section)) {
    const std::string label =
        format_enum_cell(check.gate) +
        (check.code.empty() ? "" : ": " + runtime::escape_for_display(check.code, max_cell_bytes));
    const auto share = [&](std::uint64_t count) {
      return count == 0 ? "-" : fmt::format("{} ({})", format_thousands(count), format_percent(count, check.reached));
    };
    section.table.add_row(
        {label, format_percent(check.count_passed(), check.reached), share(check.repaired), share(check.failed)});
    section.bars.push_back({{check.count_passed(), check.repaired, 0, check.failed, 0}, check.reached});
  }
  return section;
}

Outcome get_bar_color(Action action) {
  if (action == Action::rejected) return Outcome::rejected;
  if (action == Action::escalated) return Outcome::escalated;
  return action == Action::warned ? Outcome::fallback : Outcome::repaired;
}

Section make_finding_section(std::string title, const std::vector<FindingStatistics>& findings,
                             std::uint64_t answer_count, std::size_t max_rows) {
  Section section{std::move(title), Table({{"field"},
                                           {"action"},
                                           {"code"},
                                           make_numeric_column("times"),
                                           make_numeric_column("answers"),
                                           make_numeric_column("share")})};
  for (const auto& [field, kind, counts, example] : truncate_rows(findings, max_rows, section)) {
    section.table.add_row({runtime::escape_for_display(field, max_cell_bytes), format_enum_cell(kind.action),
                           runtime::escape_for_display(kind.code, max_cell_bytes), format_thousands(counts.count),
                           format_thousands(counts.answer_count), format_percent(counts.answer_count, answer_count)});
    section.bars.push_back(make_single_bar(get_bar_color(kind.action), counts.answer_count, answer_count));
    section.examples.push_back(example ? format_example_line(*example) : "");
  }
  return section;
}

Section make_coercion_section(const ReplaySummary& summary, std::size_t max_rows) {
  Section section =
      make_finding_section("Coercions by field", summary.coercions, summary.overall.count_answers(), max_rows);
  section.examples.clear();
  return section;
}

Section make_change_section(const ReplaySummary& summary) {
  Section section{"Changes from the old rules",
                  Table({{"before"}, {"now"}, make_numeric_column("answers"), make_numeric_column("share")})};
  const std::uint64_t answer_count = summary.overall.count_answers();
  for (const auto& [transition, changes] : summary.statistics.changes) {
    const auto [before, now] = transition;
    section.table.add_row({before ? format_enum_cell(*before) : "bad given",
                           format_enum_cell(now) + (before == now ? ", another value" : ""),
                           format_thousands(changes.count), format_percent(changes.count, answer_count)});
    section.bars.push_back(make_single_bar(now, changes.count, answer_count));
    std::string& lines = section.examples.emplace_back();
    for (const ExampleLine& example : changes.examples)
      lines += (lines.empty() ? "" : "\n") + format_example_line(example);
  }
  if (summary.count_changed() > Occurrences::max_examples)
    section.note = "--each gives every changed answer's old result as `before`";
  return section;
}

Section make_broken_line_section(const Occurrences& broken) {
  Section section{"Broken lines, which count against no model", Table({{"line"}, {"problem"}})};
  for (const ExampleLine& example : broken.examples)
    section.table.add_row(
        {example.location.to_string(), runtime::escape_for_display(example.message, max_message_bytes)});
  if (broken.count > broken.examples.size()) {
    section.note =
        fmt::format("and {} more, which --each lists", format_thousands(broken.count - broken.examples.size()));
  }
  return section;
}

Section make_threshold_section(const ReplaySummary& summary) {
  Section section{"Thresholds", Table({{""}, {""}, {""}})};
  for (const auto& [option, met, message] : summary.thresholds)
    section.table.add_row({met ? "met" : "MISSED", option, message});
  return section;
}

}  // namespace

std::string format_headline(const ReplaySummary& summary) {
  const ModelStatistics& overall = summary.overall;
  std::string line = fmt::format("{} v{}: {}", runtime::escape_for_display(summary.guard), summary.version,
                                 format_count(overall.count_answers(), "answer"));
  if (overall.count_answers() > 0)
    line += fmt::format(", {} usable", format_percent(overall.count_usable(), overall.count_answers()));
  if (summary.has_comparison) line += fmt::format(", {} changed", format_thousands(summary.count_changed()));
  if (summary.statistics.broken_lines.count > 0)
    line += "; " + format_count(summary.statistics.broken_lines.count, "broken line");
  return line;
}

std::vector<Section> make_sections(const ReplaySummary& summary, std::size_t max_rows) {
  std::vector<Section> sections;
  if (const std::uint64_t answer_count = summary.overall.count_answers(); answer_count > 0) {
    sections = {make_outcome_section(summary.overall),
                make_model_section(summary),
                make_group_section(summary),
                make_cost_section(summary),
                make_streaming_section(summary.statistics.abort_savings),
                make_check_section("Gates", "gate", summary.gates, gate_count),
                make_check_section("Rules and other checks", "check", summary.checks, max_rows),
                make_finding_section("Most common findings", summary.findings, answer_count, max_rows),
                make_coercion_section(summary, max_rows),
                make_change_section(summary)};
  }
  sections.push_back(make_broken_line_section(summary.statistics.broken_lines));
  sections.push_back(make_threshold_section(summary));
  std::erase_if(sections, [](const Section& section) { return section.table.rows().empty(); });
  return sections;
}

}  // namespace gatelang::tooling
