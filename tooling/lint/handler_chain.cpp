#include "lint/handler_chain.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "json/value_formatting.hpp"

namespace gatelang::tooling {
namespace {

bool can_fallback_fail(const lang::Fallback& fallback) {
  return fallback.value != nullptr && fallback.folded_value.is(runtime::Kind::absent) &&
         !fallback.value->has_constant_value();
}

}  // namespace

std::string make_field_path(std::string path, const lang::Field& field) {
  runtime::append_key_to_path(path, field.key.text());
  return path;
}

HandlerChain make_handler(Action action, const std::string& path, std::string description) {
  return {{{name(action), path}}, std::move(description)};
}

HandlerChain chain_handlers(HandlerChain first, std::string_view condition, const HandlerChain& next) {
  // A longer chain is unreadable, and the total output would be quadratic in the nesting depth.
  constexpr std::size_t max_step_count = 6;
  if (first.steps.size() + next.steps.size() > max_step_count) {
    first.description += fmt::format("; {}, the next enclosing `else` applies", condition);
    return first;
  }
  first.steps.insert(first.steps.end(), next.steps.begin(), next.steps.end());
  first.description += fmt::format("; {}, {}", condition, next.description);
  return first;
}

HandlerChain get_guard_handler(const lang::GuardDeclaration& guard) {
  if (guard.on_failure.value == nullptr) return make_handler(Action::rejected, "$", "the answer is rejected");
  return {{{name(Outcome::fallback), "$"}}, fmt::format("the guard returns its fallback ({})", name(guard.posture))};
}

HandlerChain get_slot_handlers(const lang::Slot& slot, const std::string& path, const HandlerChain& drop,
                               const HandlerChain& outer, bool is_missing) {
  HandlerChain handlers = outer;
  for (const lang::Fallback& fallback : slot.fallbacks | std::views::reverse) {
    if (fallback.kind == lang::Fallback::Kind::drop) handlers = drop;
    if (fallback.kind != lang::Fallback::Kind::value) continue;
    if (fallback.it != nullptr) {
      if (is_missing) continue;
      const std::string description = fmt::format("{} is converted by {}", path, fallback.value->span.summarize());
      handlers = chain_handlers(make_handler(Action::converted, path, description), "if that fails too", handlers);
      continue;
    }
    HandlerChain default_handler = make_handler(
        Action::defaulted, path, fmt::format("{} is defaulted to {}", path, fallback.value->span.summarize()));
    handlers = can_fallback_fail(fallback)
                   ? chain_handlers(std::move(default_handler), "if that value fails too", handlers)
                   : std::move(default_handler);
  }
  return handlers;
}

HandlerChain get_missing_row_handlers(const lang::OnePer& one_per, const std::string& element_path,
                                      const HandlerChain& list_handlers) {
  if (one_per.fill == nullptr) return list_handlers;
  return make_handler(Action::filled, element_path,
                      fmt::format("the row is filled with {}", one_per.fill->span.summarize()));
}

HandlerChain get_drop_handlers(const lang::Type& container, const std::string& element_path,
                               const HandlerChain& container_handlers) {
  HandlerChain drop = make_handler(
      Action::dropped, element_path,
      fmt::format("the {} {} is dropped", container.is(lang::TypeKind::map) ? "entry" : "element", element_path));
  if (container.one_per != nullptr) {
    return chain_handlers(std::move(drop), "if a row is then missing",
                          get_missing_row_handlers(*container.one_per, element_path, container_handlers));
  }
  const bool has_min_size = container.size && container.size->low_integer > 0;
  return has_min_size ? chain_handlers(std::move(drop), "if the size is then below the minimum", container_handlers)
                      : drop;
}

HandlerChain get_rule_handlers(const lang::Record& record, const lang::Rule& rule, const std::string& path,
                               const HandlerChain& record_handlers) {
  if (rule.warns) return make_handler(Action::warned, path, "kept, with a warning");
  if (rule.escalates) return make_handler(Action::escalated, path, "the answer is escalated, if nothing else fails");
  if (rule.assignments.empty()) return record_handlers;
  HandlerChain handlers{{}, "downgraded:"};
  for (const lang::Rule::Assignment& assignment : rule.assignments) {
    handlers.description +=
        fmt::format("{} {}", handlers.steps.empty() ? "" : ",", assignment.replacement.span.summarize());
    handlers.steps.push_back({name(Action::downgraded), make_field_path(path, record.fields[assignment.field])});
  }
  const bool may_fail = std::ranges::any_of(rule.assignments, can_fallback_fail, &lang::Rule::Assignment::replacement);
  return may_fail ? chain_handlers(std::move(handlers), "if that value fails too", record_handlers) : handlers;
}

}  // namespace gatelang::tooling
