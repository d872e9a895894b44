#pragma once

// Exports a guard's output type as JSON Schema.

#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "ir/compilation_unit.hpp"
#include "schema_export/provider_profile.hpp"

namespace gatelang::lang {

/// Returns the ids in a table of given data, or `std::nullopt` if the host supplied no data.
using IdSource = std::function<std::optional<std::span<const Value>>(const Table& table)>;

/// Returns the schema of the answer that the model must write, lowered to `profile` unless that is null. Each
/// incompatibility is `omitted` or `unresolvable`. Throws LimitExceeded if `budget` is exhausted.
LoweringResult export_guard_schema(const CompilationUnit& unit, const GuardDeclaration& guard,
                                   const ProviderProfile* profile, const IdSource& ids, runtime::Arena& arena,
                                   runtime::Budget& budget);

}  // namespace gatelang::lang
