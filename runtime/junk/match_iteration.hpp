#pragma once

#include <cstddef>
#include <string_view>

#include "junk/checksums.hpp"
#include "regex/pattern.hpp"
#include "text/utf8.hpp"

namespace gatelang::runtime {

/// Calls `visit` with each non-empty match that starts at or after `offset` and passes `checksum`.
template <class Visit>
void for_each_match(const Pattern& pattern, Checksum checksum, std::string_view text, std::size_t offset,
                    Budget& budget, Visit visit) {
  while (offset < text.size()) {
    const auto match = pattern.find_from(text, offset, budget);
    if (!match) return;
    offset = static_cast<std::size_t>(match->data() - text.data());
    if (const auto valid = find_valid_prefix(*match, checksum); valid && !valid->empty()) {
      visit(*valid);
      offset += valid->size();
      continue;
    }
    ++offset;
    while (offset < text.size() && is_continuation_byte(text[offset])) ++offset;
  }
}

}  // namespace gatelang::runtime
