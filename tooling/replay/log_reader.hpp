#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "gatelang/limits.hpp"
#include "io/files.hpp"
#include "replay/splitter.hpp"

namespace gatelang::tooling {

/// The location of a record in the logs.
struct LogLocation {
  /// The record's index over all files, from 0. It defines the order of locations.
  std::uint64_t ordinal = 0;
  std::string_view file;
  std::uint64_t line = 0;
  /// From 1 in a log that is a JSON array, otherwise 0.
  std::uint64_t item = 0;

  /// Returns `file:line`, followed by the item number if there is one.
  std::string to_string() const;
};

/// A byte buffer followed by `Arena::padding` bytes, so that it can be parsed without a copy.
class PaddedBuffer {
 public:
  std::string_view text() const { return {bytes_.get(), size_}; }
  void assign(std::string_view text);
  /// Appends up to `max_bytes` from `input`, and returns the number appended.
  std::size_t append_from(InputFile& input, std::size_t max_bytes);

 private:
  struct Free {
    void operator()(char* bytes) const { std::free(bytes); }
  };
  void reserve(std::size_t capacity);

  std::unique_ptr<char, Free> bytes_;
  std::size_t size_ = 0;
  std::size_t capacity_ = 0;
};

/// Consecutive records of one file.
struct Batch {
  PaddedBuffer bytes;
  std::vector<RecordSpan> records;
  std::string_view file;
  std::uint64_t first_ordinal = 0;
  /// The total over all files, including this batch.
  std::uint64_t bytes_read = 0;

  std::string_view get_text(const RecordSpan& record) const {
    return bytes.text().substr(record.begin, record.end - record.begin);
  }
  LogLocation get_location(const RecordSpan& record) const {
    return {first_ordinal + static_cast<std::uint64_t>(&record - records.data()), file, record.line, record.item};
  }
};

/// Returns twice the answer size limit, which allows for escapes and for given data.
std::size_t get_max_line_bytes(const Limits& limits);

/// Reads log files in order. Memory use depends only on the longest line within the size limit.
class LogReader {
 public:
  static constexpr std::size_t batch_bytes = 64 << 10;

  /// Throws Error if any file is unreadable, so that the error precedes all output.
  LogReader(std::vector<std::string> paths, const Limits& limits);

  /// Returns false at the end of the last file. Blocks only until one record is available.
  bool read_batch(Batch& batch);
  /// Returns the total size of the regular files; pipes count as 0.
  std::uint64_t total_bytes() const { return total_bytes_; }

 private:
  void read_from_file(Batch& batch);
  void read_more(PaddedBuffer& bytes);

  std::vector<std::string> paths_;
  std::vector<std::string> names_;
  std::size_t max_line_bytes_;
  std::uint64_t total_bytes_ = 0;

  std::size_t file_index_ = 0;
  std::optional<InputFile> input_;
  RecordSplitter splitter_;
  /// The bytes that were read after the last record of the previous batch.
  std::string pending_bytes_;
  bool is_at_start_ = true;
  bool is_at_end_ = false;
  std::uint64_t next_ordinal_ = 0;
  std::uint64_t bytes_read_ = 0;
};

}  // namespace gatelang::tooling
