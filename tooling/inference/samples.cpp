#include "inference/samples.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include <expected>
#include "gatelang/errors.hpp"
#include "gatelang/rules.hpp"
#include "json/writer.hpp"
#include "memory/budget.hpp"
#include "rendering/text_formatting.hpp"
#include "results/failure_code.hpp"
#include "salvage/candidates.hpp"
#include "salvage/salvage.hpp"
#include "text/utf8.hpp"

namespace gatelang::tooling {
namespace {

/// Adds the answer in `entry` to `samples.texts`. The error says why `entry` has no answer.
std::expected<void, std::string> append_answer(Samples& samples, const LogEntry& entry, const LogFormat& format,
                                               CheckSession& session) {
  if (entry.limit_failure) return std::unexpected(std::string(entry.limit_failure->message));
  runtime::Value answer = entry.line.content;
  if (entry.is_response()) {
    runtime::Response response = runtime::read_response(entry.line.response, session.arena());
    if (!response.failure) answer = runtime::select_answer(response, format.tool, session.arena());
    if (response.failure) return std::unexpected(std::string(response.failure->message));
  }
  std::string json;
  if (!answer.is(runtime::Kind::string)) runtime::write_json(json, answer);
  samples.texts.push_back(samples.arena.copy_text(answer.is(runtime::Kind::string) ? answer.text() : json));
  return {};
}

void read_texts(Samples& samples, const std::vector<std::string>& paths, const LogFormat& format) {
  // Parsing a log line needs the scratch memory of a check session. Any guard can provide that.
  const Guard scratch_guard = Rules::compile("guard scratch v1 { output text }").guard();
  LogReader log(paths, Limits());
  for (Batch batch; log.read_batch(batch);) {
    for (const RecordSpan& record : batch.records) {
      CheckSession session(scratch_guard);
      const auto entry = parse_entry(batch, record, format, session);
      const auto appended =
          entry ? append_answer(samples, *entry, format, session) : std::unexpected(entry.error().message);
      if (!appended && samples.skipped_count++ == 0)
        samples.first_skipped = fmt::format("{}: {}", batch.get_location(record).to_string(),
                                            runtime::escape_for_display(appended.error()));
    }
  }
}

struct ExtractedSamples {
  std::vector<runtime::Value> values;
  /// The number of answers that contain no JSON of the expected shape, not even malformed JSON.
  std::size_t prose_count = 0;
};

ExtractedSamples salvage_all(Samples& samples, const runtime::ExpectedShape& shape) {
  ExtractedSamples extracted;
  runtime::JsonReader reader;
  for (const std::string_view text : samples.texts) {
    try {
      const auto salvaged = runtime::salvage_json(text, shape, reader, samples.arena, Limits().answer_depth);
      const bool is_candidate = salvaged && runtime::classify_candidate(salvaged->value, runtime::LineContext::alone,
                                                                        shape) == runtime::CandidateClass::candidate;
      if (is_candidate) extracted.values.push_back(salvaged->value);
      if (salvaged ? !is_candidate : salvaged.error().code == runtime::FailureCode::no_json) ++extracted.prose_count;
    } catch (const runtime::LimitExceeded&) {
      // Every guard rejects this answer, which `run_samples` reports.
    }
  }
  return extracted;
}

/// Returns `shape` with the majority's kind and keys. An answer that has none of those keys is not sampled.
runtime::ExpectedShape infer_expected_shape(const std::vector<runtime::Value>& values, runtime::ExpectedShape shape,
                                            runtime::Arena& arena) {
  std::size_t object_count = 0;
  std::map<std::string_view, std::size_t> key_counts;
  for (const runtime::Value value : values) {
    if (!value.is(runtime::Kind::object)) continue;
    ++object_count;
    for (const runtime::Member& member : value.members()) ++key_counts[member.key.text()];
  }
  shape.kinds =
      runtime::make_kind_mask(object_count * 2 >= values.size() ? runtime::Kind::object : runtime::Kind::list);
  std::vector<runtime::Value> keys;
  for (const auto& [key, count] : key_counts) {
    if (count * 2 > values.size()) keys.push_back(runtime::Value::string(key));
  }
  shape.keys = arena.copy_array(std::span<const runtime::Value>(keys));
  return shape;
}

}  // namespace

void read_samples(Samples& samples, const std::vector<std::string>& paths, const LogFormat& format) {
  read_texts(samples, paths, format);
  if (samples.texts.empty()) {
    throw Error("the logs contain no answer to infer a guard from" +
                (samples.skipped_count > 0 ? "\n" + samples.first_skipped : ""));
  }
  const runtime::ExpectedShape nested{runtime::make_kind_mask(runtime::Kind::list, runtime::Kind::object),
                                      runtime::complement_mask(runtime::make_kind_mask(runtime::Kind::absent)),
                                      {}};
  const ExtractedSamples first = salvage_all(samples, nested);
  if (first.prose_count * 2 <= samples.texts.size()) {
    if (first.values.empty()) {
      throw Error(fmt::format("cannot infer a type: none of the answers is a complete JSON object or list ({} read)",
                              samples.texts.size()));
    }
    samples.values = salvage_all(samples, infer_expected_shape(first.values, nested, samples.arena)).values;
    return;
  }
  ExtractedSamples scalars =
      salvage_all(samples, {runtime::number_kinds | runtime::make_kind_mask(runtime::Kind::boolean), 0, {}});
  if (scalars.values.size() * 2 > samples.texts.size()) samples.values = std::move(scalars.values);
}

}  // namespace gatelang::tooling
