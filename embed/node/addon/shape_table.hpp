#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "text/padded_string.hpp"
#include "values/value.hpp"

namespace gatelang::node {

/// Assigns an id to each distinct list of keys, so that JavaScript can cache an object builder for it. A model chooses
/// some keys, so the number of shapes, their children, and the count and length of keys are all bounded.
class ShapeTable {
 public:
  static constexpr std::uint32_t max_shapes = 4096;
  static constexpr std::uint32_t no_shape = max_shapes;

  /// Returns `no_shape` if the keys of `object` exceed a bound.
  std::uint32_t find_or_add(runtime::Value object) {
    constexpr std::size_t max_keys = 64;
    if (object.size() > max_keys) return no_shape;
    std::uint32_t shape = 0;
    // The hash does not depend on `shape`, so the lookups of successive keys can overlap.
    std::uint64_t hash = 0;
    for (const runtime::Member& member : object.members()) {
      if (member.value.is(runtime::Kind::absent)) continue;
      const std::string_view key = member.key.text();
      const runtime::StringPrefix prefix(key);
      const std::uint64_t parent_and_size = std::uint64_t{shape} << 32 | key.size();
      hash = std::rotl(hash, 5) ^ prefix.low * 0x9E3779B97F4A7C15U;
      Transition& cached = transitions_[hash >> 56];
      if (((cached.low ^ prefix.low) | (cached.high ^ prefix.high) | (cached.parent_and_size ^ parent_and_size)) != 0 ||
          (key.size() > runtime::max_short_string_size && shapes_[cached.child].key != key)) [[unlikely]] {
        const std::uint32_t child = find_or_add_child(shape, key);
        if (child == no_shape) return no_shape;
        cached = {prefix.low, prefix.high, parent_and_size, child};
      }
      shape = cached.child;
    }
    return shape;
  }

  std::vector<std::string_view> get_keys(std::uint32_t shape) const;

 private:
  /// A trie node: the keys of `parent`, followed by `key`. Shape 0 is the root, which has no keys.
  struct Shape {
    std::string key;
    std::uint32_t parent = 0;
    std::vector<std::uint32_t> children = {};
  };
  /// A recently used edge of the trie, with the first 16 bytes of its key.
  struct Transition {
    std::uint64_t low = 0;
    std::uint64_t high = 0;
    std::uint64_t parent_and_size = UINT64_MAX;
    std::uint32_t child = 0;
  };

  std::uint32_t find_or_add_child(std::uint32_t parent, std::string_view key);

  std::vector<Shape> shapes_ = std::vector<Shape>(1);
  std::array<Transition, 256> transitions_ = {};
};

}  // namespace gatelang::node
