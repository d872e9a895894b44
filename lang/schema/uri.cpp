#include "schema/uri.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <filesystem>
#include <vector>

namespace gatelang::lang {
namespace {

/// Each part includes its delimiters, so their concatenation is the URI.
struct UriParts {
  std::string_view scheme;
  std::string_view authority;
  std::string_view path;
  std::string_view query;
};

UriParts split_uri(std::string_view uri) {
  const auto take_prefix = [&](std::size_t count) {
    const std::string_view prefix = uri.substr(0, count);
    uri.remove_prefix(prefix.size());
    return prefix;
  };
  UriParts parts;
  if (uri.find(':') < uri.find_first_of("/?")) parts.scheme = take_prefix(uri.find(':') + 1);
  if (uri.starts_with("//")) parts.authority = take_prefix(uri.find_first_of("/?", 2));
  parts.path = take_prefix(uri.find('?'));
  parts.query = uri;
  return parts;
}

/// Removes `.` and `..` segments and retains empty ones. A relative path retains its leading `..`, so that it can be
/// recognized as outside its directory.
std::string remove_dot_segments(std::string_view path) {
  const bool is_absolute = path.starts_with('/');
  std::vector<std::string_view> segments;
  for (std::size_t begin = is_absolute ? 1 : 0; begin <= path.size();) {
    const std::string_view segment = path.substr(begin, path.find('/', begin) - begin);
    begin += segment.size() + 1;
    const bool has_parent = !segments.empty() && segments.back() != "..";
    if (segment != "." && (segment != ".." || (!has_parent && !is_absolute))) {
      segments.push_back(segment);
      continue;
    }
    if (segment == ".." && has_parent) segments.pop_back();
    if (begin > path.size()) segments.emplace_back();
  }
  return fmt::format("{}{}", is_absolute ? "/" : "", fmt::join(segments, "/"));
}

}  // namespace

std::string resolve_uri(std::string_view base, std::string_view reference) {
  const UriParts base_parts = split_uri(base);
  UriParts target_parts = split_uri(reference);
  std::string path(target_parts.path);
  if (target_parts.scheme.empty() && target_parts.authority.empty()) {
    target_parts.authority = base_parts.authority;
    if (path.empty()) {
      path = base_parts.path;
      if (target_parts.query.empty()) target_parts.query = base_parts.query;
    } else if (!path.starts_with('/')) {
      path.insert(0, base_parts.path.empty() && !base_parts.authority.empty()
                         ? "/"
                         : base_parts.path.substr(0, base_parts.path.rfind('/') + 1));
    }
  }
  std::string uri(target_parts.scheme.empty() ? base_parts.scheme : target_parts.scheme);
  return uri.append(target_parts.authority).append(remove_dot_segments(path)).append(target_parts.query);
}

std::string decode_percent_escapes(std::string_view text) {
  std::string decoded;
  for (std::size_t offset = 0; offset < text.size(); ++offset) {
    unsigned char byte = 0;
    const char* const escape = text.data() + offset;
    const bool is_escape = *escape == '%' && offset + 2 < text.size() &&
                           std::from_chars(escape + 1, escape + 3, byte, 16).ptr == escape + 3;
    decoded += is_escape ? static_cast<char>(byte) : *escape;
    if (is_escape) offset += 2;
  }
  return decoded;
}

std::string encode_uri_fragment(std::string_view text) {
  constexpr std::string_view reserved = "\"#%<>[\\]^`{|}";
  std::string encoded;
  for (const char character : text) {
    const auto byte = static_cast<unsigned char>(character);
    const bool needs_escape = byte <= ' ' || byte > '~' || reserved.contains(character);
    encoded += needs_escape ? fmt::format("%{:02X}", byte) : std::string(1, character);
  }
  return encoded;
}

bool is_contained_path(std::string_view path) {
  const std::filesystem::path parts(path);
  return split_uri(path).scheme.empty() && !parts.has_root_path() && !path.contains('\0') &&
         std::ranges::none_of(parts, [](const std::filesystem::path& part) { return part == ".."; });
}

}  // namespace gatelang::lang
