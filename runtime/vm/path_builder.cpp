#include "vm/path_builder.hpp"

#include <algorithm>
#include <bit>
#include <charconv>
#include <cstring>

#include "json/value_formatting.hpp"
#include "text/ascii.hpp"
#include "text/simd.hpp"

namespace gatelang::runtime {
namespace {

/// Returns the last segment of the path of `instr` within its procedure, or null if that path is empty.
const PathSegment* get_last_segment(const Program& program, const Instruction& instr) {
  const DiagnosticInfo* diagnostic = program.get_source(instr).diagnostic;
  return diagnostic != nullptr ? diagnostic->path : nullptr;
}

/// Appends to a path of any size, with any keys.
struct PathWriter {
  void append_declared_key(Value key) {
    const std::size_t start = out.path.size();
    append_key_to_path(out.path, key.text());
    out.field.append(out.path, start);
  }

  void append_element_key(Value key_or_index) {
    if (key_or_index.is(Kind::string)) {
      append_key_to_path(out.path, key_or_index.text());
      out.field += ".*";
    } else {
      out.path += '[';
      out.path += std::to_string(key_or_index.as_integer());
      out.path += ']';
      out.field += "[]";
    }
  }

  JsonPath& out;
};

/// The fast path of PathWriter, for a short path whose keys are identifiers. It writes to two buffers of `capacity`
/// bytes. The field is never longer than the path.
struct ShortPathWriter {
  static constexpr std::size_t capacity = 240;
  static constexpr std::size_t max_key_size = 2 * lane_count;

  static std::uint32_t get_word_lanes(const char* text) {
    const ByteVector bytes = load_bytes(text);
    const ByteVector lowered = bytes | 0x20;
    return get_lane_mask(((lowered >= 'a') & (lowered <= 'z')) | ((bytes >= '0') & (bytes <= '9')) | (bytes == '_'));
  }

  /// `key` must be in an arena.
  [[gnu::always_inline]] bool try_append_key(std::string_view key) {
    if (key.empty() || key.size() > max_key_size || ascii::is_digit(key[0]) || !has_capacity())
      return is_complete = false;
    // The shift discards the lanes after the key, which may be uninitialised.
    const std::uint32_t word_lanes = get_word_lanes(key.data()) | get_word_lanes(key.data() + lane_count) << lane_count;
    if (~word_lanes << (max_key_size - key.size()) != 0) return is_complete = false;
    *path = '.';
    std::memcpy(path + 1, key.data(), max_key_size);
    path += 1 + key.size();
    return true;
  }

  [[gnu::always_inline]] void append_declared_key(Value key) {
    if (!try_append_key(key.text())) return;
    *field = '.';
    std::memcpy(field + 1, key.text().data(), max_key_size);
    field += 1 + key.size();
  }

  [[gnu::always_inline]] void append_element_key(Value key_or_index) {
    if (key_or_index.is(Kind::string)) {
      if (try_append_key(key_or_index.text())) field = std::copy_n(".*", 2, field);
    } else if (has_capacity()) {
      *path = '[';
      path = std::to_chars(path + 1, path + max_key_size, key_or_index.as_integer()).ptr;
      *path++ = ']';
      field = std::copy_n("[]", 2, field);
    } else {
      is_complete = false;
    }
  }

  bool has_capacity() const { return static_cast<std::size_t>(path_end - path) > max_key_size; }

  char* path;
  char* field;
  const char* path_end = path + capacity;
  /// False once a segment has been left out.
  bool is_complete = true;
};

template <class Writer>
void append_path_segments(Writer& writer, const PathSegment& segment, const Value* registers) {
  if (segment.parent != nullptr) append_path_segments(writer, *segment.parent, registers);
  if (segment.key.is(Kind::string)) return writer.append_declared_key(segment.key);
  const Value source = registers[segment.loop];
  const Value index = registers[segment.loop + 1];
  writer.append_element_key(source.is(Kind::object) ? source.members()[static_cast<std::size_t>(index.as_integer())].key
                                                    : index);
}

}  // namespace

void build_path(JsonPath& out, const Program& program, const CallStack& stack, const Instruction& instr,
                ChildSegment child) {
  const auto append_path = [&](auto& writer) {
    const auto append_procedure_path = [&](const Instruction& check, const Value* registers) {
      if (const PathSegment* segment = get_last_segment(program, check))
        append_path_segments(writer, *segment, registers);
    };
    for (const CallStack::Frame& frame : stack.frames)
      append_procedure_path(*frame.call, stack.registers.data() + frame.base);
    append_procedure_path(instr, stack.current);
    if (child.is_declared) {
      writer.append_declared_key(child.key);
    } else if (!child.key.is(Kind::absent)) {
      writer.append_element_key(child.key);
    }
  };
  if (const bool uses_fast_paths = program.replaced_opcodes.empty(); uses_fast_paths) {
    bool is_complete = false;
    out.path.resize_and_overwrite(ShortPathWriter::capacity, [&](char* path, std::size_t) {
      ShortPathWriter writer{path, nullptr};
      out.field.resize_and_overwrite(ShortPathWriter::capacity, [&](char* field, std::size_t) {
        writer.field = field;
        *writer.path++ = *writer.field++ = '$';
        append_path(writer);
        return writer.field - field;
      });
      is_complete = writer.is_complete;
      return writer.path - path;
    });
    if (is_complete) return;
  }
  out.path.assign(1, '$');
  out.field.assign(1, '$');
  PathWriter writer{out};
  append_path(writer);
}

std::size_t compute_value_depth(const Program& program, const CallStack& stack, const Instruction& instr) {
  std::size_t depth = 0;
  const auto add_path_length = [&](const Instruction& check) {
    for (const PathSegment* segment = get_last_segment(program, check); segment != nullptr; segment = segment->parent)
      ++depth;
  };
  for (const CallStack::Frame& frame : stack.frames) add_path_length(*frame.call);
  add_path_length(instr);
  return depth;
}

}  // namespace gatelang::runtime
