#pragma once

// Values are passed to JavaScript as a tape of cells and one string, from which lib/tape.js builds them. That is
// several times faster than a Node-API call for each property, and faster than JSON.parse.

#include <array>
#include <bitset>
#include <cstdint>
#include <iterator>
#include <span>
#include <string_view>
#include <vector>

#include "cells.hpp"
#include "gatelang/result.hpp"
#include "scratch_buffer.hpp"
#include "shape_table.hpp"
#include "string_cache.hpp"
#include "unicode.hpp"
#include "values/value.hpp"

namespace gatelang::node {

class Tape {
 public:
  /// Cells are written to `shared` for as long as they fit.
  void connect(SharedBlock& shared) { shared_ = &shared; }
  void reset() {
    source_text_ = {};
    cursor_ = std::begin(shared_->tape);
    end_ = std::end(shared_->tape);
    text_.clear();
    if (!overflow_cells_.empty() || strings_.has_pending()) [[unlikely]]
      finish_reset();
  }
  /// `text` is the UTF-8 copy of a JavaScript string. A value within it is written as a slice of that string.
  void set_source(std::string_view text, std::span<const OffsetMapping> offset_mappings) {
    source_text_ = text;
    source_offsets_ = OffsetConverter(offset_mappings);
  }
  void put(runtime::Value value);
  /// Writes every field except the guard's name.
  void put(const Result& result);
  void put_named_result(const Result& result) {
    put_text(result.guard());
    put(result);
  }
  void put_count(std::uint64_t count) {
    count <= INT32_MAX ? put_cell(Tag::integer, count) : put_double(static_cast<double>(count));
  }
  void put_flag(bool flag) { put_cell(Tag::boolean, flag ? 1 : 0); }
  /// Writes null if `text` is empty, and escapes invalid UTF-8.
  void put_text(std::string_view text);

  /// All the cells if they did not fit in the shared block; otherwise none.
  std::span<const Cell> get_overflow_cells() const {
    return overflow_cells_.empty() ? std::span<const Cell>() : std::span<const Cell>(overflow_cells_.data(), cursor_);
  }
  std::span<const char16_t> text() const { return text_.items(); }
  const ShapeTable& shapes() const { return shapes_; }
  std::string_view get_cached_string(std::uint32_t slot) const;
  /// The definitions that lib/tape.js must fetch before it reads the cells.
  std::span<const std::uint32_t> get_new_shapes() const { return new_shapes_; }
  std::span<const std::uint32_t> get_new_string_slots() const { return new_string_slots_; }

 private:
  void push_cell(Cell cell) {
    if (cursor_ == end_) [[unlikely]]
      grow();
    *cursor_++ = cell;
  }
  void put_cell(Tag tag, std::size_t payload, std::size_t extra = 0) {
    const std::size_t head = static_cast<std::size_t>(tag) | extra << Cell::tag_bits;
    push_cell({static_cast<std::uint32_t>(head), static_cast<std::uint32_t>(payload)});
  }
  void finish_reset();
  void grow();
  void add_definition(std::vector<std::uint32_t>& definitions, std::uint32_t index);
  void put_child(runtime::Value value);
  bool try_put_slice(std::string_view text);
  bool try_put_cached(std::string_view padded_text);
  void put_double(double real);
  void put_string(Tag tag, std::string_view text);
  void put_number(runtime::Value number);
  void put_object(runtime::Value object);
  template <class Enumeration>
  void put_name(Enumeration enumerator);
  void put_details(const Result& result);

  Cell* cursor_ = nullptr;
  Cell* end_ = nullptr;
  std::string_view source_text_;
  OffsetConverter source_offsets_;
  ScratchBuffer<char16_t> text_;
  SharedBlock* shared_ = nullptr;
  std::vector<Cell> overflow_cells_;
  std::vector<std::uint32_t> new_shapes_;
  std::vector<std::uint32_t> new_string_slots_;
  std::bitset<ShapeTable::max_shapes> defined_shapes_;
  /// The names of the enumerators that have been defined.
  std::array<std::string_view, 64> names_ = {};
  ShapeTable shapes_;
  StringCache strings_;
};

}  // namespace gatelang::node
