#pragma once

// Parses and checks one record of a log.

#include <expected>
#include <optional>
#include <string>
#include <string_view>

#include "gatelang/limits.hpp"
#include "internal/handles.hpp"
#include "providers/response.hpp"
#include "replay/log_line.hpp"
#include "replay/log_reader.hpp"
#include "results/failure_code.hpp"

namespace gatelang::tooling {

struct LogFormat {
  /// The key of the answer, or a path of keys and list indexes joined by dots.
  std::string field;
  /// The tool whose call is checked in a provider response. Empty for the response's default answer.
  std::string tool;
  /// The default for lines that have no `given`.
  Given given;
};

/// Why a line is broken. A broken line is not attributed to a model.
struct LogLineError {
  /// A JSON syntax code, `no_answer` or `bad_given`.
  runtime::FindingCode code;
  std::string message;
};

/// A parsed line. Its values point into the batch and the session's arena.
struct LogEntry {
  bool is_response() const { return !line.response.is(runtime::Kind::absent); }

  LogLine line = {};
  /// The complete line, with the members that `line` does not have.
  runtime::Value record = {};
  /// Set if the line exceeds a limit. `line` is then empty.
  std::optional<runtime::CallFailure> limit_failure = {};
  std::size_t byte_count = 0;
};

/// Parses `record` in the arena of `session`, so that the check uses the values without copying them.
std::expected<LogEntry, LogLineError> parse_entry(const Batch& batch, const RecordSpan& record, const LogFormat& format,
                                                  CheckSession& session);
/// Checks `entry`, with `default_given` if it has no given data. Throws GivenError.
void check_entry(const LogEntry& entry, std::string_view tool, const Given& default_given, CheckSession& session);

}  // namespace gatelang::tooling
