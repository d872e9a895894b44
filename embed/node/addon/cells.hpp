#pragma once

// The format in which values are exchanged with JavaScript. lib/cells.js documents it, and has the same constants.

#include <array>
#include <cstdint>

namespace gatelang::node {

enum class Tag : std::uint32_t {
  absent,
  null,
  boolean,
  integer,
  float64,
  big_number,
  string,
  list,
  shaped,
  entries,
  slice,
  cached_string,
};

struct Cell {
  static constexpr unsigned tag_bits = 4;
  std::uint32_t head;
  std::uint32_t payload;

  Tag tag() const { return static_cast<Tag>(head & ((1U << tag_bits) - 1)); }
  std::uint32_t extra() const { return head >> tag_bits; }
};

/// The meaning of the value that a function that feeds a stream has returned.
enum class ChangeForm : std::uint32_t { none, appended_text, tape };

/// Memory that both the addon and JavaScript access, which saves a Node-API call for each array.
struct SharedBlock {
  /// Set by the addon when there are new shapes or cached strings, and cleared by lib/tape.js once it has them.
  std::uint32_t has_definitions;
  ChangeForm change_form;
  std::uint32_t chunk_size;
  /// A short chunk of a stream.
  std::array<char, 20> chunk;
  Cell tape[16 * 1024 - 4];
  Cell given[16 * 1024];
};

}  // namespace gatelang::node
