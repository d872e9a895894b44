#pragma once

#include <cstddef>

#include "memory/arena.hpp"
#include "source/diagnostics.hpp"
#include "source/source.hpp"
#include "syntax/tree.hpp"

namespace gatelang::lang {

/// Parses a rule file. An item with a syntax error is reported and becomes a `NodeKind::error` node.
const Node& parse_rules(const Source& source, std::size_t max_depth, runtime::Arena& arena,
                        DiagnosticSink& diagnostics);
/// Parses a formula. Reports the first error and returns null if there is one.
const Node* parse_formula(const Source& source, std::size_t max_depth, runtime::Arena& arena,
                          DiagnosticSink& diagnostics);

/// The error for syntax or a type that is nested more than `max_depth` levels deep.
CompileError make_depth_error(Span span, std::size_t max_depth);

}  // namespace gatelang::lang
