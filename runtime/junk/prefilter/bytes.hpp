#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "regex/char_set.hpp"
#include "text/utf8.hpp"

namespace gatelang::runtime::patterns {

/// A bit for each pattern that may match. Patterns can share a bit.
using TagMask = std::uint64_t;

/// The approximate frequency of each byte in English prose. It affects speed, but never a result.
inline constexpr std::array<float, 256> byte_frequency = [] {
  std::array<float, 256> frequency{};
  for (std::size_t byte = 0; byte < frequency.size(); ++byte) frequency[byte] = byte < ' ' ? 0.00001F : 0.0001F;
  const auto set = [&](std::string_view bytes, float value) {
    for (const char byte : bytes) {
      frequency[byte] = value;
      if (byte >= 'a' && byte <= 'z') frequency[byte - 32] = 0.0003F + value / 40;
    }
  };
  set(" ", 0.16F);
  set("e", 0.095F);
  set("taoin", 0.06F);
  set("srh", 0.046F);
  set("ldcu", 0.027F);
  set("mfpgwyb", 0.016F);
  set("vk,.", 0.008F);
  set("0123456789-'\n", 0.002F);
  set("xjqz\":()_`/", 0.001F);
  set("!?;=@#$%&+", 0.0003F);
  return frequency;
}();

inline std::string encode_utf8(char32_t code_point) {
  if (code_point < 128) return std::string(1, static_cast<char>(code_point));
  std::string bytes;
  append_utf8(bytes, code_point);
  return bytes;
}

class ByteSet {
 public:
  /// Returns the UTF-8 lead bytes of the members of `set`.
  static ByteSet from_lead_bytes(const CharSet& set) {
    const auto first_byte = [](char32_t c) {
      return c < 0x80 ? c : c < 0x800 ? 0xC0 | c >> 6 : c < 0x10000 ? 0xE0 | c >> 12 : 0xF0 | c >> 18;
    };
    ByteSet bytes;
    for (const CharRange range : set.ranges()) bytes.add(first_byte(range.first), first_byte(range.last));
    bytes.words_[2] = 0;
    return bytes;
  }

  void add(unsigned byte) { words_[byte / 64] |= std::uint64_t{1} << (byte % 64); }
  void add(unsigned first, unsigned last) {
    for (unsigned word = first / 64; word <= last / 64; ++word) {
      words_[word] |= (~std::uint64_t{0} << (word == first / 64 ? first % 64 : 0)) &
                      (~std::uint64_t{0} >> (word == last / 64 ? 63 - last % 64 : 0));
    }
  }
  void add(const ByteSet& other_case) {
    for (std::size_t word = 0; word < words_.size(); ++word) words_[word] |= other_case.words_[word];
  }

  template <class Visit>
  void for_each(Visit visit) const {
    for (unsigned word = 0; word < words_.size(); ++word) {
      for (std::uint64_t bits = words_[word]; bits != 0; bits &= bits - 1) visit(word * 64 + std::countr_zero(bits));
    }
  }

  float get_frequency() const {
    float sum = 0;
    for_each([&](unsigned byte) { sum += byte_frequency[byte]; });
    return sum;
  }

 private:
  std::array<std::uint64_t, 4> words_{};
};

}  // namespace gatelang::runtime::patterns
