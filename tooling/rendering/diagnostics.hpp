#pragma once

#include <vector>

#include "gatelang/diagnostic.hpp"
#include "json/stream_writer.hpp"

namespace gatelang::tooling {

/// Writes the members `file`, `line` and `column`.
void write_diagnostic_location(runtime::JsonWriter& writer, const Diagnostic& diagnostic);
/// Writes the location members, `message` and `hint`.
void write_diagnostic_members(runtime::JsonWriter& writer, const Diagnostic& diagnostic);

/// Flushes standard output, and writes `diagnostics` to standard error.
void print_diagnostics(const std::vector<Diagnostic>& diagnostics);

}  // namespace gatelang::tooling
