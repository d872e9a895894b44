#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "syntax/tree.hpp"

namespace gatelang::tooling::format {

/// All widths in the formatter are in code points.
inline constexpr std::size_t max_line_width = 120;

/// The columns at which adjacent lines are aligned, from left to right.
enum class Column : std::uint8_t { value, tail, comment };

/// Collects the output lines. `finish` aligns their columns and joins them.
class LineBuffer {
 public:
  void start_line(std::size_t indent_level, bool after_blank_line);
  void write(std::string_view text);
  /// Aligns the next text with the same `column` of adjacent lines in `group`. Only the first mark of a column on each
  /// line is used.
  void add_mark(Column column, lang::NodeKind group);

  std::size_t indent_level() const { return lines_.back().indent_level; }
  std::size_t width() const { return lines_.back().width; }

  std::string finish(std::string_view line_ending);

 private:
  struct AlignmentMark {
    lang::NodeKind group;
    std::size_t offset;
    std::size_t width;
  };
  struct Line {
    std::size_t indent_level;
    bool after_blank_line;
    std::string text;
    std::size_t width;
    std::array<std::optional<AlignmentMark>, 3> marks = {};
  };

  static void align_run(std::span<Line> run);
  static void align_column(std::span<Line* const> lines, std::size_t column);

  std::vector<Line> lines_;
};

}  // namespace gatelang::tooling::format
