#pragma once

#include <expected>
#include <optional>
#include <string>
#include <string_view>

#include "results/check_result.hpp"
#include "values/value.hpp"

namespace gatelang::tooling {

/// The members of one line of a log. Exactly one of `content` and `response` is set.
struct LogLine {
  /// The model's text, or an answer that is already parsed.
  runtime::Value content = {};
  /// A provider response, for `read_response`.
  runtime::Value response = {};

  runtime::Value given = {};
  std::string_view model = {};
  /// The ladder step that produced the answer.
  std::string_view tier = {};
  std::optional<Usage> usage = {};
  /// A number, or absent.
  runtime::Value cost = {};
};

/// Returns the member at `path`, which is a key, or keys and list indexes joined by dots. Absent if there is none.
runtime::Value find_nested_field(runtime::Value value, std::string_view path);

/// Classifies `line` as `{"content": …}`, `{"response": {…}}` or a provider response. `field` is the key or the dotted
/// path of the answer. The error is a message that says why the line has no answer.
std::expected<LogLine, std::string> read_log_line(runtime::Value line, std::string_view field = "content");

}  // namespace gatelang::tooling
