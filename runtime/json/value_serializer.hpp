#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>
#include <utility>

#include "text/simd.hpp"
#include "text/utf8.hpp"
#include "values/number.hpp"

namespace gatelang::runtime::serialization {

using Uint64Vector = std::uint64_t __attribute__((vector_size(16)));
using Uint32Vector = std::uint32_t __attribute__((vector_size(16)));

/// The bytes are signed, so one comparison finds both control characters and non-ASCII bytes.
template <class Bytes>
auto needs_escape(Bytes bytes) {
  return (bytes < 0x20) | (bytes == '"') | (bytes == '\\') | (bytes == 0x7F);
}

inline bool is_unescaped_ascii(ByteVector bytes) {
  const auto hits = std::bit_cast<Uint64Vector>(needs_escape(bytes));
  return (hits[0] | hits[1]) == 0;
}

template <class Block>
Block copy_block(const char* source, char* destination) {
  Block block;
  std::memcpy(&block, source, sizeof block);
  std::memcpy(destination, &block, sizeof block);
  return block;
}

/// Copies a short string as its first and last block, which may overlap. Returns both blocks in one vector.
template <class Block, class Vector>
ByteVector copy_head_and_tail(std::string_view text, char* destination) {
  const std::size_t last = text.size() - sizeof(Block);
  const Block head = copy_block<Block>(text.data(), destination);
  const Block tail = copy_block<Block>(text.data() + last, destination + last);
  if constexpr (sizeof(Block) == 8) {
    return std::bit_cast<ByteVector>(Vector{head, tail});
  } else {
    return std::bit_cast<ByteVector>(Vector{head, tail, head, tail});
  }
}

/// Copies the longest prefix of printable ASCII that needs no escape, and returns its size. Reads and writes at most
/// `text.size()` bytes.
[[gnu::always_inline]] inline std::size_t copy_unescaped_prefix(std::string_view text, char* destination) {
  const std::size_t size = text.size();
  std::size_t offset = 0;
  if (size >= 16) {
    const std::size_t last = size - 16;
    while (offset < last && is_unescaped_ascii(copy_block<ByteVector>(text.data() + offset, destination + offset)))
      offset += 16;
    if (offset >= last && is_unescaped_ascii(copy_block<ByteVector>(text.data() + last, destination + last)))
      return size;
  } else if (size >= 8) {
    if (is_unescaped_ascii(copy_head_and_tail<std::uint64_t, Uint64Vector>(text, destination))) return size;
  } else if (size >= 4) {
    if (is_unescaped_ascii(copy_head_and_tail<std::uint32_t, Uint32Vector>(text, destination))) return size;
  }
  for (; offset < size && !needs_escape(static_cast<signed char>(text[offset])); ++offset)
    destination[offset] = text[offset];
  return offset;
}

/// C1 controls, line and paragraph separators, and bidirectional controls.
inline bool is_terminal_control(char32_t code_point) {
  return code_point <= 0x9F || (code_point >= 0x2028 && code_point <= 0x202E) ||
         (code_point >= 0x2066 && code_point <= 0x2069);
}

/// Serializes a `Value` through a local buffer, which is faster than appending each token to a string.
class ValueSerializer {
 public:
  ValueSerializer(std::string& out, int indent) : out_(out), indent_(static_cast<std::size_t>(std::max(indent, 0))) {}

  void write_value(Value value) {
    switch (value.kind()) {
      case Kind::absent:
      case Kind::null: return put("null");
      case Kind::boolean: return value.as_bool() ? put("true") : put("false");
      case Kind::integer: return write_integer(value.as_integer());
      case Kind::string: return write_string(value.text());
      case Kind::list: return write_list(value);
      case Kind::object: return write_object(value);
      default: flush(); return write_number(out_, value);
    }
  }

  void write_string(std::string_view text) {
    if (text.size() + 2 > buffer_.size() - used_) [[unlikely]]
      return write_string_slow_path(text, 0);
    char* destination = buffer_.data() + used_;
    *destination++ = '"';
    const std::size_t copied_size = copy_unescaped_prefix(text, destination);
    if (copied_size < text.size()) [[unlikely]]
      return write_string_slow_path(text, copied_size);
    destination[copied_size] = '"';
    used_ += copied_size + 2;
  }

  void put(char byte) {
    if (used_ == buffer_.size()) [[unlikely]]
      flush();
    buffer_[used_++] = byte;
  }

  void put(std::string_view text) {
    if (text.size() > buffer_.size() - used_) [[unlikely]] {
      flush();
      out_ += text;
    } else {
      used_ += text.copy(buffer_.data() + used_, text.size());
    }
  }

