#pragma once

#include <cstddef>
#include <cstdint>
#include <set>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "gatelang/rules.hpp"
#include "lint/failure_analysis.hpp"
#include "lint/lint.hpp"
#include "rendering/terminal.hpp"

namespace gatelang::tooling {

enum class LintMode {
  warnings,
  /// Describes how each guard handles the failures of each field.
  explain,
};

/// Collects the lint results of several rule files.
class LintReport {
 public:
  explicit LintReport(LintMode mode) : mode_(mode) {}

  /// Analyzes `rules`, and returns the text of the entries that it added.
  std::string add_file(const Rules& rules, const Styler& styler);
  void add_broken_file(const std::vector<Diagnostic>& errors);

  /// Returns true if there is no warning and no explained guard.
  bool empty() const { return warnings_.empty() && guards_.empty(); }
  bool has_broken_files() const { return broken_file_count_ > 0; }
  /// Returns one line with the numbers of warnings and files.
  std::string format_summary() const;
  std::string format_json() const;

 private:
  struct ExplainedGuard {
    std::string name;
    std::uint32_t version;
    std::string file;
    std::vector<FieldFailureCases> fields;
  };

  std::string add_warnings(const lang::CompilationUnit& unit, const Styler& styler);
  std::string add_guards(const lang::CompilationUnit& unit, const Styler& styler);

  LintMode mode_;
  std::vector<LintWarning> warnings_;
  /// File identity, offset and check of each warning. Several files may import the file that has one.
  std::set<std::tuple<std::string, std::size_t, std::string_view>> warning_keys_;
  std::vector<ExplainedGuard> guards_;
  std::vector<Diagnostic> errors_;
  std::size_t loaded_file_count_ = 0;
  std::size_t broken_file_count_ = 0;
};

}  // namespace gatelang::tooling
