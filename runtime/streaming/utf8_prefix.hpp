#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <string_view>

#include "text/utf8.hpp"

namespace gatelang::runtime {

/// Returns the greatest offset, up to `offset`, that is not inside a code point of `text`.
inline std::size_t find_code_point_start(std::string_view text, std::size_t offset) {
  while (offset > 0 && offset < text.size() && is_continuation_byte(text[offset])) --offset;
  return offset;
}

struct Utf8Prefix {
  std::size_t size;
  /// What follows the prefix cannot become a code point.
  bool is_followed_by_error;
};

/// Returns the longest valid prefix of `text`, which may end inside a code point.
inline Utf8Prefix find_utf8_prefix(std::string_view text) {
  const std::size_t size = find_invalid_utf8(text);
  if (size == text.npos) return {text.size(), false};
  const std::string_view rest = text.substr(size);
  const int length = std::countl_one(static_cast<unsigned char>(rest.front()));
  return {size, length > 4 || std::ssize(rest) >= length || !std::ranges::all_of(rest.substr(1), is_continuation_byte)};
}

}  // namespace gatelang::runtime
