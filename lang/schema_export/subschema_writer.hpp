#pragma once

#include <functional>
#include <set>

#include "ir/subschema.hpp"
#include "schema/schema_json.hpp"

namespace gatelang::lang {

using FormatNames = std::set<std::string_view>;

/// Writes `schema`, which may come from any dialect and several documents, as JSON Schema 2020-12. `make_reference`
/// returns the `$ref` value for a reference's target. Formats that are only annotations are added to
/// `unenforced_formats`.
Value write_subschema(const Subschema& schema, const std::function<Value(const Subschema& target)>& make_reference,
                      FormatNames& unenforced_formats, runtime::Arena& arena, runtime::Budget& budget);

/// Copies the value assertions of `schema`, such as bounds, to `node`. If both have a bound, the tighter one is used.
void add_assertions(ObjectBuilder& node, const Subschema& schema);

}  // namespace gatelang::lang
