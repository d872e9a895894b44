#pragma once

// Creates Python strings from arena text, whose padding allows word-sized reads with no branch on the length.

#include <algorithm>
#include <array>
#include <cstdint>

#include "text/padded_string.hpp"
#include "values.hpp"

namespace gatelang::python {

/// The first `max_size` bytes of a string, padded with zeros.
class StringPrefix {
 public:
  static constexpr std::size_t max_size = 24;

  constexpr StringPrefix() = default;
  StringPrefix(const char* text, std::size_t size) {
    const char* mask = mask_table.data() + max_size - size;
    words_ = {load_word(text, 0) & load_word(mask, 0), load_word(text, 1) & load_word(mask, 1),
              load_word(text, 2) & load_word(mask, 2)};
  }

  bool operator==(const StringPrefix& other) const {
    return ((words_[0] ^ other.words_[0]) | (words_[1] ^ other.words_[1]) | (words_[2] ^ other.words_[2])) == 0;
  }
  std::uint64_t hash() const { return (words_[0] + 31 * words_[1] + words_[2]) * 0x9E3779B97F4A7C15; }
  std::uint64_t combine_words() const { return words_[0] | words_[1] | words_[2]; }

 private:
  static constexpr auto mask_table = [] {
    std::array<char, 2 * max_size> mask = {};
    std::fill_n(mask.begin(), max_size, '\xFF');
    return mask;
  }();

  static std::uint64_t load_word(const char* text, std::size_t index) {
    return runtime::load_word(text + index * sizeof(std::uint64_t));
  }

  std::array<std::uint64_t, 3> words_ = {};
};

inline constexpr std::uint64_t non_ascii_bits = 0x8080808080808080;

inline bool is_ascii(std::string_view text) {
  std::uint64_t bits = 0;
  for (; text.size() > StringPrefix::max_size; text.remove_prefix(StringPrefix::max_size))
    bits |= StringPrefix(text.data(), StringPrefix::max_size).combine_words();
  return ((bits | StringPrefix(text.data(), text.size()).combine_words()) & non_ascii_bits) == 0;
}

/// A faster `text_to_python` for the text of a `runtime::Value`.
nb::object make_string(std::string_view text);

/// A short `str` with its bytes. A reused `str` needs no allocation, and keeps its computed hash.
class CachedString {
 public:
  static constexpr std::size_t max_size = StringPrefix::max_size;

  /// Both need a `text` of at most `max_size` bytes.
  [[gnu::always_inline]] bool has_text(std::string_view text) const {
    return size_plus_one_ == text.size() + 1 && prefix_ == StringPrefix(text.data(), text.size());
  }
  void set_text(std::string_view text);

  [[gnu::always_inline]] nb::object get_string() const { return nb::steal(Py_NewRef(string_)); }

 private:
  StringPrefix prefix_;
  /// 0 before the first `set_text`.
  std::size_t size_plus_one_ = 0;
  PyObject* string_ = nullptr;
};

}  // namespace gatelang::python
