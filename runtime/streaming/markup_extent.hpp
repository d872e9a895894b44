#pragma once

// How much text the functions of salvage/markup.hpp need in order to classify markup that is still arriving.

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string_view>

#include "salvage/markup.hpp"
#include "streaming/utf8_prefix.hpp"
#include "text/ascii.hpp"

namespace gatelang::runtime {

/// Returns true if a tag, a special token or a fence may start at `offset`, given that `text` may end inside it.
inline bool is_markup_start(std::string_view text, std::size_t offset) {
  constexpr std::string_view triangle = "◁";
  const char byte = ascii::get_byte(text, offset);
  return byte == '<' || byte == '[' || byte == '`' || byte == '~' ||
         (byte == triangle[0] && triangle.starts_with(text.substr(offset, triangle.size())));
}

/// Returns the end of a span that has all of the opening markup at `offset`, if there is any. Returns `std::nullopt` if
/// that needs more text.
inline std::optional<std::size_t> find_markup_extent(std::string_view text, std::size_t offset) {
  constexpr std::size_t max_tag_size = 200;
  constexpr std::size_t max_word_size = 32;
  std::size_t word_start = offset;
  if (text[offset] == '<' && !ascii::is_space(ascii::get_byte(text, offset + 1))) {
    const std::size_t last = text.substr(offset, max_tag_size).find_first_of("<>{[\n", 1);
    if (last == text.npos && text.size() - offset < max_tag_size) return std::nullopt;
    word_start += std::min(last, max_tag_size);
  }
  // A token may end in a word, such as a role or a fence's language.
  const std::size_t word_size = std::min(text.substr(word_start, max_word_size).find_first_of(" \n"), max_word_size);
  if (word_start + word_size >= text.size()) return std::nullopt;
  return find_code_point_start(text, word_start + word_size);
}

}  // namespace gatelang::runtime
