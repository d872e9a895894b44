#pragma once

// The language features. Each function writes one JSON value: the result that the protocol specifies for it.

#include <cstddef>

#include "json/stream_writer.hpp"
#include "lsp/workspace.hpp"

namespace gatelang::tooling::lsp {

void write_diagnostics(runtime::JsonWriter& writer, const Workspace& workspace, const Analysis& analysis);
void write_hover(runtime::JsonWriter& writer, const Analysis& analysis, std::size_t offset);
void write_definition(runtime::JsonWriter& writer, const Workspace& workspace, const Analysis& analysis,
                      std::size_t offset);
/// Finds the uses in the document and in the files that it imports.
void write_references(runtime::JsonWriter& writer, const Workspace& workspace, const Analysis& analysis,
                      std::size_t offset, bool includes_declaration);
void write_completions(runtime::JsonWriter& writer, const Workspace& workspace, const Analysis& analysis,
                       std::size_t offset);
void write_symbols(runtime::JsonWriter& writer, const Analysis& analysis);

}  // namespace gatelang::tooling::lsp
