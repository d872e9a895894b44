#pragma once

#include <cstddef>
#include <cstring>
#include <string_view>

#include "junk/scanner.hpp"
#include "text/simd.hpp"
#include "text/utf8.hpp"
#include "vm/machine.hpp"

namespace gatelang::runtime {

/// Copies the JSON text of an answer into the machine's arena, and in the same pass validates its UTF-8 and scans it
/// for junk. While this object exists, the machine's reader and junk instructions use the results.
class IndexedAnswer {
 public:
  /// `scanner` may be null.
  IndexedAnswer(std::string_view json, const JunkScanner* scanner, Machine& machine) : machine_(machine) {
    constexpr std::size_t margin = JunkScanner::copy_margin;
    constexpr std::size_t padding = JunkScanner::copy_padding;
    static_assert(padding >= JsonReader::verified_padding);
    char* copy = machine.environment.arena->allocate_array<char>(margin + json.size() + padding) + margin;
    text_ = {copy, json.size()};
    if (scanner == nullptr || json.size() < min_indexed_size) {
      std::memset(copy + json.size(), 0, JsonReader::verified_padding);
      if (!copy_and_test_ascii(json, copy) && find_invalid_utf8(text_) != text_.npos) return;
    } else if (!scanner->copy_and_index(json, copy, machine.environment.answer_index)) {
      return;
    }
    machine.reader().set_verified_text(text_);
  }
  IndexedAnswer(const IndexedAnswer&) = delete;
  IndexedAnswer& operator=(const IndexedAnswer&) = delete;

  ~IndexedAnswer() {
    machine_.environment.answer_index.clear();
    machine_.reader().set_verified_text({});
  }

  std::string_view get_text() const { return text_; }

 private:
  /// A shorter answer usually has so few strings with a junk check that it is faster to scan each.
  static constexpr std::size_t min_indexed_size = 512;

  /// Returns true only if `text` is ASCII.
  static bool copy_and_test_ascii(std::string_view text, char* destination) {
    constexpr std::size_t block_size = 2 * lane_count;
    if (text.size() < block_size) {
      text.copy(destination, text.size());
      return false;
    }
    ByteVector high_bits = {};
    const auto copy_block = [&](std::size_t offset) {
      const ByteVector lanes[] = {load_bytes(&text[offset]), load_bytes(&text[offset + lane_count])};
      std::memcpy(destination + offset, &lanes[0], lane_count);
      std::memcpy(destination + offset + lane_count, &lanes[1], lane_count);
      high_bits |= lanes[0] | lanes[1];
    };
    for (std::size_t offset = 0; offset + block_size < text.size(); offset += block_size) copy_block(offset);
    copy_block(text.size() - block_size);
    return get_lane_mask(high_bits) == 0;
  }

  Machine& machine_;
  std::string_view text_;
};

}  // namespace gatelang::runtime
