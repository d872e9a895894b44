#include "unpack.hpp"

#include <array>
#include <bit>
#include <span>

#include "gatelang/errors.hpp"
#include "internal/host_functions.hpp"
#include "text/utf8.hpp"

namespace gatelang::node {
namespace {

class Unpacker {
 public:
  /// `text` is the UTF-8 copy of `units`, the concatenated strings.
  Unpacker(const Cell* cells, std::u16string_view units, const char* text, std::span<const OffsetMapping> mappings,
           runtime::Arena& arena)
      : cells_(cells), units_(units), text_(text), mappings_(mappings), arena_(arena) {
    find_next_mapping();
  }

  [[gnu::always_inline]] runtime::Value read_value(Cell cell, const GivenShape& shape) {
    return cell.tag() == Tag::string ? read_string(cell.payload) : read_non_string(cell, shape);
  }
  Cell take_cell() { return *cells_++; }
  /// Counts a cell for each value and each key.
  std::size_t count_cells(const Cell* first) const { return static_cast<std::size_t>(cells_ - first) + member_count_; }

 private:
  runtime::Value read_non_string(Cell cell, const GivenShape& shape) {
    switch (cell.tag()) {
      case Tag::integer: return runtime::Value::integer(static_cast<std::int32_t>(cell.payload));
      case Tag::float64: return to_value(std::bit_cast<double>(take_cell()), arena_);
      case Tag::boolean: return runtime::Value::boolean(cell.payload != 0);
      case Tag::list: return read_list(cell.payload, *shape.elements);
      case Tag::entries: return read_object(cell.payload, shape);
      default: return runtime::Value::null();
    }
  }

  [[gnu::always_inline]] runtime::Value read_string(std::size_t length) {
    const char* start = text_ + unit_offset_;
    unit_offset_ += length;
    if (unit_offset_ < next_mapping_units_) [[likely]]
      return runtime::Value::string({start, length});
    return read_non_ascii_string(start, length);
  }

  runtime::Value read_non_ascii_string(const char* start, std::size_t length) {
    const std::u16string_view units = units_.substr(unit_offset_ - length, length);
    bool has_surrogate = false;
    for (; unit_offset_ >= next_mapping_units_; find_next_mapping()) {
      const OffsetMapping mapping = mappings_.front();
      has_surrogate |= (units_[next_mapping_units_ - 1] & 0xF800) == 0xD800;
      // A pair that two strings share must not pass as a character.
      if (mapping.units > unit_offset_) reject_lone_surrogate(units);
      text_ += (mapping.bytes - mapping.units) - extra_bytes_;
      extra_bytes_ = mapping.bytes - mapping.units;
      mappings_ = mappings_.subspan(1);
    }
    const std::string_view text(start, text_ + unit_offset_);
    if (has_surrogate && runtime::find_invalid_utf8(text) != std::string_view::npos) reject_lone_surrogate(units);
    return runtime::Value::string(text);
  }

  /// Finds the end of the first code unit of the next non-ASCII character.
  void find_next_mapping() {
    if (mappings_.empty()) {
      next_mapping_units_ = SIZE_MAX;
      return;
    }
    const OffsetMapping mapping = mappings_.front();
    const bool is_pair = mapping.units >= 2 && (units_[mapping.units - 1] & 0xFC00) == 0xDC00 &&
                         (units_[mapping.units - 2] & 0xFC00) == 0xD800;
    next_mapping_units_ = mapping.units - (is_pair ? 1 : 0);
  }

  [[noreturn]] void reject_lone_surrogate(std::u16string_view units) {
    char* text = arena_.allocate_array<char>(3 * units.size());
    throw GivenError("given: a lone surrogate in \"" + runtime::escape_for_display({text, to_utf8(units, text)}, 60) +
                     '"');
  }

  runtime::Value read_list(std::size_t count, const GivenShape& element_shape) {
    auto* items = arena_.allocate_array<runtime::Value>(count);
    for (std::size_t index = 0; index < count; ++index) items[index] = read_value(take_cell(), element_shape);
    return runtime::Value::list(items, count);
  }

  runtime::Value read_object(std::size_t count, const GivenShape& shape) {
    auto* members = arena_.allocate_array<runtime::Member>(count);
    member_count_ += count;
    for (runtime::Member& member : std::span(members, count)) {
      const Cell cell = take_cell();
      if (cell.extra() >= key_slots) [[likely]] {
        const GivenShape::Field& field = shape.fields[cell.extra() - key_slots];
        member.key = field.key;
        member.value = read_value(cell, *field.shape);
        continue;
      }
      --member_count_;
      std::string_view& slot = recent_keys_[cell.extra()];
      if (cell.tag() == Tag::string) slot = read_string(cell.payload).text();
      member.key = runtime::Value::string(slot);
      member.value = read_value(take_cell(), shape.other_members ? *shape.other_members : GivenShape::complete);
    }
    return runtime::Value::object(members, count);
  }

  static constexpr std::size_t key_slots = 32;

  const Cell* cells_;
  std::u16string_view units_;
  /// The next string starts at `text_ + unit_offset_`, so `text_` advances with `extra_bytes_`.
  const char* text_;
  std::size_t unit_offset_ = 0;
  std::size_t extra_bytes_ = 0;
  std::span<const OffsetMapping> mappings_;
  std::size_t next_mapping_units_ = 0;
  runtime::Arena& arena_;
  std::size_t member_count_ = 0;
  /// In a union, so that it is not initialized. lib/pack.js writes a slot before it refers to it.
  union {
    std::array<std::string_view, key_slots> recent_keys_;
  };
};

}  // namespace

UnpackResult unpack_given(const Cell* cells, std::u16string_view text, const GivenShape& shape, runtime::Arena& arena,
                          ScratchBuffer<OffsetMapping>& mappings) {
  char* bytes = arena.allocate_array<char>(3 * text.size());
  mappings.clear();
  to_utf8(text, bytes, &mappings);
  Unpacker unpacker(cells, text, bytes, mappings.items(), arena);
  const runtime::Value value = unpacker.read_value(unpacker.take_cell(), shape);
  return {value, text.size() + sizeof *cells * unpacker.count_cells(cells)};
}

}  // namespace gatelang::node
