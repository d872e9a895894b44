#pragma once

#include <span>
#include <string_view>

namespace gatelang::runtime {

/// A value of JSON Schema's `format`.
struct SchemaFormat {
  std::string_view name;
  bool (*is_valid)(std::string_view text);
};

/// Returns every format of draft 2020-12, which is a superset of draft 7.
std::span<const SchemaFormat> get_schema_formats();

}  // namespace gatelang::runtime
