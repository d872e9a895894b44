#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "json/stream_writer.hpp"
#include "values/value.hpp"

namespace gatelang::tooling::lsp {

/// Converts between protocol positions and byte offsets. `text` must outlive the index. The protocol counts UTF-16 code
/// units, and also ends a line at a lone carriage return.
class LineIndex {
 public:
  explicit LineIndex(std::string_view text);

  /// Clamps a `position` that is past the end of its line or of the text.
  std::size_t get_offset(runtime::Value position) const;
  void write_range(runtime::JsonWriter& writer, std::size_t begin, std::size_t end) const;

 private:
  static constexpr std::size_t checkpoint_interval = 128;

  void write_position(runtime::JsonWriter& writer, std::size_t offset) const;
  std::size_t count_units_before(std::size_t offset) const;

  std::string_view text_;
  std::vector<std::size_t> line_starts_;
  /// The UTF-16 length of the text before each multiple of `checkpoint_interval`, so that a lookup in a long line takes
  /// constant time.
  std::vector<std::size_t> unit_checkpoints_;
};

}  // namespace gatelang::tooling::lsp
