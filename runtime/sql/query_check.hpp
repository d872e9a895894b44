#pragma once

#include <expected>
#include <string_view>

#include "gatelang/limits.hpp"
#include "memory/budget.hpp"
#include "sql/database.hpp"

namespace gatelang::runtime::sql {

/// Prepares `query` under an allow list, and runs it on the database's rows. Charges its steps to `budget`.
std::expected<void, Error> check_query(const Database& database, std::string_view query, Budget& budget,
                                       const Limits& limits);

}  // namespace gatelang::runtime::sql
