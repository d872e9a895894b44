#pragma once

// Inspects and edits JSON Schemas that are held as JSON values, not as Subschemas.

#include <functional>
#include <span>
#include <string_view>

#include "json/object_builder.hpp"

namespace gatelang::lang {

using runtime::Kind;
using runtime::ObjectBuilder;
using runtime::Value;

inline bool is_false_schema(Value schema) { return schema.is_identical(Value::boolean(false)); }

/// Whether the value of `keyword` is a schema or a list of schemas.
bool is_applicator(std::string_view keyword);
/// Whether the value of `keyword` is an object whose values are schemas, as for `properties` and `$defs`.
bool has_named_subschemas(std::string_view keyword);
/// Whether `keyword` can make a value invalid in 2020-12 or draft 7. Returns false for `format`.
bool is_assertion(std::string_view keyword);

/// Whether `type`, the value of a `type` keyword, is `name` or a list that contains it.
bool includes_type_name(Value type, std::string_view name);
/// Returns a value for `type` that accepts all of `values`: a name, or a list of names.
Value make_type_keyword(std::span<const Value> values, runtime::Arena& arena);

/// Returns a copy of `schema` with `transform` applied to each direct subschema.
Value map_subschemas(Value schema, runtime::Arena& arena, const std::function<Value(Value subschema)>& transform);

/// These add `text` as the first or last line of `description`, and make that the first key.
ObjectBuilder& prepend_description(ObjectBuilder& schema, std::string_view text);
ObjectBuilder& append_description(ObjectBuilder& schema, std::string_view text);

}  // namespace gatelang::lang
