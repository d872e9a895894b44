#include <algorithm>
#include <cstdint>

#include "json/value_serializer.hpp"
#include "json/writer.hpp"
#include "text/utf8.hpp"

namespace gatelang::runtime {
namespace {

using serialization::ValueSerializer;

void write_string_preview(ValueSerializer& out, std::string_view text, std::size_t max_size) {
  if (text.size() <= max_size) return out.write_string(text);
  while (max_size > 0 && is_continuation_byte(text[max_size])) --max_size;
  out.write_string(text.substr(0, max_size));
  out.insert_before_last("…");
}

/// Stops when `out` has about `end_offset` bytes, and closes any open brackets.
void write_preview_until(ValueSerializer& out, Value value, std::size_t end_offset) {
  const std::size_t max_size = end_offset - std::min(end_offset, out.get_size());
  if (value.is(Kind::string)) return write_string_preview(out, value.text(), max_size);
  if (value.is(Kind::big) && value.size() > max_size) {
    out.put(value.text().substr(0, max_size));
    return out.put("…");
  }
  if (!value.is_any(make_kind_mask(Kind::list, Kind::object))) return out.write_value(value);

  const bool is_list = value.is(Kind::list);
  out.put(is_list ? '[' : '{');
  const std::size_t start = out.get_size();
  for (std::size_t index = 0; index < value.size(); ++index) {
    const Value child = is_list ? value.items()[index] : value.members()[index].value;
    if (!is_list && child.is(Kind::absent)) continue;
    if (out.get_size() > start) out.put(',');
    if (out.get_size() >= end_offset) {
      out.put("…");
      break;
    }
    if (!is_list) {
      write_preview_until(out, value.members()[index].key, end_offset);
      out.put(':');
    }
    write_preview_until(out, child, end_offset);
  }
  out.put(is_list ? ']' : '}');
}

}  // namespace

void serialization::write_preview(ValueSerializer& writer, Value value, std::size_t max_size) {
  write_preview_until(writer, value, writer.get_size() + std::min(max_size, SIZE_MAX - writer.get_size()));
}

void write_preview(std::string& out, Value value, std::size_t max_size) {
  ValueSerializer writer(out, 0);
  serialization::write_preview(writer, value, max_size);
  writer.flush();
}

}  // namespace gatelang::runtime
