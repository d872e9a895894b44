#include "rendering/terminal.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "text/utf8.hpp"

namespace gatelang::tooling {
namespace {

std::string_view get_environment_variable(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

bool is_capable_terminal(int descriptor) {
  return ::isatty(descriptor) == 1 && get_environment_variable("TERM") != "dumb";
}

Styler make_styler(int descriptor) {
  return {is_capable_terminal(descriptor) && get_environment_variable("NO_COLOR").empty()};
}

}  // namespace

TextStyle get_outcome_style(Outcome outcome) {
  constexpr TextStyle styles[] = {TextStyle::success, TextStyle::info, TextStyle::warning, TextStyle::error,
                                  TextStyle::warning};
  return styles[static_cast<std::size_t>(outcome)];
}

bool is_stderr_terminal() { return is_capable_terminal(STDERR_FILENO); }
bool is_stdout_terminal() { return is_capable_terminal(STDOUT_FILENO); }

Styler Styler::for_stdout() { return make_styler(STDOUT_FILENO); }
Styler Styler::for_stderr() { return make_styler(STDERR_FILENO); }

std::string Styler::apply(TextStyle style, std::string_view text) const {
  if (!use_color || style == TextStyle::normal) return std::string(text);
  constexpr const char* codes[] = {"", "1", "2", "1;32", "1;36", "1;33", "1;31"};
  return fmt::format("\x1b[{}m{}\x1b[0m", codes[static_cast<std::size_t>(style)], text);
}

std::string Table::render(const Styler& styler) const {
  std::vector<std::string> headings;
  std::vector<std::size_t> widths;
  for (const Column& column : columns_) {
    headings.push_back(column.heading);
    widths.push_back(runtime::compute_display_width(column.heading));
  }
  const bool has_heading = std::ranges::any_of(widths, [](std::size_t width) { return width > 0; });
  for (const auto& row : rows_) {
    for (std::size_t index = 0; index < row.size(); ++index)
      widths[index] = std::max(widths[index], runtime::compute_display_width(row[index]));
  }
  const auto format_row = [&](const std::vector<std::string>& cells) {
    std::string line;
    for (std::size_t index = 0; index < cells.size(); ++index) {
      const std::string padding(widths[index] - runtime::compute_display_width(cells[index]), ' ');
      line += "  " + (columns_[index].is_numeric ? padding + cells[index] : cells[index] + padding);
    }
    return line.erase(line.find_last_not_of(' ') + 1);
  };
  std::string out = has_heading ? styler.apply(TextStyle::dim, format_row(headings)) + '\n' : "";
  for (const auto& row : rows_) out += format_row(row) + '\n';
  return out;
}

}  // namespace gatelang::tooling
