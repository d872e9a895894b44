#pragma once

#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include <expected>
#include "schema/schema_json.hpp"

namespace gatelang::lang {

struct ToolDefinition {
  /// Empty unless the tool is a member of a namespace.
  std::string_view name_space;
  std::string_view name;
  /// The JSON Schema of its arguments, or the reason that the definition is unusable.
  std::expected<Value, std::string> schema;
  /// A custom tool takes free text, not JSON.
  bool is_custom = false;
};

class ToolDefinitionError : public std::invalid_argument {
 public:
  using std::invalid_argument::invalid_argument;
};

/// Returns the function and custom tools in `tools`, in any provider's format, and skips the provider's built-in tools.
/// Throws ToolDefinitionError for an entry that is not an object or has no name.
std::vector<ToolDefinition> read_tool_definitions(Value tools, runtime::Arena& arena);

/// Returns true if compiling `schema` may read another document.
bool has_external_reference(Value schema);

}  // namespace gatelang::lang
