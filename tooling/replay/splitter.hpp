#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

namespace gatelang::tooling {

/// One line of a log, or one element of a log that is a JSON array.
struct RecordSpan {
  std::size_t begin = 0;
  std::size_t end = 0;
  /// Both count from 1. `item` is 0 outside an array.
  std::uint64_t line = 0;
  std::uint64_t item = 0;
  /// The number of leading bytes that were discarded because the record exceeds the size limit.
  std::uint64_t discarded_byte_count = 0;
};

/// Splits one file into records incrementally, in a single pass. It tracks only brackets and quotes, so that the worker
/// threads do the parsing.
class RecordSplitter {
 public:
  /// Returns the next complete non-blank record, or `std::nullopt` if more bytes are needed. `bytes` is all input that
  /// has not been dropped. An unclosed array ends with an empty record.
  std::optional<RecordSpan> next_record(std::string_view bytes, bool is_last);

  /// Returns the offset of the first byte that is still needed.
  std::size_t get_retained_offset() const { return begin_; }
  /// Declares that the caller has removed the bytes before `get_retained_offset()`.
  void drop_consumed_bytes();
  /// Releases the scanned part of an incomplete record, and counts it in `discarded_byte_count`.
  void discard_partial_record();

 private:
  enum class Mode : std::uint8_t { undecided, between_lines, line, between_items, item };

  bool find_start(std::string_view bytes, bool is_last);
  bool find_line_end(std::string_view bytes);
  bool find_item_end(std::string_view bytes);
  bool consume_item_byte(char byte);
  void skip_string_body(std::string_view bytes);

  Mode mode_ = Mode::undecided;
  std::size_t begin_ = 0;
  std::size_t offset_ = 0;
  std::uint64_t discarded_byte_count_ = 0;
  std::uint64_t line_ = 1;
  std::uint64_t first_line_ = 1;
  std::uint64_t item_ = 0;
  std::uint64_t depth_ = 0;
  bool in_string_ = false;
  bool escaped_ = false;
};

}  // namespace gatelang::tooling
