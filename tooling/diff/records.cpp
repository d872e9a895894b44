// Compares the fields, fallbacks and rules of two records.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <unordered_map>

#include "diff/comparison.hpp"
#include "ir/type_queries.hpp"

namespace gatelang::tooling::diff {
namespace {

bool is_fallible_operation(const lang::Expr& expr) {
  static constexpr std::array<std::string_view, 10> infallible_functions{"len",   "blank", "upper", "lower", "trim",
                                                                         "round", "floor", "ceil",  "abs",   "sum"};
  const auto is_nullable = [](const lang::Expr* operand) {
    return (lang::get_kind_mask(*operand->type) & runtime::null_or_absent_kinds) != 0;
  };
  const bool has_nullable_operand = std::ranges::any_of(expr.operands, is_nullable);
  switch (expr.kind) {
    case lang::ExprKind::arithmetic:
      for (std::size_t index = 1; index < expr.operands.size(); ++index) {
        if (expr.steps[index - 1].op >= runtime::Opcode::divide && !expr[index].has_constant_value()) return true;
      }
      return has_nullable_operand;
    case lang::ExprKind::element:
    case lang::ExprKind::call_function: return true;
    case lang::ExprKind::call:
      return has_nullable_operand || !std::ranges::contains(infallible_functions, expr.builtin->name);
    case lang::ExprKind::field: return has_nullable_operand && (expr.flags & lang::Expr::optional_chain) == 0;
    case lang::ExprKind::coalesce:
    case lang::ExprKind::is_type:
    case lang::ExprKind::present: return false;
    default: return has_nullable_operand;
  }
}

/// Returns true if `slot` has an `else VALUE` that is not a conversion, and so also handles a missing value.
bool has_default_value(const lang::Slot& slot) {
  return std::ranges::any_of(slot.fallbacks, [](const lang::Fallback& fallback) {
    return fallback.kind == lang::Fallback::Kind::value && fallback.it == nullptr;
  });
}

/// Returns true if evaluating the computed `field` can fail the record, as a division by zero does.
bool can_fail_to_compute(const lang::Field& field) {
  return !has_default_value(field) && lang::any_subexpression(*field.computed, is_fallible_operation);
}

std::string format_fallback(const lang::Fallback& fallback, CanonicalPrinter& printer) {
  if (fallback.kind == lang::Fallback::Kind::value) return printer.format_expression(*fallback.value);
  if (fallback.kind == lang::Fallback::Kind::redact) return "redact";
  return fallback.kind == lang::Fallback::Kind::drop ? "drop" : "clamp";
}

StringList format_fallbacks(const lang::Slot& slot, CanonicalPrinter& printer) {
  return format_each(slot.fallbacks,
                     [&](const lang::Fallback& fallback) { return "else " + format_fallback(fallback, printer); });
}

/// Returns an empty string for a field that the model writes.
std::string format_definition(const lang::Field& field, CanonicalPrinter& printer) {
  if (field.computed == nullptr) return {};
  StringList parts = format_fallbacks(field, printer);
  parts.insert(parts.begin(), printer.format_expression(*field.computed));
  return fmt::to_string(fmt::join(parts, " "));
}

std::string format_rule_handler(const lang::Rule& rule, const lang::Record& record, CanonicalPrinter& printer) {
  StringList assignments;
  for (const lang::Rule::Assignment& assignment : rule.assignments) {
    const std::string_view field = record.fields[assignment.field].key.text();
    assignments.push_back(
        assignment.replacement.value == nullptr
            ? fmt::format("drop {}", field)
            : fmt::format("{} = {}", field, printer.format_expression(*assignment.replacement.value)));
  }
  return rule.warns            ? "else warn"
         : rule.escalates      ? "else escalate"
         : assignments.empty() ? "a failure"
                               : fmt::format("else {}", fmt::join(assignments, ", "));
}

StringList get_field_order(const lang::Record& record) {
  StringList keys;
  for (const lang::Field& field : record.fields) {
    if (!field.is_hidden) keys.emplace_back(field.key.text());
  }
  return keys;
}

/// Returns the rules, and the fields that depend on other fields, in evaluation order.
StringList get_evaluation_order(const lang::Record& record) {
  const auto reads_fields = [](const lang::Fallback& fallback) {
    return fallback.value && !lang::is_constant(*fallback.value);
  };
  StringList steps;
  auto rule = record.rules.begin();
  for (std::size_t index = 0; index <= record.fields.size(); ++index) {
    for (; rule != record.rules.end() && rule->preceding_field_count <= index; ++rule)
      steps.push_back(fmt::format("rule {}", rule->name));
    if (index == record.fields.size()) break;
    const lang::Field& field = record.fields[index];
    if (field.computed != nullptr || std::ranges::any_of(field.fallbacks, reads_fields))
      steps.push_back(format_canonical(field.key));
  }
  return steps;
}

bool is_reordered(const StringList& before, const StringList& after) {
  return compute_difference(before, compute_difference(before, after)) !=
         compute_difference(after, compute_difference(after, before));
}

}  // namespace

void GuardComparer::compare_records(const ComparisonContext& context, const UnionAlternative& before,
                                    const UnionAlternative& after) {
  const lang::Record &old_record = *before.type->record, &new_record = *after.type->record;
  const OldNewPair<InheritedModifiers> modifiers{before.modifiers, after.modifiers};
  if (!is_first_visit(context, {&old_record, &new_record}, modifiers)) return;
  printers_.before.declare_bindings(old_record);
  printers_.after.declare_bindings(new_record);
  for (const lang::Field& field : old_record.fields) {
    if (field.is_hidden) compare_lets(context, &field, new_record.find_field_or_let(field.key.text()));
    if (field.is_hidden || new_record.find_field(field.key.text()) != nullptr) continue;
    const bool is_rejected = after.modifiers.strict && field.computed == nullptr;
    report_change(context.with_key(field.key).path, "field", "field removed",
                  context.get_widening_scope() | (is_rejected ? context.get_narrowing_scope() : BreakingScope::none));
  }
  for (const lang::Field& field : new_record.fields) {
    const lang::Field* existing = old_record.find_field(field.key.text());
    if (field.is_hidden) {
      compare_lets(context, old_record.find_field_or_let(field.key.text()), &field);
    } else if (existing != nullptr) {
      compare_fields(context.with_key(field.key), *existing, field, modifiers);
    } else {
      report_new_field(context.with_key(field.key), field);
    }
  }
  compare_additional_keys(context, {old_record.additional_properties, new_record.additional_properties}, modifiers);
  compare_rules(context, old_record, new_record);
  compare_order(context, old_record, new_record);
}

void GuardComparer::report_new_field(const ComparisonContext& context, const lang::Field& field) {
  if (field.computed != nullptr) {
    const bool may_fail = can_fail_to_compute(field);
    report_change(context.path, "field", may_fail ? "computed field added, which may fail" : "computed field added",
                  may_fail ? context.get_narrowing_scope() : BreakingScope::none);
  } else if (field.optional || has_default_value(field)) {
    report_change(context.path, "field", field.optional ? "optional field added" : "field added, with a fallback",
                  BreakingScope::none);
  } else {
    report_change(context.path, "field", "required field added", context.get_narrowing_scope());
  }
}

void GuardComparer::compare_fields(ComparisonContext context, const lang::Field& before, const lang::Field& after,
                                   OldNewPair<InheritedModifiers> modifiers) {
  const OldNewPair<std::string> computed = format_expressions({before.computed, after.computed});
  if (computed.has_changed() && after.computed == nullptr) {
    report_change(context.path, "computed", "no longer computed",
                  context.get_narrowing_scope() | BreakingScope::consumer);
  } else if (computed.has_changed()) {
    report_change(
        context.path, "computed",
        before.computed ? format_change(computed) : "now computed as " + quote_excerpt(computed.after),
        BreakingScope::consumer | (can_fail_to_compute(after) ? context.get_narrowing_scope() : BreakingScope::none));
  }
  compare_presence(context, {before.optional, after.optional});
  compare_fallbacks(context, before, after);
  // An unchanged expression can have a different type if its inputs changed, so its types are still compared.
  if (computed.has_changed()) return;
  if (after.computed != nullptr && context.producer == ValueProducer::model) context.producer = ValueProducer::guard;
  pending_tasks_.push_back({std::move(context), {before.type, after.type}, std::move(modifiers)});
}

void GuardComparer::compare_lets(const ComparisonContext& context, const lang::Field* before,
                                 const lang::Field* after) {
  const auto report_difference = [&](std::string_view change_text, BreakingScope breaks) {
    const std::string_view key = (after != nullptr ? after : before)->key.text();
    report_change(context.path, "let", fmt::format("let `{}`{}", key, change_text), breaks);
  };
  if (after == nullptr) return report_difference(" removed", BreakingScope::none);
  if (before == nullptr) {
    const bool may_fail = can_fail_to_compute(*after);
    return report_difference(may_fail ? " added, which may fail" : " added",
                             may_fail ? context.get_narrowing_scope() : BreakingScope::none);
  }
  const OldNewPair<std::string> texts{format_definition(*before, printers_.before),
                                      format_definition(*after, printers_.after)};
  if (texts.has_changed()) report_difference(": " + format_change(texts), context.get_scope(true, true));
}

void GuardComparer::compare_presence(const ComparisonContext& context, OldNewPair<bool> optional) {
  if (!optional.has_changed()) return;
  report_change(context.path, "optional", optional.after ? "now optional" : "now required",
                optional.after ? context.get_widening_scope() : context.get_narrowing_scope());
}

void GuardComparer::compare_fallbacks(const ComparisonContext& context, const lang::Slot& before,
                                      const lang::Slot& after) {
  const OldNewPair<StringList> texts{format_fallbacks(before, printers_.before),
                                     format_fallbacks(after, printers_.after)};
  // `clamp`, `drop`, `redact` and each conversion handle particular failures. A default value replaces any value.
  bool handles_less = false;
  for (std::size_t index = 0; index < before.fallbacks.size(); ++index) {
    const bool is_replaced = before.fallbacks[index].kind == lang::Fallback::Kind::value && has_default_value(after);
    handles_less = handles_less || (!is_replaced && !std::ranges::contains(texts.after, texts.before[index]));
  }
  report_fallbacks(context, texts, handles_less);
}

void GuardComparer::report_fallbacks(const ComparisonContext& context, const OldNewPair<StringList>& fallbacks,
                                     bool handles_less) {
  if (!fallbacks.has_changed()) return;
  const StringList &before = fallbacks.before, &after = fallbacks.after;
  const OldNewPair<std::string> texts{fmt::to_string(fmt::join(before, " ")), fmt::to_string(fmt::join(after, " "))};
  const std::string message = before.empty()  ? "added " + quote_excerpt(texts.after)
                              : after.empty() ? "removed " + quote_excerpt(texts.before)
                                              : format_change(texts);
  const bool is_strict_prefix = after.size() < before.size() && std::equal(after.begin(), after.end(), before.begin());
  report_change(context.path, "fallback", message,
                (handles_less || is_strict_prefix ? context.get_narrowing_scope() : BreakingScope::none) |
                    (is_strict_prefix ? BreakingScope::none : BreakingScope::consumer));
}

void GuardComparer::compare_rules(const ComparisonContext& context, const lang::Record& before,
                                  const lang::Record& after) {
  std::unordered_map<std::string_view, const lang::Rule*> old_by_name, new_by_name;
  for (const lang::Rule& rule : before.rules) old_by_name.emplace(rule.name, &rule);
  for (const lang::Rule& rule : after.rules) new_by_name.emplace(rule.name, &rule);
  std::multimap<std::string, const lang::Rule*> removed_by_test;
  for (const lang::Rule& rule : before.rules) {
    if (!new_by_name.contains(rule.name))
      removed_by_test.emplace(printers_.before.format_expression(*rule.test), &rule);
  }
  for (const lang::Rule& rule : after.rules) {
    const std::string test = printers_.after.format_expression(*rule.test);
    if (const auto existing = old_by_name.find(rule.name); existing != old_by_name.end()) {
      compare_rule(context, {&before, &after}, *existing->second, rule);
    } else if (const auto renamed = removed_by_test.extract(test)) {
      compare_rule(context, {&before, &after}, *renamed.mapped(), rule);
    } else {
      report_change(context.path, "rule", fmt::format("rule `{}` added: {}", rule.name, quote_excerpt(test)),
                    context.get_scope(!rule.warns, rule.escalates));
    }
  }
  for (const auto& [test, rule] : removed_by_test) {
    report_change(context.path, "rule", fmt::format("rule `{}` removed", rule->name),
                  rule->warns ? BreakingScope::none : context.get_widening_scope());
  }
}

void GuardComparer::compare_rule(const ComparisonContext& context, OldNewPair<const lang::Record*> records,
                                 const lang::Rule& before, const lang::Rule& after) {
  const auto report_difference = [&](std::string_view change_text, BreakingScope breaks) {
    report_change(context.path, "rule", fmt::format("rule `{}`: {}", after.name, change_text), breaks);
  };
  const BreakingScope narrowing_scope = after.warns ? BreakingScope::none : context.get_narrowing_scope();
  const BreakingScope widening_scope = before.warns ? BreakingScope::none : context.get_widening_scope();
  if (before.name != after.name)
    report_difference(fmt::format("renamed from `{}`, which changes the `code` of a result", before.name),
                      context.get_widening_scope());
  if (const auto tests = format_expressions({before.test, after.test}); tests.has_changed())
    report_difference(format_change(tests), narrowing_scope | widening_scope);
  if (format_expressions({before.message, after.message}).has_changed())
    report_difference("its message changed", BreakingScope::none);
  const OldNewPair<std::string> handlers{format_rule_handler(before, *records.before, printers_.before),
                                         format_rule_handler(after, *records.after, printers_.after)};
  if (!handlers.has_changed()) return;
  const bool rejects_less = after.escalates && before.assignments.empty();
  const bool rejects_more = before.warns || (!after.warns && after.assignments.empty() && !rejects_less);
  // `escalated` is an outcome that the consumer has to handle, or that it relies on.
  const bool allows_new_values = after.warns || !after.assignments.empty() || before.escalates || after.escalates;
  report_difference("its failure handling " + format_change(handlers),
                    (rejects_more ? narrowing_scope : BreakingScope::none) |
                        (allows_new_values ? context.get_widening_scope() : BreakingScope::none));
}

void GuardComparer::compare_order(const ComparisonContext& context, const lang::Record& before,
                                  const lang::Record& after) {
  if (is_reordered(get_field_order(before), get_field_order(after))) {
    report_change(context.path, "order", "the field order changed", BreakingScope::none);
  }
  if (!is_reordered(get_evaluation_order(before), get_evaluation_order(after))) return;
  // The order is observable only if a rule assigns a field.
  const bool assigns =
      std::ranges::any_of(after.rules, [](const lang::Rule& rule) { return !rule.assignments.empty(); });
  report_change(context.path, "order", "the evaluation order of rules and computed fields changed",
                context.get_scope(assigns, assigns));
}

}  // namespace gatelang::tooling::diff
