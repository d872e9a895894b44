#pragma once

#include <string>
#include <string_view>

namespace gatelang::lang {

/// Resolves `reference` against `base` as in RFC 3986. Neither may have a fragment. `base` may be a relative path.
std::string resolve_uri(std::string_view base, std::string_view reference);
std::string decode_percent_escapes(std::string_view text);
/// Percent-encodes the bytes that a URI fragment cannot contain.
std::string encode_uri_fragment(std::string_view text);
/// Whether `path` is a relative path that cannot escape the directory that it is appended to.
bool is_contained_path(std::string_view path);

}  // namespace gatelang::lang
