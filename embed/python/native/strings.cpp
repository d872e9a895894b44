#include "strings.hpp"

#include <bit>
#include <cstring>
#include <utility>

#include "text/utf8.hpp"

namespace gatelang::python {
namespace {

constexpr std::size_t block_size = 16;

nb::object allocate_string(std::size_t length, Py_UCS4 max_character) {
  return steal_or_throw(PyUnicode_New(static_cast<Py_ssize_t>(length), max_character));
}

/// Prose is mostly runs of ASCII, which this copies in blocks into a buffer of each width. Python's decoder reallocates
/// the string at each wider character, and once more at the end.
[[gnu::noinline]] nb::object make_non_ascii_string(std::string_view text) {
  constexpr std::size_t max_size = 2048;
  if (text.size() > max_size) return text_to_python(text);
  Py_UCS1 narrow[max_size + block_size];
  Py_UCS2 wide[max_size + block_size];
  std::size_t length = 0;
  char32_t max_character = 0;
  for (std::string_view rest = text; !rest.empty();) {
    Py_UCS1 block[block_size];
    std::memcpy(block, rest.data(), block_size);
    std::memcpy(narrow + length, block, block_size);
    for (std::size_t index = 0; index < block_size; ++index) wide[length + index] = block[index];
    const std::uint64_t low = runtime::load_word(rest.data()) & non_ascii_bits;
    const std::uint64_t high = runtime::load_word(rest.data() + 8) & non_ascii_bits;
    if ((low | high) == 0 && rest.size() > block_size) {
      length += block_size;
      rest.remove_prefix(block_size);
      continue;
    }
    const auto ascii_bits = static_cast<std::size_t>(low != 0 ? std::countr_zero(low) : 64 + std::countr_zero(high));
    const std::size_t ascii_size = std::min(ascii_bits / 8, rest.size());
    length += ascii_size;
    rest.remove_prefix(ascii_size);
    if (rest.empty()) break;
    const char32_t character = runtime::take_code_point(rest);
    // Python's decoder is faster for a script that is not Latin.
    if (character > 0xFFFF || (!rest.empty() && (rest.front() & 0x80) != 0)) return text_to_python(text);
    max_character = std::max(max_character, character);
    narrow[length] = static_cast<Py_UCS1>(character);
    wide[length++] = static_cast<Py_UCS2>(character);
  }
  nb::object string = allocate_string(length, max_character);
  const bool is_narrow = max_character <= 0xFF;
  std::memcpy(PyUnicode_DATA(string.ptr()), is_narrow ? static_cast<void*>(narrow) : wide,
              is_narrow ? length : 2 * length);
  return string;
}

/// Copies `Words` words, and returns their bitwise OR.
template <std::size_t Words>
std::uint64_t copy_words(const char* source, char* destination) {
  std::uint64_t bits = 0;
  for (std::size_t index = 0; index < Words; ++index) bits |= runtime::load_word(source + 8 * index);
  std::memcpy(destination, source, 8 * Words);
  return bits;
}

}  // namespace

nb::object make_string(std::string_view text) {
  const std::size_t size = text.size();
  const char* source = text.data();
  if (!is_ascii({source, std::min(size, StringPrefix::max_size)})) return make_non_ascii_string(text);
  // The rest is assumed to be ASCII, so that one loop both copies and tests it.
  nb::object string = allocate_string(size, 127);
  char* destination = static_cast<char*>(PyUnicode_DATA(string.ptr()));
  if (size <= StringPrefix::max_size) {
    std::memcpy(destination, source, size);
    return string;
  }
  constexpr std::size_t step = 2 * block_size;
  std::uint64_t bits = copy_words<2>(source, destination);
  std::size_t offset = 0;
  for (; offset + step < size && (bits & non_ascii_bits) == 0; offset += step)
    bits |= copy_words<4>(source + offset, destination + offset);
  // At most `step` bytes remain. Two blocks, which may overlap, end at the last one.
  offset = std::min(offset, size - block_size);
  bits |= copy_words<2>(source + offset, destination + offset);
  bits |= copy_words<2>(source + size - block_size, destination + size - block_size);
  if ((bits & non_ascii_bits) == 0) return string;
  string.reset();
  return make_non_ascii_string(text);
}

void CachedString::set_text(std::string_view text) {
  PyObject* previous = std::exchange(string_, make_string(text).release().ptr());
  if (previous != nullptr) Py_DECREF(previous);
  prefix_ = StringPrefix(text.data(), text.size());
  size_plus_one_ = text.size() + 1;
}

}  // namespace gatelang::python
