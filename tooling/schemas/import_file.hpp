#pragma once

#include <string>

#include "gatelang/rules.hpp"
#include "schema_import/import.hpp"

namespace gatelang::tooling {

/// Converts the JSON Schema in `path`, or in standard input for `-`, to a rule file. An empty `guard_name` means the
/// file's name. Throws RuleError if the schema is invalid, and Error if the generated rules do not compile.
lang::ImportResult import_schema_file(const std::string& path, const std::string& guard_name, const Options& options);

}  // namespace gatelang::tooling
