#pragma once

// Rejects undeclared tool arguments, for schemas whose translated records cannot enforce that rule.

#include "ir/context.hpp"
#include "ir/subschema.hpp"

namespace gatelang::lang {

/// Whether the schema has the `properties` keyword, even an empty one.
bool has_properties_keyword(const Subschema& schema);
/// Whether the schema explicitly allows keys that its `properties` do not declare.
bool allows_other_keys(const Subschema& schema);
/// Returns true if, at every depth, an object's keys are declared by a single subschema that its kind or tag selects.
/// The records translated from such a schema enforce the rule alone.
bool has_single_key_declarations(const Subschema& root);
/// Returns a schema that rejects, at every depth, any key that no subschema for that position declares or allows.
/// Throws SchemaError if the result is too large.
const Subschema& build_declared_keys_schema(const Subschema& root, IrContext& ir);

}  // namespace gatelang::lang
