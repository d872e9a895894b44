#include "schemas/resolver.hpp"

#include <algorithm>
#include <optional>
#include <utility>

#include "internal/compiled_rules.hpp"
#include "schema/uri.hpp"

namespace gatelang::tooling {

decltype(SchemaOptions::resolve) make_schema_resolver(std::vector<UriMapping> mappings, std::size_t max_file_bytes) {
  return [mappings = std::move(mappings), max_file_bytes](const std::string& uri) -> std::optional<std::string> {
    for (const auto& [prefix, directory] : mappings) {
      if (!uri.starts_with(prefix)) continue;
      const std::size_t path_offset = std::min(uri.find_first_not_of('/', prefix.size()), uri.size());
      const std::string path = lang::decode_percent_escapes(uri.substr(path_offset));
      if (!lang::is_contained_path(path)) continue;
      if (auto text = read_rule_file((directory / path).string(), max_file_bytes)) return text;
    }
    return std::nullopt;
  };
}

}  // namespace gatelang::tooling
