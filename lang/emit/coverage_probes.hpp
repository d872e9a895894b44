#pragma once

#include <map>
#include <string>
#include <string_view>

namespace gatelang::lang {

/// Instruments a program so that its findings identify the IR nodes that acted on an answer.
struct CoverageProbes {
  /// A unique finding code for each instrumented node. The codes must outlive the program.
  /// - A Rule or a JunkPattern reports its code in place of its name.
  /// - A Fallback, or a OnePer with a `fill`, appends an extra finding with its code after each repair.
  std::map<const void*, std::string> codes;
  /// Omits `rollback`, so the result retains the findings within a value that an outer `else` replaces.
  bool retains_discarded_findings = false;
};

/// Returns the code of `node`, or `default_code` if `probes` is null or `node` is not instrumented.
inline std::string_view get_probe_code(const CoverageProbes* probes, const void* node,
                                       std::string_view default_code = {}) {
  if (probes == nullptr) return default_code;
  const auto entry = probes->codes.find(node);
  return entry == probes->codes.end() ? default_code : entry->second;
}

}  // namespace gatelang::lang
