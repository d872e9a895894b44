#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "replay/log_entry.hpp"

namespace gatelang::tooling {

struct GuardDraft {
  /// A formatted rule file with one guard and its tests.
  std::string rules;
  /// Lines of text that report the guard's results on the answers it was inferred from.
  std::string summary;
};

/// Infers a guard from the answers in the logs `paths`. `rare_percent` is as for `infer_types`. Throws Error if the
/// logs have no answer.
GuardDraft draft_guard(const std::vector<std::string>& paths, const LogFormat& format, std::string_view guard_name,
                       std::size_t rare_percent);

}  // namespace gatelang::tooling
