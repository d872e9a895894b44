#include "shape_table.hpp"

namespace gatelang::node {

std::uint32_t ShapeTable::find_or_add_child(std::uint32_t parent, std::string_view key) {
  constexpr std::size_t max_children = 128;
  constexpr std::size_t max_key_bytes = 64;
  for (const std::uint32_t child : shapes_[parent].children) {
    if (shapes_[child].key == key) return child;
  }
  if (shapes_.size() == max_shapes || shapes_[parent].children.size() == max_children || key.size() > max_key_bytes)
    return no_shape;
  shapes_.push_back({std::string(key), parent});
  return shapes_[parent].children.emplace_back(static_cast<std::uint32_t>(shapes_.size() - 1));
}

std::vector<std::string_view> ShapeTable::get_keys(std::uint32_t shape) const {
  std::vector<std::string_view> keys;
  for (; shape != 0; shape = shapes_[shape].parent) keys.insert(keys.begin(), shapes_.at(shape).key);
  return keys;
}

}  // namespace gatelang::node
