#pragma once

// `test`, `lint` and `replay` on compiled rules, for the bindings. Each returns the JSON that the command prints with
// `--json`, and throws Error.

#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "gatelang/guard.hpp"
#include "gatelang/rules.hpp"
#include "reports/thresholds.hpp"

namespace gatelang::tooling {

/// Runs the tests whose names contain `filter`. It is an error if there is none.
std::string report_tests(const Rules& rules, const std::string& filter = {});
std::string report_lint(const Rules& rules, bool explain = false);

/// The members are the command's options of the same names.
struct ReplayRequest {
  std::vector<std::string> paths = {};
  Given given = {};
  std::string field = "content";
  std::string tool = {};
  std::string group_by = {};
  std::optional<Guard> against = {};
  /// The given data for `against`, since a binding converts only the members that a guard reads.
  Given against_given = {};
  /// Each is `MODEL=IN,OUT[,CACHE_READ[,CACHE_WRITE]]`.
  std::vector<std::string> prices = {};
  Thresholds thresholds = {};
  /// The maximum number of threads. By default, one for each core.
  std::optional<std::size_t> jobs = {};
  /// If true, `jobs` is ignored and every check runs on the calling thread. Set it to false only if neither guard has a
  /// host function or a host validator.
  bool calls_host = true;
  /// If set, it is called between batches, on the calling thread. It can throw to cancel the replay.
  std::function<void()> poll = {};
};

std::string report_replay(const Guard& guard, const ReplayRequest& request);

}  // namespace gatelang::tooling
