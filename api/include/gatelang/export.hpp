#pragma once

// Exports a guard's output type as the JSON Schema to send with a request.

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "gatelang/guard.hpp"
#include "gatelang/rules.hpp"

namespace gatelang {

/// The consumer of the schema: any JSON Schema 2020-12 validator, or a provider's structured output.
enum class SchemaTarget : std::uint8_t { json_schema, openai, anthropic, gemini };

/// Parses `json-schema`, `openai`, `anthropic` or `gemini`. Throws Error for any other name.
SchemaTarget schema_target(std::string_view name);

/// A check that the schema cannot express, so only the guard enforces it.
struct LocalCheck {
  /// The location in the answer, such as `$.verdicts[].risk`. A type that is used at several paths is listed at the
  /// first.
  std::string path;
  std::string check;
};

struct ExportedSchema {
  /// JSON text.
  std::string schema;
  std::vector<LocalCheck> local;

  /// `{"schema": …, "local": [{"path", "check"}]}`
  std::string json() const;
};

struct ExportOptions {
  SchemaTarget target = SchemaTarget::json_schema;
  /// With data, each `ref` and each `one per` key becomes an enum of the real ids.
  Given given = {};
  /// The number of spaces per nesting level; 0 writes one line.
  int indent = 0;
};

/// Returns the schema of the model's output for `guard`. Throws GivenError if `options.given` is invalid, and Error,
/// with a suggested rewrite of the rules, if the target cannot express the output type.
///
///     const std::string schema = gatelang::export_schema(guard, {.target = gatelang::SchemaTarget::openai}).schema;
ExportedSchema export_schema(const Guard& guard, const ExportOptions& options = {});

/// Returns a JSON list with one tool definition for each guard of `rules`, in the format of `options.target`. Each path
/// in `local` has the tool's name for `$`. Throws as `export_schema` does, and if a guard's output is not a record.
ExportedSchema export_tools(const Rules& rules, const ExportOptions& options = {});

}  // namespace gatelang
