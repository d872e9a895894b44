#include <fmt/format.h>

#include <algorithm>

#include "json/stream_writer.hpp"
#include "reports/replay_report.hpp"

namespace gatelang::tooling {
namespace {

void write_rate(runtime::JsonWriter& writer, std::string_view key, std::uint64_t part, std::uint64_t total) {
  const double rate = static_cast<double>(part) / static_cast<double>(std::max<std::uint64_t>(total, 1));
  writer.write_key(key).write_raw(total == 0 ? "null" : fmt::format("{}", rate));
}

void write_statistics(runtime::JsonWriter& writer, const ModelStatistics& statistics) {
  writer.write_member("answers", statistics.count_answers()).write_member("ok", statistics.count_usable());
  write_rate(writer, "ok_rate", statistics.count_usable(), statistics.count_answers());
  writer.write_key("outcomes").begin_object();
  for (std::size_t index = 0; index < statistics.outcomes.size(); ++index)
    writer.write_member(name(static_cast<Outcome>(index)), statistics.outcomes[index]);
  writer.end_object();
  writer.write_member("input_tokens", statistics.usage.input_tokens)
      .write_member("output_tokens", statistics.usage.output_tokens);
  writer.write_member("priced", statistics.priced_count)
      .write_member("spent", statistics.spent)
      .write_member("cost_per_usable", statistics.compute_cost_per_usable());
}

void write_model_statistics(runtime::JsonWriter& writer, const ModelStatistics& statistics) {
  write_statistics(writer.write_nullable_string("model", statistics.source.model)
                       .write_nullable_string("tier", statistics.source.tier),
                   statistics);
}

void write_group_statistics(runtime::JsonWriter& writer, const ModelStatistics& statistics) {
  const std::string_view label = statistics.source.model;
  write_statistics(writer.write_nullable_string("group", label == no_group_label ? "" : label), statistics);
}

void write_check_statistics(runtime::JsonWriter& writer, const CheckStatistics& check) {
  writer.write_member("gate", name(check.gate));
  if (!check.code.empty()) writer.write_member("code", check.code);
  writer.write_member("reached", check.reached).write_member("passed", check.count_passed());
  writer.write_member("repaired", check.repaired).write_member("failed", check.failed);
}

void write_example(runtime::JsonWriter& writer, const ExampleLine& example) {
  writer.write_member("file", example.location.file).write_member("line", example.location.line);
  if (example.location.item > 0) writer.write_member("item", example.location.item);
  writer.write_member("message", example.message);
}

void write_finding_statistics(runtime::JsonWriter& writer, const FindingStatistics& finding,
                              std::uint64_t answer_count) {
  writer.write_member("field", finding.field).write_member("action", name(finding.kind.action));
  writer.write_member("gate", name(finding.kind.gate)).write_member("code", finding.kind.code);
  writer.write_member("count", finding.counts.count).write_member("answers", finding.counts.answer_count);
  write_rate(writer, "rate", finding.counts.answer_count, answer_count);
  if (!finding.example) return;
  write_example(writer.write_key("example").begin_object(), *finding.example);
  writer.end_object();
}

void write_change(runtime::JsonWriter& writer, const std::pair<const OutcomeTransition, Occurrences>& change) {
  const auto [previous, current] = change.first;
  writer.write_nullable_string("before", previous ? name(*previous) : "").write_member("now", name(current));
  writer.write_member("answers", change.second.count).write_objects("examples", change.second.examples, write_example);
}

void write_abort_savings(runtime::JsonWriter& writer, const AbortSavings& savings) {
  writer.begin_object().write_member("failed", savings.answer_count).write_member("aborted", savings.aborted_count);
  writer.write_member("bytes", savings.byte_count).write_member("saved_bytes", savings.saved_byte_count);
  write_rate(writer, "saved_rate", savings.saved_byte_count, savings.byte_count);
  writer.end_object();
}

void write_threshold(runtime::JsonWriter& writer, const ThresholdResult& threshold) {
  writer.write_member("threshold", threshold.option).write_member("met", threshold.is_met);
  writer.write_member("message", threshold.message);
}

}  // namespace

std::string format_json_report(const ReplaySummary& summary) {
  const ReplayStatistics& replay_statistics = summary.statistics;
  const auto write_finding = [&](runtime::JsonWriter& writer, const FindingStatistics& finding) {
    write_finding_statistics(writer, finding, summary.overall.count_answers());
  };
  std::string out;
  runtime::JsonWriter report(out);
  report.begin_object().write_member("guard", summary.guard).write_member("version", summary.version);
  write_statistics(report.write_member("lines", summary.overall.count_answers() + replay_statistics.broken_lines.count),
                   summary.overall);
  report.write_objects("models", summary.models, write_model_statistics);
  if (!summary.group_field.empty())
    report.write_member("group_by", summary.group_field)
        .write_objects("groups", summary.groups, write_group_statistics);
  if (const RowCounts& rows = replay_statistics.rows; rows.total > 0)
    report.write_member("rows", rows.total).write_member("filled_rows", rows.filled);
  report.write_objects("gates", summary.gates, write_check_statistics)
      .write_objects("checks", summary.checks, write_check_statistics);
  report.write_objects("findings", summary.findings, write_finding)
      .write_objects("coercions", summary.coercions, write_finding);
  write_abort_savings(report.write_key("streaming"), replay_statistics.abort_savings);
  report.write_member("broken", replay_statistics.broken_lines.count)
      .write_objects("broken_lines", replay_statistics.broken_lines.examples, write_example);
  if (summary.has_comparison)
    report.write_member("changed", summary.count_changed())
        .write_objects("changes", replay_statistics.changes, write_change);
  report.write_objects("thresholds", summary.thresholds, write_threshold);
  report.write_key("counters").write_raw(replay_statistics.counters.to_json()).end_object();
  return out + '\n';
}

}  // namespace gatelang::tooling
