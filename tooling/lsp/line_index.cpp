#include "lsp/line_index.hpp"

#include <algorithm>

#include "lsp/protocol.hpp"
#include "text/utf8.hpp"

namespace gatelang::tooling::lsp {
namespace {

/// Counts all UTF-16 code units of a code point at its first byte.
std::size_t count_utf16_units(char byte) {
  if (runtime::is_continuation_byte(byte)) return 0;
  return static_cast<unsigned char>(byte) >= 0xF0 ? 2 : 1;
}

}  // namespace

LineIndex::LineIndex(std::string_view text) : text_(text), line_starts_{0}, unit_checkpoints_{0} {
  std::size_t units = 0;
  for (std::size_t next = 1; next <= text.size(); ++next) {
    const char byte = text[next - 1];
    units += count_utf16_units(byte);
    if (next % checkpoint_interval == 0) unit_checkpoints_.push_back(units);
    if (byte == '\n' || (byte == '\r' && !text.substr(next).starts_with('\n'))) line_starts_.push_back(next);
  }
}

std::size_t LineIndex::get_offset(runtime::Value position) const {
  const std::size_t line = require_unsigned(position, "line");
  const std::size_t character = require_unsigned(position, "character");
  if (line >= line_starts_.size()) return text_.size();
  std::size_t offset = line_starts_[line];
  for (std::size_t units = 0; offset < text_.size() && text_[offset] != '\n' && text_[offset] != '\r'; ++offset) {
    units += count_utf16_units(text_[offset]);
    if (units > character) break;
  }
  return offset;
}

void LineIndex::write_range(runtime::JsonWriter& writer, std::size_t begin, std::size_t end) const {
  write_position(writer.begin_object().write_key("start"), begin);
  write_position(writer.write_key("end"), end);
  writer.end_object();
}

void LineIndex::write_position(runtime::JsonWriter& writer, std::size_t offset) const {
  offset = std::min(offset, text_.size());
  const auto line = std::ranges::upper_bound(line_starts_, offset) - 1;
  writer.begin_object().write_member("line", line - line_starts_.begin());
  writer.write_member("character", count_units_before(offset) - count_units_before(*line)).end_object();
}

std::size_t LineIndex::count_units_before(std::size_t offset) const {
  std::size_t units = unit_checkpoints_[offset / checkpoint_interval];
  for (const char byte : text_.substr(offset - offset % checkpoint_interval, offset % checkpoint_interval))
    units += count_utf16_units(byte);
  return units;
}

}  // namespace gatelang::tooling::lsp
