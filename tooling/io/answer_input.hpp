#pragma once

#include <string>
#include <string_view>

#include "gatelang/guard.hpp"
#include "gatelang/result.hpp"

namespace gatelang::tooling {

struct CheckedFile {
  /// The text that was checked. It is incomplete or empty if the file exceeds `answer_bytes`.
  std::string text;
  Result result;
};

/// Checks the answer in `path`, or in standard input for `-`. Stops reading at the guard's `answer_bytes` limit, so
/// endless input fails at the `limit` gate.
CheckedFile check_answer_file(const Guard& guard, const Given& given, const std::string& path);

/// Returns the result for an answer that was read only until it exceeded `answer_bytes`.
Result reject_long_answer(const Guard& guard, const Given& given);

/// Returns the text of the answer in the provider response `json`, or an empty string if there is none.
std::string extract_response_answer(std::string_view json, std::string_view tool);

}  // namespace gatelang::tooling
