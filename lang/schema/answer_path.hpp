#pragma once

// Paths such as `$.lines[].n`, which identify the part of an answer that a schema or a type describes.

#include <string>
#include <string_view>

namespace gatelang::lang {

/// Appends the segment for the field `key`, escaped for display.
std::string make_field_path(const std::string& path, std::string_view key);
/// Appends `segment`, such as `[]` or `.*`. A path that is already too long is truncated with `…` instead.
std::string make_child_path(const std::string& path, std::string_view segment);

}  // namespace gatelang::lang
