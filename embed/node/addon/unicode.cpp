#include "unicode.hpp"

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <type_traits>

#include "text/utf8.hpp"

namespace gatelang::node {
namespace {

template <class Element, std::size_t count>
struct SimdVector {
  typedef Element Vector __attribute__((vector_size(count * sizeof(Element))));
};

/// Copies `count` characters to another width. Returns true if all of them are ASCII.
template <std::size_t count, class From, class To>
[[gnu::always_inline]] inline bool copy_block(const From* input, To* output) {
  constexpr std::uint64_t high_bits = sizeof(From) == 1 ? 0x8080808080808080 : 0xFF80FF80FF80FF80;
  typename SimdVector<std::make_unsigned_t<From>, count>::Vector block;
  std::memcpy(&block, input, sizeof block);
  const auto copied = __builtin_convertvector(block, typename SimdVector<std::make_unsigned_t<To>, count>::Vector);
  std::memcpy(output, &copied, sizeof copied);
  std::uint64_t combined_bits = 0;
#pragma GCC unroll 4
  for (std::size_t offset = 0; offset < sizeof block; offset += 8) {
    std::uint64_t word = 0;
    std::memcpy(&word, reinterpret_cast<const char*>(input) + offset, std::min(sizeof word, sizeof block));
    combined_bits |= word;
  }
  return (combined_bits & high_bits) == 0;
}

/// Like `copy_block`, for `count` to `2 * count` characters, as a first and a last block that may overlap.
template <std::size_t count, class From, class To>
[[gnu::always_inline]] inline bool copy_overlapping_blocks(std::basic_string_view<From> text, To* output) {
  const std::size_t last = text.size() - count;
  return copy_block<count>(text.data(), output) && copy_block<count>(text.data() + last, output + last);
}

/// Copies the ASCII prefix of `text`, and advances `text` and `output` past it. It may write `text.size()` characters.
template <class From, class To>
[[gnu::always_inline]] inline void copy_ascii(std::basic_string_view<From>& text, To*& output) {
  for (; text.size() > 16 && copy_block<16>(text.data(), output); output += 16) text.remove_prefix(16);
  const std::size_t remaining = text.size();
  if (remaining <= 16 && (remaining >= 8 ? copy_overlapping_blocks<8>(text, output)
                                         : remaining >= 4 && copy_overlapping_blocks<4>(text, output))) {
    output += remaining;
    text = {};
  }
  for (; !text.empty() && (text.front() & ~0x7F) == 0; text.remove_prefix(1)) *output++ = static_cast<To>(text.front());
}

char32_t consume_code_point(std::u16string_view& text) {
  const bool is_pair = text.size() > 1 && (text[0] & 0xFC00) == 0xD800 && (text[1] & 0xFC00) == 0xDC00;
  const char32_t code_point = is_pair ? 0x10000U + ((text[0] & 0x3FFU) << 10 | (text[1] & 0x3FFU)) : text[0];
  text.remove_prefix(is_pair ? 2 : 1);
  return code_point;
}

}  // namespace

char* to_utf8(std::u16string_view text, char* output, ScratchBuffer<OffsetMapping>* mappings) {
  const char* const start = output;
  const std::size_t units = text.size();
  for (copy_ascii(text, output); !text.empty(); copy_ascii(text, output)) {
    const char32_t code_point = consume_code_point(text);
    int continuation_bytes = code_point < 0x800 ? 1 : code_point < 0x10000 ? 2 : 3;
    *output++ = static_cast<char>(0xFF80U >> continuation_bytes | code_point >> 6 * continuation_bytes);
    while (continuation_bytes-- > 0)
      *output++ = static_cast<char>(0x80 | (code_point >> 6 * continuation_bytes & 0x3F));
    if (mappings)
      mappings->push({static_cast<std::uint32_t>(output - start), static_cast<std::uint32_t>(units - text.size())});
  }
  return output;
}

void OffsetConverter::find_run(std::size_t bytes) {
  const auto after = std::ranges::upper_bound(mappings_, bytes, {}, &OffsetMapping::bytes);
  const OffsetMapping before = after == mappings_.begin() ? OffsetMapping{0, 0} : after[-1];
  run_start_ = before.bytes;
  run_end_ = after == mappings_.end() ? SIZE_MAX : after->bytes;
  extra_bytes_ = before.bytes - before.units;
}

char16_t* to_utf16(std::string_view text, char16_t* output) {
  for (copy_ascii(text, output); !text.empty(); copy_ascii(text, output)) {
    const char32_t code_point = runtime::take_code_point(text);
    if (code_point >= 0x10000) *output++ = static_cast<char16_t>(0xD800 | (code_point - 0x10000) >> 10);
    *output++ = static_cast<char16_t>(code_point >= 0x10000 ? 0xDC00 | (code_point & 0x3FF) : code_point);
  }
  return output;
}

}  // namespace gatelang::node
