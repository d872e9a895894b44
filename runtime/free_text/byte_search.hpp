#pragma once

#include <algorithm>
#include <cstddef>
#include <string_view>

#include "text/ascii.hpp"
#include "text/simd.hpp"

namespace gatelang::runtime {

/// Returns the offset of the first of `Bytes` at or after `offset`, or `text.size()`. It reads up to 15 bytes past the
/// end of `text`.
template <char... Bytes>
std::size_t find_any_byte(std::string_view text, std::size_t offset) {
  for (; offset < text.size(); offset += lane_count) {
    const ByteVector bytes = load_bytes(text.data() + offset);
    const ByteVector found = (compare_lanes(bytes, Bytes) | ...);
    if (has_nonzero_lane(found)) return std::min(offset + find_first_lane(found), text.size());
  }
  return text.size();
}

/// Returns the first offset at or after `offset` whose byte fails `predicate`, or `text.size()`.
template <class Predicate>
std::size_t skip_forward(std::string_view text, std::size_t offset, Predicate predicate) {
  while (offset < text.size() && predicate(text[offset])) ++offset;
  return offset;
}

/// Returns the start of the run of bytes before `offset` that satisfy `predicate`.
template <class Predicate>
std::size_t skip_backward(std::string_view text, std::size_t offset, Predicate predicate) {
  while (offset > 0 && predicate(text[offset - 1])) --offset;
  return offset;
}

/// Whether an odd number of backslashes precedes `offset`.
inline bool is_escaped(std::string_view text, std::size_t offset) {
  return (offset - skip_backward(text, offset, [](char byte) { return byte == '\\'; })) % 2 == 1;
}

constexpr bool is_ascii_punctuation(char byte) { return byte > ' ' && byte <= '~' && !ascii::is_alphanumeric(byte); }
constexpr bool is_line_break(char byte) { return byte == '\n' || byte == '\r'; }
constexpr bool is_space_or_tab(char byte) { return byte == ' ' || byte == '\t'; }

}  // namespace gatelang::runtime
