#pragma once

// Notation that parses, but that a spreadsheet user or a reader of prose would interpret differently.

#include <optional>

#include "ir/expr.hpp"
#include "source/diagnostics.hpp"
#include "syntax/tree.hpp"
#include "vm/builtin.hpp"

namespace gatelang::lang {

/// Finds a `%` that may be a percent sign, as in `price * 15% + fee`, in an arithmetic `chain`.
std::optional<CompileError> find_percent_sign(const Node& chain, const Source& source);

/// Finds a comma that may be a thousands separator, as in `min(price, 1,500)`, among the arguments of a call.
/// `builtin` needs only its name and its argument counts. In a rule file, only an aggregate with uneven spacing counts.
std::optional<CompileError> find_separator_in_call(const Node& call, const runtime::Builtin& builtin,
                                                   const Source& source, bool is_formula);
/// Finds a comma that may be a thousands separator among the elements of a list literal.
std::optional<CompileError> find_separator_in_list(const Node& list, const Source& source);

/// Whether the formula starts with the `=` of a spreadsheet cell.
bool is_cell_formula(const Source& source);
/// Whether `expr` is a date minus a date, which is days here and milliseconds in JavaScript.
bool is_date_difference(const Expr& expr);

/// Finds a call of `log` with no base that is written as in a spreadsheet, where the default base is 10.
std::optional<CompileError> find_spreadsheet_logarithm(const Node& call, const Source& source);

}  // namespace gatelang::lang