  /// The size that the output will have after `flush`.
  std::size_t get_size() const { return out_.size() + used_; }

  /// Inserts `text` before the last byte of the output.
  void insert_before_last(std::string_view text) {
    flush();
    out_.insert(out_.size() - 1, text);
  }

  [[gnu::noinline]] void flush() {
    out_.append(buffer_.data(), used_);
    used_ = 0;
  }

 private:
  /// The first `copied` bytes are already in the buffer, after one byte reserved for the opening quote.
  [[gnu::noinline]] void write_string_slow_path(std::string_view text, std::size_t copied) {
    put('"');
    used_ += copied;
    text.remove_prefix(copied);
    while (!text.empty()) {
      if (used_ == buffer_.size()) flush();
      const std::string_view chunk = text.substr(0, buffer_.size() - used_);
      const std::size_t copied_size = copy_unescaped_prefix(chunk, buffer_.data() + used_);
      used_ += copied_size;
      text.remove_prefix(copied_size);
      if (copied_size < chunk.size()) text = write_escaped_run(text);
    }
    put('"');
  }

  [[gnu::noinline]] void write_list(Value list) {
    open_container('[');
    bool is_first = true;
    for (const Value item : list.items()) {
      write_separator(is_first);
      write_value(item);
    }
    close_container(']', is_first);
  }

  [[gnu::noinline]] void write_object(Value object) {
    open_container('{');
    bool is_first = true;
    for (const Member& member : object.members()) {
      if (member.value.is(Kind::absent)) continue;
      write_separator(is_first);
      write_string(member.key.text());
      indent_ == 0 ? put(':') : put(": ");
      write_value(member.value);
    }
    close_container('}', is_first);
  }

  void open_container(char bracket) {
    put(bracket);
    current_indent_ += indent_;
  }

  void write_separator(bool& is_first) {
    if (!std::exchange(is_first, false)) put(',');
    if (indent_ != 0) write_newline();
  }

  void close_container(char bracket, bool is_empty) {
    current_indent_ -= indent_;
    if (indent_ != 0 && !is_empty) write_newline();
    put(bracket);
  }

  [[gnu::noinline]] void write_newline() {
    put('\n');
    flush();
    out_.append(current_indent_, ' ');
  }

  [[gnu::noinline]] void write_integer(std::int64_t number) {
    constexpr std::size_t max_digits = 20;
    if (buffer_.size() - used_ < max_digits) flush();
    char* start = buffer_.data() + used_;
    used_ += static_cast<std::size_t>(std::to_chars(start, start + max_digits, number).ptr - start);
  }

  /// Writes one escape or one run of non-ASCII bytes, and returns the remaining text.
  [[gnu::noinline]] std::string_view write_escaped_run(std::string_view text) {
    const auto is_ascii = [](char byte) { return static_cast<unsigned char>(byte) < 0x80; };
    if (is_ascii(text.front())) {
      write_escape(static_cast<char32_t>(text.front()));
      return text.substr(1);
    }
    std::string_view run(text.begin(), std::find_if(text.begin(), text.end(), is_ascii));
    text.remove_prefix(run.size());
    for (std::size_t invalid; (invalid = find_invalid_utf8(run)) != run.npos; run.remove_prefix(invalid + 1)) {
      write_non_ascii(run.substr(0, invalid));
      put("\uFFFD");
    }
    write_non_ascii(run);
    return text;
  }

  void write_non_ascii(std::string_view text) {
    const char* unwritten = text.data();
    while (!text.empty()) {
      const char* start = text.data();
      const char32_t code_point = take_code_point(text);
      if (!is_terminal_control(code_point)) continue;
      put({std::exchange(unwritten, text.data()), start});
      write_escape(code_point);
    }
    put({unwritten, text.data()});
  }

  void write_escape(char32_t code_point) {
    switch (code_point) {
      case '"': return put("\\\"");
      case '\\': return put("\\\\");
      case '\n': return put("\\n");
      case '\r': return put("\\r");
      case '\t': return put("\\t");
      default:
        put("\\u");
        for (const int shift : {12, 8, 4, 0}) put("0123456789abcdef"[(code_point >> shift) & 0xF]);
    }
  }

  std::string& out_;
  std::size_t indent_;
  std::size_t current_indent_ = 0;
  std::size_t used_ = 0;
  std::array<char, 2048> buffer_;
};

/// Writes JSON that is truncated after about `max_size` bytes.
void write_preview(ValueSerializer& writer, Value value, std::size_t max_size);

}  // namespace gatelang::runtime::serialization
