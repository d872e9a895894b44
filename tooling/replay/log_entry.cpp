#include "replay/log_entry.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "gatelang/errors.hpp"
#include "json/writer.hpp"
#include "replay/fast_line_parser.hpp"

namespace gatelang::tooling {
namespace {

/// The nesting depth that a line may add to the depth of its answer.
constexpr std::size_t max_envelope_depth = 16;

LogLineError make_syntax_error(const runtime::JsonError& error, std::string_view text) {
  using enum runtime::FailureCode;
  if (text.empty()) return {truncated, "the log ends before its array is closed"};
  if (text == "{" || text == "{\r") return {truncated, "an entry must be on one line; convert the log with `jq -c .`"};
  if (error.offset > 0 && text.substr(error.offset - 1).starts_with("\r{")) {
    return {malformed, "the lines end in a lone carriage return; convert the log with `tr '\\r' '\\n'`"};
  }
  const runtime::FailureCode code = error.kind == runtime::JsonErrorKind::truncated       ? truncated
                                    : error.kind == runtime::JsonErrorKind::duplicate_key ? duplicate_key
                                                                                          : malformed;
  return {code, fmt::format("the line is not JSON: {} (byte {})", error.reason, error.offset + 1)};
}

runtime::ParseResult parse_line(std::string_view text, std::size_t max_depth, CheckSession& session) {
  const runtime::Value fast_value = try_parse_line(text, session.reader(), session.arena(), max_depth);
  return fast_value.is(runtime::Kind::absent) ? session.reader().read(text, session.arena(), max_depth)
                                              : runtime::ParsedJson{fast_value};
}

LogEntry make_rejected_entry(runtime::FailureCode code, const std::string& message, runtime::Arena& arena) {
  return {.limit_failure =
              runtime::CallFailure{.gate = Gate::limit, .code = code, .message = arena.copy_text(message)}};
}

void serialize_content(LogLine& line, runtime::Arena& arena) {
  if (line.content.is(runtime::Kind::absent) || line.content.is(runtime::Kind::string)) return;
  std::string text;
  runtime::write_json(text, line.content);
  line.content = runtime::Value::string(arena.copy_text(text));
}

}  // namespace

std::expected<LogEntry, LogLineError> parse_entry(const Batch& batch, const RecordSpan& record, const LogFormat& format,
                                                  CheckSession& session) {
  const std::string_view text = batch.get_text(record);
  const Limits& limits = session.limits();
  runtime::Arena& arena = session.arena();
  const std::uint64_t byte_count = record.discarded_byte_count + text.size();
  if (byte_count > get_max_line_bytes(limits)) [[unlikely]] {
    const std::string message =
        fmt::format("the line has {} bytes, and the limit is {}", byte_count, get_max_line_bytes(limits));
    return make_rejected_entry(runtime::FailureCode::size, message, arena);
  }
  runtime::ParseResult parsed = parse_line(text, limits.answer_depth, session);
  const bool is_deep = runtime::has_error(parsed, runtime::JsonErrorKind::too_deep);
  if (is_deep)
    parsed = parse_line(text, std::max(limits.answer_depth, Limits().answer_depth) + max_envelope_depth, session);
  if (runtime::has_error(parsed, runtime::JsonErrorKind::too_deep)) {
    const std::string message =
        fmt::format("the line is nested more than {} deep (limits.answer_depth)", limits.answer_depth);
    return make_rejected_entry(runtime::FailureCode::depth, message, arena);
  }
  if (!parsed) return std::unexpected(make_syntax_error(parsed.error(), text));

  std::expected<LogLine, std::string> line = read_log_line(parsed->value, format.field);
  if (!line) return std::unexpected(LogLineError{"no_answer", std::move(line.error())});
  // The size and depth limits are enforced on text, so a parsed answer that may exceed one is serialized again.
  if (is_deep || text.size() > limits.answer_bytes) serialize_content(*line, arena);
  return LogEntry{.line = *line, .record = parsed->value, .byte_count = text.size()};
}

void check_entry(const LogEntry& entry, std::string_view tool, const Given& default_given, CheckSession& session) {
  const auto begin_check = [&] {
    return entry.line.given.is_null_or_absent() ? session.begin(default_given, entry.byte_count)
                                                : session.begin(entry.line.given, entry.byte_count);
  };
  if (entry.is_response()) return begin_check().check_response(entry.line.response, tool);
  if (!entry.limit_failure) return begin_check().check_value(entry.line.content);
  try {
    begin_check().reject_call(*entry.limit_failure);
  } catch (const GivenError&) {
    // The line's given data was not read, so the `on failure` value cannot be computed.
    runtime::CheckResult& result = session.check_result();
    result.gate = entry.limit_failure->gate;
    result.code = entry.limit_failure->code;
    result.findings.push_back({.gate = result.gate, .code = result.code, .message = entry.limit_failure->message});
  }
}

}  // namespace gatelang::tooling
