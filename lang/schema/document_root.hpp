#pragma once

// Locates the schema in a JSON document, and detects documents that are not schemas.

#include <string>

#include "values/value.hpp"

namespace gatelang::lang {

struct SchemaRoot {
  const runtime::Value* json = nullptr;
  /// The JSON Pointer of `json` in the document; empty if the document is the schema.
  std::string pointer = {};
};

/// Unwraps OpenAI's `{name, strict, schema}` and the `response_format` or `text.format` that contains it.
SchemaRoot find_schema_root(const runtime::Value& document);
/// Returns true for an object that has unknown keys and no keyword that constrains a value, and for a serialized Zod
/// object. The specification makes such a document accept everything, which is never what its author intended.
bool lacks_schema_keywords(runtime::Value json);

}  // namespace gatelang::lang
