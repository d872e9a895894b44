#include "salvage/error_messages.hpp"

#include <fmt/format.h>

#include <initializer_list>
#include <utility>

#include "salvage/salvage.hpp"
#include "text/ascii.hpp"
#include "text/utf8.hpp"

namespace gatelang::runtime {
namespace {

struct LineAndColumn {
  std::size_t line = 1;
  std::size_t column = 1;
};

LineAndColumn find_line_and_column(std::string_view text, std::size_t offset) {
  LineAndColumn position;
  std::string_view before = text.substr(0, offset);
  for (std::size_t end = 0; (end = before.find('\n')) != before.npos; before.remove_prefix(end + 1)) ++position.line;
  position.column += count_code_points(before);
  return position;
}

std::string_view join_in_arena(std::initializer_list<std::string_view> parts, Arena& arena) {
  std::size_t size = 0;
  for (const std::string_view part : parts) size += part.size();
  char* const joined = arena.allocate_array<char>(size);
  char* cursor = joined;
  for (const std::string_view part : parts) cursor += part.copy(cursor, part.size());
  return {joined, size};
}

}  // namespace

std::string format_position(std::string_view text, std::size_t offset) {
  const auto [line, column] = find_line_and_column(text, offset);
  return fmt::format("line {}, column {}", line, column);
}

std::string_view format_error_at(std::string_view text, std::size_t offset, std::string_view reason, Arena& arena) {
  constexpr std::size_t excerpt_bytes = 128;
  constexpr std::size_t excerpt_characters = 24;
  const LineAndColumn position = find_line_and_column(text, offset);
  const fmt::format_int line(position.line);
  const fmt::format_int column(position.column);
  const std::string_view excerpt = ascii::trim_end(text.substr(offset, excerpt_bytes));
  const std::string quote =
      excerpt.empty() ? "" : fmt::format(", at `{}`", escape_for_display(excerpt, excerpt_characters));
  return join_in_arena(
      {"line ", {line.data(), line.size()}, ", column ", {column.data(), column.size()}, ": ", reason, quote}, arena);
}

FailureCode to_failure_code(JsonErrorKind kind) {
  switch (kind) {
    case JsonErrorKind::empty: return FailureCode::empty;
    case JsonErrorKind::truncated: return FailureCode::truncated;
    case JsonErrorKind::malformed: return FailureCode::malformed;
    case JsonErrorKind::duplicate_key: return FailureCode::duplicate_key;
    case JsonErrorKind::too_deep: return FailureCode::depth;
  }
  std::unreachable();
}

std::string format_depth_message(std::size_t max_depth) {
  return fmt::format("depth limit exceeded: the answer is nested more than {0} deep (limits.answer_depth = {0})",
                     max_depth);
}

}  // namespace gatelang::runtime
