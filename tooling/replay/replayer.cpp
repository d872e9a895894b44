#include "replay/replayer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <vector>

#include "gatelang/errors.hpp"
#include "json/stream_writer.hpp"
#include "rendering/masking.hpp"
#include "replay/difference.hpp"

namespace gatelang::tooling {
namespace {

/// Padded so that two workers never write to the same cache line.
struct alignas(128) WorkerStatistics : ReplayStatistics {};

class Replayer {
 public:
  Replayer(const ReplayOptions& options, WorkItem& item, ReplayStatistics& statistics)
      : options_(options),
        guard_(*HandleAccess::get_data(options.current.guard)),
        item_(item),
        statistics_(statistics) {}

  void replay_record(const RecordSpan& record) {
    const LogLocation location = item_.batch.get_location(record);
    CheckSession session(options_.current.guard);
    const auto parsed = parse_entry(item_.batch, record, options_.format, session);
    if (!parsed) return report_broken_line(record, parsed.error());
    const LogEntry& entry = *parsed;
    try {
      check_entry(entry, options_.format.tool, options_.current.given, session);
    } catch (const GivenError& error) {
      const bool lacks_given = entry.line.given.is_null_or_absent() && !options_.current.has_given;
      return report_broken_line(
          record, {"bad_given", fmt::format("{}{}", error.what(),
                                            lacks_given ? "; pass --given FILE, or put \"given\" in each line" : "")});
    }
    const Result finished = session.finish();
    const runtime::CheckResult& result = HandleAccess::get_data(finished)->check_result;
    record_result(location, entry, result);
    if (options_.writes_results) runtime::write_json(item_.results, result);
    if (options_.previous) compare_with_previous(location, item_.batch.get_text(record), entry, result);
    if (options_.writes_results) item_.results += '\n';
    if (options_.writes_rejected_lines && !result.ok()) append_rejected_line(record);
  }

 private:
  void report_broken_line(const RecordSpan& record, LogLineError error) {
    const LogLocation location = item_.batch.get_location(record);
    error.message = mask_message(guard_, error.message, item_.batch.get_text(record));
    statistics_.broken_lines.add(location, [&] { return error.message; });
    if (!options_.writes_results) return;
    runtime::JsonWriter writer(item_.results);
    writer.begin_object().write_member("ok", false);
    writer.write_member("error", error.code).write_member("message", error.message);
    writer.write_member("file", location.file).write_member("line", location.line);
    if (location.item > 0) writer.write_member("item", location.item);
    writer.end_object();
    item_.results += '\n';
  }

  void record_result(const LogLocation& location, const LogEntry& entry, const runtime::CheckResult& result) {
    const LogLine& line = entry.line;
    const std::string_view model = line.model.empty() ? result.model : line.model;
    const Bill bill = options_.pricing.compute_bill(line.cost, model, result.usage ? result.usage : line.usage);
    statistics_.record(location, result, {line.tier, model}, bill);
    if (!options_.group_field.empty())
      statistics_.group_counters.record_result(result, {"", mask_text(guard_, make_group_label(entry), result)}, bill);
    if (options_.counts_rows && result.ok()) statistics_.rows.add(count_rows(*guard_.declaration, result));
    if (!result.is_valid() && options_.measures_abort_savings) {
      statistics_.abort_savings.add(
          measure_abort_savings(options_.current.guard, entry, options_.format.tool, options_.current.given));
    }
  }

  std::string make_group_label(const LogEntry& entry) const {
    const runtime::Value value = find_nested_field(entry.record, options_.group_field);
    std::string label;
    if (value.is(runtime::Kind::string)) {
      label = value.text();
    } else if (!value.is_null_or_absent()) {
      runtime::write_json(label, value);
    }
    return label.empty() ? std::string(no_group_label) : label;
  }

  void compare_with_previous(const LogLocation& location, std::string_view line_text, const LogEntry& entry,
                             const runtime::CheckResult& current) {
    CheckSession session(options_.previous->guard);
    try {
      check_entry(entry, options_.format.tool, options_.previous->given, session);
    } catch (const GivenError& error) {
      statistics_.changes[{std::nullopt, current.outcome}].add(
          location, [&] { return mask_message(guard_, error.what(), line_text); });
      return append_previous_result(nullptr);
    }
    Result finished = session.finish();
    Result::Data& data = *HandleAccess::get_data(finished);
    runtime::CheckResult& previous = data.check_result;
    if (!results_differ(previous, current)) return;
    mask_result(guard_, previous, entry.is_response() ? entry.line.response : entry.line.content, data.arena);
    statistics_.changes[{previous.outcome, current.outcome}].add(
        location, [&] { return describe_difference(previous, current); });
    append_previous_result(&previous);
  }

  /// Appends the member `before` to the JSON object that was written last.
  void append_previous_result(const runtime::CheckResult* previous) {
    if (!options_.writes_results) return;
    std::string& out = item_.results;
    out.back() = ',';
    out += R"("before":)";
    if (previous != nullptr) runtime::write_json(out, *previous);
    out += previous != nullptr ? "}" : "null}";
  }

  void append_rejected_line(const RecordSpan& record) {
    const std::string_view text = item_.batch.get_text(record);
    if (record.discarded_byte_count + text.size() > get_max_line_bytes(*guard_.limits)) return;
    // An array element may span lines. In valid JSON a line break is always insignificant whitespace.
    const auto is_copied = [](char byte) { return byte != '\n' && byte != '\r'; };
    std::ranges::copy_if(text, std::back_inserter(item_.rejected_lines), is_copied);
    item_.rejected_lines += '\n';
  }

  const ReplayOptions& options_;
  const Guard::Data& guard_;
  WorkItem& item_;
  ReplayStatistics& statistics_;
};

}  // namespace

ReplayStatistics replay_log(const ReplayOptions& options, LogReader& log, std::size_t max_thread_count,
                            const std::function<void(const WorkItem&)>& deliver) {
  std::vector<WorkerStatistics> worker_statistics(clamp_worker_count(max_thread_count));
  const auto process = [&](WorkItem& item, std::size_t worker_index) {
    Replayer replayer(options, item, worker_statistics[worker_index]);
    for (const RecordSpan& record : item.batch.records) replayer.replay_record(record);
  };
  run_pipeline(log, worker_statistics.size(), {process, deliver});
  ReplayStatistics total;
  for (const ReplayStatistics& statistics : worker_statistics) total.merge(statistics);
  return total;
}

}  // namespace gatelang::tooling
