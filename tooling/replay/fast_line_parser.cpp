#include "replay/fast_line_parser.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

#include "text/padded_string.hpp"
#include "text/utf8.hpp"

namespace gatelang::tooling {
namespace {

using LineBlock = unsigned char __attribute__((vector_size(16)));
using LineBlockWords = std::array<std::uint64_t, 2>;

constexpr std::size_t max_line_members = 16;

/// Maps the byte after a backslash to the unescaped byte, or to 0 if the fast path does not handle that escape.
constexpr auto simple_escapes = [] {
  std::array<char, 256> characters = {};
  characters['"'] = '"';
  characters['\\'] = '\\';
  characters['/'] = '/';
  characters['n'] = '\n';
  characters['r'] = '\r';
  characters['t'] = '\t';
  return characters;
}();

/// Returns a mask with one bit set for each quote, backslash and control character in `block`.
unsigned find_special_bytes(LineBlock block) {
  const auto words = std::bit_cast<LineBlockWords>((block < 0x20) | (block == '"') | (block == '\\'));
  const auto gather = [](std::uint64_t word) { return (word & 0x8040201008040201U) * 0x0101010101010101U >> 56; };
  return static_cast<unsigned>(gather(words[0]) | gather(words[1]) << 8);
}

/// Parses one object. It unescapes the top-level strings itself, and passes every other value to the reader.
/// It reads up to one block past the end of the line, which must have arena padding.
class FastLineParser {
 public:
  FastLineParser(std::string_view line, runtime::JsonReader& reader, runtime::Arena& arena)
      : cursor_(line.data()),
        end_(cursor_ + line.size()),
        reader_(reader),
        arena_(arena),
        out_(arena.allocate_array<char>(line.size() + 2 * sizeof(LineBlock))) {}

  runtime::Value parse_object(std::size_t max_depth) {
    if (max_depth == 0 || !consume_byte('{')) return {};
    auto* members = arena_.allocate_array<runtime::Member>(max_line_members);
    std::size_t count = 0;
    do {
      if (count == max_line_members || !parse_member(members, count++, max_depth - 1)) return {};
    } while (consume_byte(','));
    if (!consume_byte('}')) return {};
    consume_byte('\r');
    return cursor_ == end_ ? runtime::Value::object(members, count) : runtime::Value();
  }

 private:
  /// Consumes `byte` and one optional space after it. Returns false if `byte` is not next.
  bool consume_byte(char byte) {
    if (cursor_ == end_ || *cursor_ != byte) return false;
    ++cursor_;
    if (cursor_ != end_ && *cursor_ == ' ') ++cursor_;
    return true;
  }

  bool parse_member(runtime::Member* members, std::size_t index, std::size_t max_depth) {
    const runtime::Value key = parse_string();
    if (key.is(runtime::Kind::absent) || !consume_byte(':')) return false;
    for (std::size_t previous_index = 0; previous_index < index; ++previous_index) {
      if (runtime::equal_strings(members[previous_index].key.text(), key.text())) return false;
    }
    runtime::Value value = parse_string();
    if (value.is(runtime::Kind::absent)) value = parse_other_value(max_depth);
    members[index] = {key, value};
    return !value.is(runtime::Kind::absent);
  }

  runtime::Value parse_other_value(std::size_t max_depth) {
    // The reader would skip a byte-order mark here, as it does at the start of a file.
    if (cursor_ == end_ || (*cursor_ & 0x80) != 0) return {};
    const runtime::ParseResult parsed = reader_.read_prefix({cursor_, end_}, arena_, max_depth);
    if (!parsed) return {};
    cursor_ += parsed->end;
    return parsed->value;
  }

  /// Returns absent and consumes nothing unless the next token is a valid string with only `simple_escapes`.
  [[gnu::always_inline]] runtime::Value parse_string() {
    if (cursor_ == end_ || *cursor_ != '"') return {};
    char* out = out_;
    LineBlock combined_bytes = {};
    for (const char* source = cursor_ + 1; source < end_;) {
      const char* const start = source;
      LineBlock block;
      std::memcpy(&block, start, sizeof block);
      combined_bytes |= block;
      const auto copy_until = [&](const char* stop) {
        std::memcpy(out, source, sizeof block);
        out += stop - source;
        source = stop;
      };
      for (unsigned specials = find_special_bytes(block); specials != 0;) {
        const int first = std::countr_zero(specials);
        copy_until(start + first);
        if (source >= end_) return {};
        if (*source == '"') return finish_string(source + 1, out, combined_bytes);
        const char unescaped = simple_escapes[static_cast<unsigned char>(source[1])];
        if (*source != '\\' || unescaped == 0) return {};
        *out++ = unescaped;
        source += 2;
        specials &= ~(3U << first);
      }
      copy_until(std::max(source, start + sizeof block));
    }
    return {};
  }

  runtime::Value finish_string(const char* after, char* out, LineBlock combined_bytes) {
    const std::string_view text(out_, out);
    const auto words = std::bit_cast<LineBlockWords>(combined_bytes);
    const bool is_ascii = ((words[0] | words[1]) & 0x8080808080808080U) == 0;
    if (!is_ascii && runtime::find_invalid_utf8(text) != std::string_view::npos) return {};
    cursor_ = after;
    out_ = out;
    return runtime::Value::string(text);
  }

  const char* cursor_;
  const char* const end_;
  runtime::JsonReader& reader_;
  runtime::Arena& arena_;
  /// The next free byte of a buffer as large as the line. Unescaping never lengthens a string.
  char* out_;
};

}  // namespace

runtime::Value try_parse_line(std::string_view line, runtime::JsonReader& reader, runtime::Arena& arena,
                              std::size_t max_depth) {
  return FastLineParser(line, reader, arena).parse_object(max_depth);
}

}  // namespace gatelang::tooling
