#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "gatelang/diagnostic.hpp"
#include "results/failure_code.hpp"
#include "source/source.hpp"

namespace gatelang::lang {

using runtime::FailureCode;

struct CompileError {
  Span span;
  std::string message;
  std::string hint = {};
  /// The result's code if the source is a formula, or the name of a lint.
  runtime::FindingCode code = FailureCode::wrong_type;

  Diagnostic to_diagnostic() const;
};

/// Collects the errors of one compilation.
class DiagnosticSink {
 public:
  /// Further errors are mostly consequences of earlier ones, so they are counted but not stored.
  static constexpr std::size_t max_errors = 50;

  void add(CompileError error) {
    if (count_++ < max_errors) errors_.push_back(std::move(error));
  }
  void add(Span span, std::string message, std::string hint = {}) { add({span, std::move(message), std::move(hint)}); }

  bool empty() const { return count_ == 0; }
  bool is_full() const { return count_ >= max_errors; }
  std::size_t count() const { return count_; }
  const std::vector<CompileError>& errors() const { return errors_; }
  /// Returns the errors sorted by file and offset. Of several at one offset, only the first is included.
  std::vector<Diagnostic> to_diagnostics() const;

 private:
  std::vector<CompileError> errors_;
  std::size_t count_ = 0;
};

/// Finds the candidate that is closest to an unknown name, for a "did you mean" hint. The first one wins a tie.
class NameSuggester {
 public:
  explicit NameSuggester(std::string_view unknown_name) : unknown_name_(unknown_name) {}

  void add_candidate(std::string_view candidate);
  /// Empty if no candidate is similar.
  std::string_view nearest() const { return nearest_; }
  /// Returns ``did you mean `name`?``, or `default_hint` if no candidate is similar.
  std::string format_hint(std::string default_hint = {}) const;

 private:
  std::string_view unknown_name_;
  std::string_view nearest_;
  std::size_t distance_ = SIZE_MAX;
};

/// Returns `text` in backticks, escaped for display and truncated if it is long.
std::string quote_code(std::string_view text);

}  // namespace gatelang::lang
