// Lexical tests of file paths. They never access the file system.

#include <algorithm>
#include <cstddef>
#include <string_view>

#include "builtins/builtin_support.hpp"

namespace gatelang::stdlib {
namespace path_builtins {
namespace {

/// Returns false if a shell, a C function, a URL parser or Windows could read `path` as a different location.
bool is_unambiguous_path(std::string_view path) {
  const auto is_unsafe = [](char byte) { return static_cast<unsigned char>(byte) < ' ' || byte == '\\'; };
  return !path.empty() && !path.starts_with('~') && !path.starts_with(' ') && std::ranges::none_of(path, is_unsafe);
}

/// Removes and returns the next segment of `path` that is neither empty nor `.`. Returns empty text at the end.
std::string_view take_segment(std::string_view& path) {
  while (!path.empty()) {
    const std::string_view segment = path.substr(0, path.find('/'));
    path.remove_prefix(std::min(path.size(), segment.size() + 1));
    if (!segment.empty() && segment != ".") return segment;
  }
  return {};
}

/// Whether `path` starts with a drive or a URL scheme, such as `C:` or `file:`.
bool has_scheme(std::string_view path) { return path.substr(0, path.find('/')).contains(':'); }

bool is_path_within(std::string_view path, std::string_view directory) {
  if (!is_unambiguous_path(path) || !is_unambiguous_path(directory)) return false;
  if (path.starts_with('/') != directory.starts_with('/') || has_scheme(path) != has_scheme(directory)) return false;
  for (std::string_view segment; !(segment = take_segment(directory)).empty();) {
    if (take_segment(path) != segment) return false;
  }
  // A path that leaves the directory and returns fails too, because it could pass through a symbolic link outside.
  std::size_t depth = 0;
  for (std::string_view segment; !(segment = take_segment(path)).empty();) {
    if (segment == "..") {
      if (depth-- == 0) return false;
    } else if (segment.find_first_not_of(". ") == std::string_view::npos) {
      // Windows removes trailing dots and spaces from a segment.
      return false;
    } else {
      ++depth;
    }
  }
  return true;
}

Value is_within_directory(CallContext& call) {
  return Value::boolean(is_path_within(get_text_argument(call, 0), get_text_argument(call, 1)));
}

// clang-format off
constexpr Builtin table[] = {
    {"is_within_directory", {accepts::text, accepts::text}, 2, 2, ReturnType::boolean, is_within_directory,
     "is_within_directory(path, directory)", "Whether the path is the directory or below it. Symbolic links are not resolved."},
};
// clang-format on

}  // namespace
}  // namespace path_builtins

std::span<const Builtin> get_path_builtins() { return path_builtins::table; }

}  // namespace gatelang::stdlib
