#include "benchmark/benchmark.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>

#include "gatelang/errors.hpp"
#include "json/stream_writer.hpp"
#include "rendering/text_formatting.hpp"

namespace gatelang::tooling {
namespace {

std::string serialize_value(runtime::Value value) {
  std::string text;
  runtime::write_json(text, value);
  return text;
}

Result check_sample(const Guard& guard, const Workload::Sample& sample, std::string_view tool) {
  return sample.is_response ? guard.check_response(sample.text, sample.given, tool)
                            : guard.check(sample.text, sample.given);
}

/// Throws Error, without the line's location, if the line is broken or exceeds a limit.
Workload::Sample read_sample(const Guard& guard, const Batch& batch, const RecordSpan& record,
                             const LogFormat& format) {
  CheckSession session(guard);
  const auto entry = parse_entry(batch, record, format, session);
  if (!entry) throw Error(entry.error().message);
  if (entry->limit_failure) throw Error(std::string(entry->limit_failure->message));
  const LogLine& line = entry->line;
  const runtime::Value body = entry->is_response() ? line.response : line.content;
  return {body.is(runtime::Kind::string) ? std::string(body.text()) : serialize_value(body), entry->is_response(),
          line.given.is_null_or_absent() ? format.given : Given::parse(serialize_value(line.given))};
}

}  // namespace

Workload load_workload(const Guard& guard, LogReader& log, const LogFormat& format,
                       const std::function<void(std::string_view)>& report_broken_line) {
  Workload workload{{}, format.tool};
  for (Batch batch; log.read_batch(batch);) {
    for (const RecordSpan& record : batch.records) {
      try {
        Workload::Sample sample = read_sample(guard, batch, record, format);
        workload.usable_count += check_sample(guard, sample, format.tool).ok() ? 1 : 0;
        workload.byte_count += sample.text.size();
        workload.samples.push_back(std::move(sample));
      } catch (const UnregisteredFunctionError&) {
        throw;
      } catch (const Error& error) {
        report_broken_line(fmt::format("{}: {}\n", batch.get_location(record).to_string(), error.what()));
      }
    }
  }
  if (workload.samples.empty()) throw Error("the log has no answers to time");
  return workload;
}

BenchmarkResult run_benchmark(const Guard& guard, const Workload& workload, std::size_t milliseconds) {
  using Clock = std::chrono::steady_clock;
  using Nanoseconds = std::chrono::duration<double, std::nano>;
  constexpr std::size_t min_round_count = 3;
  // A round must be long enough that reading the clock is a negligible part of it.
  constexpr auto min_round_duration = std::chrono::microseconds(200);
  const std::chrono::duration<double, std::milli> min_total_duration(milliseconds);
  std::vector<double> round_times;
  std::size_t passes_per_round = 1;
  for (Nanoseconds total_duration{}; round_times.size() < min_round_count || total_duration < min_total_duration;) {
    const Clock::time_point start = Clock::now();
    for (std::size_t pass = 0; pass < passes_per_round; ++pass) {
      for (const Workload::Sample& sample : workload.samples) check_sample(guard, sample, workload.tool);
    }
    const Nanoseconds duration = Clock::now() - start;
    total_duration += duration;
    if (duration < min_round_duration) {
      passes_per_round *= 2;
    } else {
      round_times.push_back(duration.count() / static_cast<double>(passes_per_round * workload.samples.size()));
    }
  }
  std::ranges::sort(round_times);
  return {.guard_name = std::string(guard.name()),
          .answer_count = workload.samples.size(),
          .usable_count = workload.usable_count,
          .byte_count = workload.byte_count,
          .round_count = round_times.size(),
          .best_nanoseconds = round_times.front(),
          .median_nanoseconds = round_times[round_times.size() / 2]};
}

std::string format_benchmark_text(const BenchmarkResult& result) {
  const double mean_bytes = static_cast<double>(result.byte_count) / static_cast<double>(result.answer_count);
  return fmt::format(
      "{}: {}, {} usable, {:.0f} bytes on average\n"
      "{:.0f} ns per answer, {:.0f} MB/s (the best of {}; median {:.0f} ns)\n",
      result.guard_name, format_count(result.answer_count, "answer"), format_thousands(result.usable_count), mean_bytes,
      result.best_nanoseconds, 1000 * mean_bytes / result.best_nanoseconds, format_count(result.round_count, "round"),
      result.median_nanoseconds);
}

std::string format_benchmark_json(const BenchmarkResult& result) {
  std::string out;
  runtime::JsonWriter writer(out);
  writer.begin_object().write_member("guard", result.guard_name);
  writer.write_member("answers", result.answer_count).write_member("ok", result.usable_count);
  writer.write_member("bytes", result.byte_count).write_member("rounds", result.round_count);
  writer.write_key("ns_per_answer").write_raw(fmt::format("{:.1f}", result.best_nanoseconds));
  writer.write_key("median_ns_per_answer").write_raw(fmt::format("{:.1f}", result.median_nanoseconds));
  writer.end_object();
  return out + '\n';
}

}  // namespace gatelang::tooling
