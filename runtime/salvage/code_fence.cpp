#include "salvage/code_fence.hpp"

#include <algorithm>
#include <array>

#include "text/ascii.hpp"

namespace gatelang::runtime {
namespace {

constexpr std::string_view fence_marker = "```";

/// Whether the marker at `offset` starts its line, or ends a line of prose apart from an info string such as `sql`.
bool is_opening_fence(std::string_view text, std::size_t offset) {
  const std::string_view indent = text.substr(0, offset).substr(text.rfind('\n', offset) + 1);
  const std::string_view rest = ascii::drop_while(text.substr(offset + fence_marker.size()), ascii::is_word_byte);
  return ascii::trim_start(indent).empty() || rest.starts_with('\n') || rest.starts_with("\r\n");
}

}  // namespace

std::expected<SalvagedJson, SalvageError> salvage_fenced_code(std::string_view text, Arena& arena) {
  const std::size_t opening = text.find(fence_marker);
  if (opening == text.npos || !is_opening_fence(text, opening)) return SalvagedJson{Value::string(text)};
  const std::size_t marker_end = std::min(text.find_first_not_of('`', opening), text.size());
  const std::string_view marker = text.substr(opening, marker_end - opening);
  const std::size_t closing = text.find(marker, marker_end);
  if (closing == text.npos)
    return std::unexpected(SalvageError{FailureCode::truncated, "the code fence is not closed", opening});
  if (const std::size_t next = text.find(fence_marker, closing + marker.size()); next != text.npos)
    return std::unexpected(SalvageError{FailureCode::ambiguous, "the answer has more than one code fence", next});

  std::string_view code = text.substr(marker_end, closing - marker_end);
  // `sql`, `sqlite` and `postgresql` are info strings. Any other first word belongs to the code.
  const std::string_view first_word = ascii::take_while(code, ascii::is_word_byte);
  if (!std::ranges::search(first_word, std::string_view("sql"), {}, ascii::to_lower).empty())
    code.remove_prefix(first_word.size());
  code = ascii::trim_end(ascii::trim_start(code));
  const auto offset = static_cast<std::size_t>(code.data() - text.data());
  const std::array prose = {text.substr(0, opening), text.substr(closing + marker.size())};
  return SalvagedJson{Value::string(code), offset, text.substr(0, offset), text.substr(offset + code.size()),
                      arena.copy_array(std::span<const std::string_view>(prose))};
}

}  // namespace gatelang::runtime
