#pragma once

// Include this in place of <boost/json/basic_parser_impl.hpp>. It substitutes four of the parser's scanning loops,
// which Boost.JSON has no option for. The grammar is untouched, and a release that renames a loop keeps its own.

#include <bit>
#include <boost/json/basic_parser.hpp>
#include <boost/json/detail/buffer.hpp>
#include <boost/json/detail/sse2.hpp>
#include <boost/version.hpp>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <limits>

#include "text/simd.hpp"

namespace boost::json::detail {

/// Most runs are one space. A branch for that case is predicted, whereas the next token must wait for a vector scan.
[[gnu::always_inline]] inline const char* gatelang_count_whitespace(const char* cursor, const char* end) noexcept {
  if (end - cursor >= 2) [[likely]] {
    if (static_cast<unsigned char>(cursor[0]) > ' ') return cursor;
    if (cursor[0] == ' ' && static_cast<unsigned char>(cursor[1]) > ' ') return cursor + 1;
  }
  return count_whitespace(cursor, end);
}

/// Finds the next quote, backslash or control character. Boost.JSON has a vector loop only for x86.
template <bool allows_invalid_utf8>
[[gnu::always_inline]] inline const char* gatelang_count_valid(const char* cursor, const char* end) noexcept {
  using namespace gatelang::runtime;
  const auto find_special_lanes = [](const char* start) {
    const ByteVector bytes = load_bytes(start);
    // Flipping bit 1 maps the quote to 0x20 and keeps the control characters below it; adding 0x80 makes that unsigned.
    return get_lane_mask(((bytes ^ static_cast<signed char>(0x82)) < static_cast<signed char>(0xA1)) |
                         compare_lanes(bytes, '\\'));
  };
  if (allows_invalid_utf8 && end - cursor >= 16) [[likely]] {
    if (const std::uint32_t lanes = find_special_lanes(cursor)) return cursor + std::countr_zero(lanes);
    for (cursor += lane_count; end - cursor >= 32; cursor += 32) {
      if (const std::uint32_t lanes = find_special_lanes(cursor) | find_special_lanes(cursor + 16) << 16)
        return cursor + std::countr_zero(lanes);
    }
  }
  return count_valid<allows_invalid_utf8>(cursor, end);
}

/// Converts up to 8 digits with no branch on their count. The parser has just counted them in 16 readable bytes.
[[gnu::always_inline]] inline std::uint64_t gatelang_parse_unsigned(std::uint64_t value, const char* digits,
                                                                    std::size_t count) noexcept {
  if (value != 0 || count - 1 >= 8) return parse_unsigned(value, digits, count);
  std::uint64_t word = gatelang::runtime::load_word(digits) << (64 - 8 * count);
  word = (word & 0x0F0F0F0F0F0F0F0FU) * (10 * 0x100 + 1) >> 8;
  word = (word & 0x00FF00FF00FF00FFU) * (100 * 0x10000 + 1) >> 16;
  return (word & 0x0000FFFF0000FFFFU) * (10000 * 0x100000000U + 1) >> 32;
}

/// After an escape, the parser copies a string one byte at a time. This is called with each `byte` that it is about to
/// copy from `stream`. It copies the run of unescaped bytes from there, except the last, which it returns.
template <class Stream, class Buffer>
[[gnu::always_inline]] inline char gatelang_copy_run(char& byte, Stream& stream, Buffer& buffer,
                                                     bool allows_invalid_utf8) {
  if (!allows_invalid_utf8) return byte;
  const char* last = gatelang_count_valid<true>(stream.begin() + 1, stream.end()) - 1;
  buffer.append(stream.begin(), static_cast<std::size_t>(last - stream.begin()));
  stream = last;
  return *last;
}

/// The value of an escape is a temporary, and starts no run.
constexpr char gatelang_copy_run(char&& byte, auto&&...) { return byte; }

}  // namespace boost::json::detail

#define count_whitespace gatelang_count_whitespace
#define count_valid gatelang_count_valid
#define parse_unsigned gatelang_parse_unsigned
#if BOOST_VERSION / 100 == 1081
// This one names local variables of `parse_escaped`, so it is limited to the release that it is tested with.
#define push_back(byte) push_back(detail::gatelang_copy_run(byte, cs, temp, allow_bad_utf8))
#endif
#include <boost/json/basic_parser_impl.hpp>
#undef push_back
#undef parse_unsigned
#undef count_valid
#undef count_whitespace
