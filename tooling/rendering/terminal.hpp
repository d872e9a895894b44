#pragma once

// Terminal colors and tables. They do not escape their input: use `runtime::escape_for_display` on untrusted text.

#include <cstddef>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "gatelang/outcome.hpp"

namespace gatelang::tooling {

enum class TextStyle { normal, bold, dim, success, info, warning, error };
TextStyle get_outcome_style(Outcome outcome);

/// These return true if the stream is a terminal that supports escape sequences.
bool is_stderr_terminal();
bool is_stdout_terminal();

struct Styler {
  /// These enable color if the stream is a terminal and NO_COLOR is not set.
  static Styler for_stdout();
  static Styler for_stderr();

  std::string apply(TextStyle style, std::string_view text) const;

  bool use_color = false;
};

/// Indented columns of plain text.
class Table {
 public:
  struct Column {
    /// If all are empty, the table has no heading.
    std::string heading;
    bool is_numeric = false;
  };

  explicit Table(std::vector<Column> columns) : columns_(std::move(columns)) {}

  void add_row(std::vector<std::string> cells) { rows_.push_back(std::move(cells)); }
  const std::vector<Column>& columns() const { return columns_; }
  const std::vector<std::vector<std::string>>& rows() const { return rows_; }
  std::string render(const Styler& styler) const;

 private:
  std::vector<Column> columns_;
  std::vector<std::vector<std::string>> rows_;
};

}  // namespace gatelang::tooling
