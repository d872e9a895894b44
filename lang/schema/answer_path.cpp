#include "schema/answer_path.hpp"

#include "json/value_formatting.hpp"
#include "text/utf8.hpp"

namespace gatelang::lang {
namespace {

constexpr std::size_t max_answer_path_length = 200;

}  // namespace

std::string make_field_path(const std::string& path, std::string_view key) {
  std::string segment;
  runtime::append_key_to_path(segment, key);
  return make_child_path(path, runtime::escape_for_display(segment, max_answer_path_length));
}

std::string make_child_path(const std::string& path, std::string_view segment) {
  if (path.size() <= max_answer_path_length) return path + std::string(segment);
  return path.ends_with("…") ? path : path + "…";
}

}  // namespace gatelang::lang
