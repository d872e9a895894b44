#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <vector>

#include "gatelang/rules.hpp"

namespace gatelang::tooling {

/// Schemas whose URIs start with `prefix` are read from `directory`.
struct UriMapping {
  std::string prefix;
  std::filesystem::path directory;
};

/// Returns a resolver that tries `mappings` in order. It ignores a URI whose path would leave the mapped directory.
decltype(SchemaOptions::resolve) make_schema_resolver(std::vector<UriMapping> mappings, std::size_t max_file_bytes);

}  // namespace gatelang::tooling
