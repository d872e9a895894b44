#include "replay/log_reader.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <new>
#include <utility>

#include "gatelang/errors.hpp"
#include "json/syntax_errors.hpp"
#include "memory/arena.hpp"

namespace gatelang::tooling {
namespace {

/// Bounds the output of a batch, which for short lines is much larger than its input.
constexpr std::size_t max_batch_records = 512;

/// A UTF-16 or gzip file would otherwise be reported as thousands of broken lines.
void reject_non_utf8_file(std::string_view start, const std::string& name) {
  if (runtime::is_utf16(start)) throw Error(fmt::format("{}: {}", name, runtime::utf16_message));
  if (start.starts_with("\x1F\x8B")) throw Error(fmt::format("{} is compressed; pipe it through `gunzip -c`", name));
}

}  // namespace

std::string LogLocation::to_string() const {
  return item == 0 ? fmt::format("{}:{}", file, line) : fmt::format("{}:{} (item {})", file, line, item);
}

void PaddedBuffer::reserve(std::size_t capacity) {
  // realloc remaps the pages of a large block, whereas a container would briefly hold two copies.
  void* moved = std::realloc(bytes_.get(), capacity + runtime::Arena::padding);
  if (moved == nullptr) throw std::bad_alloc();
  std::ignore = bytes_.release();
  bytes_.reset(static_cast<char*>(moved));
  capacity_ = capacity;
}

void PaddedBuffer::assign(std::string_view text) {
  // `text` may point into this buffer. It then fits the capacity, so it is not reallocated.
  if (!bytes_ || text.size() > capacity_) reserve(text.size() + LogReader::batch_bytes);
  std::memmove(bytes_.get(), text.data(), text.size());
  size_ = text.size();
}

std::size_t PaddedBuffer::append_from(InputFile& input, std::size_t max_bytes) {
  if (size_ + max_bytes > capacity_) reserve(2 * size_ + max_bytes);
  const std::size_t count = input.read(bytes_.get() + size_, max_bytes);
  size_ += count;
  return count;
}

std::size_t get_max_line_bytes(const Limits& limits) {
  const std::size_t answer_bytes = std::max(limits.answer_bytes, Limits().answer_bytes);
  return 2 * std::min<std::size_t>(answer_bytes, UINT32_MAX / 2);
}

LogReader::LogReader(std::vector<std::string> paths, const Limits& limits)
    : paths_(std::move(paths)), max_line_bytes_(get_max_line_bytes(limits)) {
  for (const std::string& path : paths_) {
    require_readable(path);
    names_.push_back(get_display_name(path));
    total_bytes_ += get_file_size(path);
  }
}

bool LogReader::read_batch(Batch& batch) {
  batch.records.clear();
  for (; file_index_ < paths_.size(); ++file_index_) {
    if (!input_) {
      input_.emplace(paths_[file_index_]);
      splitter_ = RecordSplitter();
      is_at_start_ = true;
      is_at_end_ = false;
    }
    read_from_file(batch);
    if (!batch.records.empty()) {
      batch.file = names_[file_index_];
      batch.first_ordinal = std::exchange(next_ordinal_, next_ordinal_ + batch.records.size());
      batch.bytes_read = bytes_read_;
      return true;
    }
    input_.reset();
  }
  return false;
}

void LogReader::read_from_file(Batch& batch) {
  PaddedBuffer& bytes = batch.bytes;
  bytes.assign(pending_bytes_);
  for (;;) {
    while (batch.records.size() < max_batch_records) {
      const std::optional<RecordSpan> record = splitter_.next_record(bytes.text(), is_at_end_);
      if (!record) break;
      batch.records.push_back(*record);
    }
    if (!batch.records.empty() || is_at_end_) break;
    if (bytes.text().size() - splitter_.get_retained_offset() > max_line_bytes_) splitter_.discard_partial_record();
    if (splitter_.get_retained_offset() > 0) bytes.assign(bytes.text().substr(splitter_.get_retained_offset()));
    splitter_.drop_consumed_bytes();
    read_more(bytes);
  }
  pending_bytes_ = bytes.text().substr(splitter_.get_retained_offset());
  splitter_.drop_consumed_bytes();
}

void LogReader::read_more(PaddedBuffer& bytes) {
  const std::size_t count = bytes.append_from(*input_, batch_bytes);
  if (std::exchange(is_at_start_, false)) reject_non_utf8_file(bytes.text(), input_->name());
  bytes_read_ += count;
  is_at_end_ = count == 0;
}

}  // namespace gatelang::tooling
