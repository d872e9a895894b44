#pragma once

// Builds the chain of `else` and `on failure` handlers that applies to a value, innermost first.

#include <string>

#include "lint/failure_analysis.hpp"

namespace gatelang::tooling {

/// Returns a chain with one step.
HandlerChain make_handler(Action action, const std::string& path, std::string description);
/// Appends `next` to `first`, under a `condition` such as "if that value fails too".
HandlerChain chain_handlers(HandlerChain first, std::string_view condition, const HandlerChain& next);

/// Returns the handler of a failure that no `else` handles.
HandlerChain get_guard_handler(const lang::GuardDeclaration& guard);
/// Returns the handlers of the value at `path`: the `else` clauses of `slot`, then `outer`. `drop` is the chain for
/// `else drop`. If `is_missing`, conversions are skipped, because there is no value to convert.
HandlerChain get_slot_handlers(const lang::Slot& slot, const std::string& path, const HandlerChain& drop,
                               const HandlerChain& outer, bool is_missing = false);
/// Returns the handlers of a `one per` row that the answer omits.
HandlerChain get_missing_row_handlers(const lang::OnePer& one_per, const std::string& element_path,
                                      const HandlerChain& list_handlers);
/// Returns the step that drops an element, followed by the handlers that apply if the drop makes `container` invalid.
HandlerChain get_drop_handlers(const lang::Type& container, const std::string& element_path,
                               const HandlerChain& container_handlers);
/// Returns the handlers of a violation of `rule` by the record at `path`.
HandlerChain get_rule_handlers(const lang::Record& record, const lang::Rule& rule, const std::string& path,
                               const HandlerChain& record_handlers);

std::string make_field_path(std::string path, const lang::Field& field);

}  // namespace gatelang::tooling
