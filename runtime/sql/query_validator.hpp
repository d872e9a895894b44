#pragma once

// The validators of `sql over TABLES`. They are defined only in a build with GATELANG_SQL.

#include <memory>

#include "vm/string_validator.hpp"

namespace gatelang::runtime {

/// Accepts one read-only query over the tables in its first argument.
std::shared_ptr<const StringValidator> make_query_validator();
/// Accepts the text of TABLES, and caches the database that it defines.
std::shared_ptr<const StringValidator> make_tables_validator();

}  // namespace gatelang::runtime
