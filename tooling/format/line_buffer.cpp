#include "format/line_buffer.hpp"

#include <algorithm>
#include <map>

#include "text/utf8.hpp"

namespace gatelang::tooling::format {

void LineBuffer::start_line(std::size_t indent_level, bool after_blank_line) {
  lines_.push_back(
      {indent_level, after_blank_line && !lines_.empty(), std::string(2 * indent_level, ' '), 2 * indent_level});
}

void LineBuffer::write(std::string_view text) {
  lines_.back().text += text;
  lines_.back().width += runtime::count_code_points(text);
}

void LineBuffer::add_mark(Column column, lang::NodeKind group) {
  Line& line = lines_.back();
  std::optional<AlignmentMark>& mark = line.marks[static_cast<std::size_t>(column)];
  if (!mark) mark = {group, line.text.size(), line.width};
}

std::string LineBuffer::finish(std::string_view line_ending) {
  for (auto start = lines_.begin(); start != lines_.end();) {
    const auto end = std::find_if(start + 1, lines_.end(), [&](const Line& line) {
      return line.after_blank_line || line.indent_level != start->indent_level;
    });
    align_run({start, end});
    start = end;
  }
  std::string text;
  for (const Line& line : lines_)
    text.append(line.after_blank_line ? line_ending : "").append(line.text) += line_ending;
  return text;
}

void LineBuffer::align_run(std::span<Line> run) {
  for (std::size_t column = 0; column < run.front().marks.size(); ++column) {
    std::map<lang::NodeKind, std::vector<Line*>> groups;
    for (Line& line : run) {
      if (line.marks[column]) groups[line.marks[column]->group].push_back(&line);
    }
    for (const auto& group : groups) align_column(group.second, column);
  }
}

void LineBuffer::align_column(std::span<Line* const> lines, std::size_t column) {
  std::size_t max_width = 0;
  for (const Line* line : lines) max_width = std::max(max_width, line->marks[column]->width);
  const auto get_padding = [&](const Line* line) { return max_width - line->marks[column]->width; };
  // A wider gap makes a line hard to read.
  constexpr std::size_t max_padding = 32;
  const auto exceeds_limit = [&](const Line* line) {
    const std::size_t padding = get_padding(line);
    return padding > max_padding || (line->width <= max_line_width && line->width + padding > max_line_width);
  };
  if (std::ranges::any_of(lines, exceeds_limit)) return;
  for (Line* line : lines) {
    const std::size_t padding = get_padding(line);
    line->text.insert(line->marks[column]->offset, padding, ' ');
    line->width += padding;
    for (std::optional<AlignmentMark>& later_mark : std::span(line->marks).subspan(column + 1)) {
      if (later_mark) later_mark = {later_mark->group, later_mark->offset + padding, later_mark->width + padding};
    }
  }
}

}  // namespace gatelang::tooling::format
