// Compares the modifiers and constraints of two types of the same family.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <iterator>
#include <utility>

#include "diff/comparison.hpp"
#include "ir/free_text.hpp"
#include "ir/type_queries.hpp"
#include "values/number.hpp"

namespace gatelang::tooling::diff {
namespace {

/// Returns `format_version(version, printer)` for both versions.
template <class Version, class FormatVersion>
OldNewPair<StringList> format_pair(const Version& before, const Version& after, OldNewPair<CanonicalPrinter>& printers,
                                   FormatVersion format_version) {
  return {format_version(before, printers.before), format_version(after, printers.after)};
}

std::string format_key_clause(runtime::Value key) {
  return key.is(runtime::Kind::string) ? fmt::format(" by {}", key.text()) : "";
}

std::string format_table(const lang::Table& table, CanonicalPrinter& printer) {
  return printer.format_expression(*table.rows) + format_key_clause(table.spec.key);
}

/// Returns the sign of `after - before`. An absent bound is an infinity with the sign `unbounded_sign`.
int compare_bound(runtime::Value before, runtime::Value after, int unbounded_sign) {
  if (before.is(runtime::Kind::absent)) return after.is(runtime::Kind::absent) ? 0 : -unbounded_sign;
  return after.is(runtime::Kind::absent) ? unbounded_sign : runtime::compare_numbers(after, before);
}

runtime::Range get_size_range(const lang::Type& type) {
  runtime::Range size = type.size.value_or(runtime::Range());
  if (size.low.is(runtime::Kind::absent)) size.low = runtime::Value::integer(0);
  return size;
}

std::string format_junk_matcher(const runtime::JunkRule& rule) {
  return (rule.pattern ? format_canonical(*rule.pattern) : std::to_string(rule.repeats)) +
         (rule.unless ? " unless " + format_canonical(*rule.unless) : "") +
         fmt::format(" checksum {}", std::to_underlying(rule.checksum));
}

/// Returns the names of the `patterns` whose matcher does not occur in `others`.
StringList find_unmatched_junk_names(const lang::JunkPatterns& patterns, const lang::JunkPatterns& others) {
  std::set<std::string> matchers;
  for (const lang::JunkPattern* other : others) matchers.insert(format_junk_matcher(other->rule));
  StringList names;
  for (const lang::JunkPattern* pattern : patterns) {
    if (!matchers.contains(format_junk_matcher(pattern->rule))) names.push_back(pattern->rule.name);
  }
  return names;
}

StringList get_junk_names(const lang::JunkPatterns& patterns) {
  return format_each(patterns, [](const lang::JunkPattern* pattern) { return pattern->rule.name; });
}

StringList format_set_members(const UnionAlternative& alternative) {
  return format_each(alternative.members, [](runtime::Value member) { return format_canonical(member); });
}

StringList format_patterns(const lang::Type& type) {
  return format_each(type.patterns, [](const auto& pattern) { return "matches " + format_canonical(*pattern); });
}

StringList format_conditions(const UnionAlternative& alternative, CanonicalPrinter& printer) {
  return format_each(alternative.conditions, [&](const lang::Condition& condition) {
    return "where " + printer.format_expression(*condition.test);
  });
}

/// Returns each condition of `alternative` with its message.
StringList format_condition_messages(const UnionAlternative& alternative, CanonicalPrinter& printer) {
  return format_each(alternative.conditions, [&](const lang::Condition& condition) {
    return printer.format_expression(*condition.test) + " message " +
           (condition.message == nullptr ? "" : printer.format_expression(*condition.message));
  });
}

StringList format_sources(const lang::Type& type, lang::StringConstraint::Kind kind, CanonicalPrinter& printer) {
  StringList sources;
  for (const lang::StringConstraint& constraint : type.constraints) {
    if (constraint.kind != kind) continue;
    sources.push_back((kind == lang::StringConstraint::Kind::quote ? "quote from " : "sql over ") +
                      printer.format_expression(*constraint.arguments.front()));
  }
  return sources;
}

const lang::FreeTextRules& get_free_text_rules(const lang::Type& type) {
  static const lang::FreeTextRules no_rules;
  const lang::FreeTextRules* rules = lang::find_free_text_rules(type);
  return rules == nullptr ? no_rules : *rules;
}

StringList format_link_lists(const lang::FreeTextRules& rules, CanonicalPrinter& printer) {
  return format_each(rules.link_lists, [&](const lang::FreeTextRules::LinkList& list) {
    return "links in " + printer.format_expression(*list.urls);
  });
}

StringList format_citation_lists(const lang::FreeTextRules& rules, CanonicalPrinter& printer) {
  return format_each(rules.citation_lists, [&](const lang::FreeTextRules::CitationList& list) {
    return "cites " + printer.format_expression(*list.rows) + format_key_clause(list.key);
  });
}

StringList format_unique_constraints(const lang::Type& type) {
  return format_each(type.unique,
                     [](const lang::UniqueConstraint& unique) { return "unique" + format_key_clause(unique.key); });
}

StringList format_one_per(const lang::Type& type, CanonicalPrinter& printer) {
  return type.one_per == nullptr ? StringList{} : StringList{"one per " + format_table(*type.one_per->table, printer)};
}

StringList format_fill(const lang::OnePer& one_per, CanonicalPrinter& printer) {
  return one_per.fill == nullptr ? StringList{} : StringList{"fill " + printer.format_expression(*one_per.fill)};
}

StringList format_ref(const lang::Table& table, CanonicalPrinter& printer) {
  return {"ref " + format_table(table, printer)};
}

StringList get_function_names(const lang::FormulaType& formula) {
  const auto get_name = [](const auto* function) { return std::string(function->name); };
  StringList names = format_each(formula.functions, get_name);
  std::ranges::transform(formula.declared_functions, std::back_inserter(names), get_name);
  return names;
}

std::string format_formula_inputs(const lang::FormulaType& formula, CanonicalPrinter& printer) {
  if (formula.input_list != nullptr) {
    const std::string typed =
        formula.type_key.is(runtime::Kind::string) ? fmt::format(" typed {}", formula.type_key.text()) : "";
    return "over " + printer.format_expression(*formula.input_list) + format_key_clause(formula.name_key) + typed;
  }
  std::set<std::string> inputs;
  if (formula.input_record != nullptr) {
    for (const lang::Field& field : formula.input_record->fields) {
      inputs.insert(
          fmt::format(" {}{}: {}", field.key.text(), field.optional ? "?" : "", lang::describe_shape(*field.type)));
    }
  }
  return fmt::format("over {{{} }}", fmt::join(inputs, ""));
}

StringList format_formula_clauses(const lang::FormulaType& formula, CanonicalPrinter& printer) {
  StringList clauses{format_formula_inputs(formula, printer)};
  if (formula.result_type != nullptr) clauses.push_back("returns " + lang::describe_shape(*formula.result_type));
  // `defines` adds inputs to the later formulas.
  if (formula.name != nullptr) clauses.front() += " defines " + printer.format_expression(*formula.name);
  if (formula.examples != nullptr) clauses.push_back("examples " + printer.format_expression(*formula.examples));
  if (!formula.samples.is(runtime::Kind::list)) return clauses;
  for (const runtime::Value sample : formula.samples.items()) clauses.push_back("sample " + format_canonical(sample));
  return clauses;
}

}  // namespace

void GuardComparer::compare_alternatives(const ComparisonContext& context, const UnionAlternative& before,
                                         const UnionAlternative& after) {
  const lang::Type &old_type = *before.type, &new_type = *after.type;
  compare_modifiers(context, before, after);
  compare_schemas(context, before, after);
  if (old_type.kind != new_type.kind) {
    report_change(context.path, "type",
                  fmt::format("was {}, is now {}", lang::describe_shape(old_type), lang::describe_shape(new_type)),
                  after.is(lang::TypeKind::integer) ? context.get_narrowing_scope() : context.get_widening_scope());
  }
  if (after.is(lang::TypeKind::string) && before.allows_blank() != after.allows_blank()) {
    report_change(context.path, "blank", after.allows_blank() ? "may now be blank" : "may no longer be blank",
                  after.allows_blank() ? context.get_widening_scope() : context.get_narrowing_scope());
  }
  compare_bounds(context, "range",
                 {old_type.range.value_or(runtime::Range()), new_type.range.value_or(runtime::Range())});
  compare_bounds(context, "size", {get_size_range(old_type), get_size_range(new_type)});
  compare_allowed_values(context, "set", "members", {format_set_members(before), format_set_members(after)});
  compare_constraints(context, "pattern", {format_patterns(old_type), format_patterns(new_type)});
  compare_conditions(context, before, after);
  if (after.is(lang::TypeKind::string)) compare_string_constraints(context, old_type, new_type);

  if (after.is(lang::TypeKind::record)) compare_records(context, before, after);
  if (after.is(lang::TypeKind::list) || after.is(lang::TypeKind::map)) compare_collections(context, before, after);
  if (after.is(lang::TypeKind::formula)) compare_formulas(context, *old_type.formula, *new_type.formula);
  if (after.is(lang::TypeKind::ref)) compare_refs(context, *old_type.table, *new_type.table);
}

void GuardComparer::compare_conditions(const ComparisonContext& context, const UnionAlternative& before,
                                       const UnionAlternative& after) {
  const OldNewPair<StringList> tests = format_pair(before, after, printers_, format_conditions);
  compare_constraints(context, "condition", tests);
  const OldNewPair<StringList> messages = format_pair(before, after, printers_, format_condition_messages);
  if (compute_difference(messages.after, messages.before).size() > compute_difference(tests.after, tests.before).size())
    report_change(context.path, "condition", "the message of a condition changed", BreakingScope::none);
}

void GuardComparer::compare_string_constraints(const ComparisonContext& context, const lang::Type& before,
                                               const lang::Type& after) {
  const auto format_source_pair = [&](lang::StringConstraint::Kind kind) {
    return OldNewPair<StringList>{format_sources(before, kind, printers_.before),
                                  format_sources(after, kind, printers_.after)};
  };
  compare_constraints(context, "quote", format_source_pair(lang::StringConstraint::Kind::quote));
  compare_constraints(context, "sql", format_source_pair(lang::StringConstraint::Kind::sql));
  const lang::FreeTextRules &old_rules = get_free_text_rules(before), &new_rules = get_free_text_rules(after);
  compare_pattern_lists(context.path, "without", old_rules.patterns, new_rules.patterns);
  compare_constraints(context, "links", format_pair(old_rules, new_rules, printers_, format_link_lists));
  compare_constraints(context, "cites", format_pair(old_rules, new_rules, printers_, format_citation_lists));
}

void GuardComparer::compare_modifiers(const ComparisonContext& context, const UnionAlternative& before,
                                      const UnionAlternative& after) {
  const InheritedModifiers &old_modifiers = before.modifiers, &new_modifiers = after.modifiers;
  if (after.is(lang::TypeKind::record) && old_modifiers.strict != new_modifiers.strict) {
    report_change(context.strict_origin_path, "strict",
                  new_modifiers.strict ? "unknown keys are now rejected" : "unknown keys are now dropped",
                  new_modifiers.strict ? context.get_narrowing_scope() : BreakingScope::none);
  }
  if (context.producer != ValueProducer::model) return;
  if (old_modifiers.exact != new_modifiers.exact) {
    report_change(context.exact_origin_path, "coercion",
                  new_modifiers.exact ? "coercion is now off" : "coercion is now on",
                  new_modifiers.exact ? BreakingScope::model : BreakingScope::none);
  }
  if (after.is(lang::TypeKind::string) || after.is(lang::TypeKind::any))
    compare_pattern_lists(context.junk_origin_path, "junk", old_modifiers.junk, new_modifiers.junk);
}

void GuardComparer::compare_pattern_lists(const std::string& path, std::string_view kind,
                                          const lang::JunkPatterns& before, const lang::JunkPatterns& after) {
  // Most string fields share the same long lists, so each pair is compared once.
  if (!compared_pattern_lists_.emplace(path, kind, before, after).second) return;
  const auto report_difference = [&](const StringList& names, std::string_view change_text, BreakingScope breaks) {
    if (!names.empty())
      report_change(
          path, kind,
          fmt::format("{} patterns {}: {}", kind == "junk" ? kind : "`without`", change_text, format_list(names)),
          breaks);
  };
  const StringList old_only = find_unmatched_junk_names(before, after),
                   new_only = find_unmatched_junk_names(after, before);
  const StringList removed = compute_difference(old_only, new_only);
  report_difference(compute_difference(new_only, old_only), "added", BreakingScope::model);
  report_difference(removed, "removed", BreakingScope::consumer);
  report_difference(compute_difference(old_only, removed), "changed", BreakingScope::both);
  // A pattern's name is the `code` of a result, so renaming it breaks the consumer.
  report_difference(compute_difference(compute_difference(get_junk_names(before), get_junk_names(after)), old_only),
                    "renamed", BreakingScope::consumer);
}

void GuardComparer::compare_bounds(const ComparisonContext& context, std::string_view kind,
                                   OldNewPair<runtime::Range> ranges) {
  const int low = compare_bound(ranges.before.low, ranges.after.low, -1);
  const int high = compare_bound(ranges.before.high, ranges.after.high, 1);
  if (low == 0 && high == 0) return;
  const auto format_range = [](const runtime::Range& range) {
    return range.low.is(runtime::Kind::absent) && range.high.is(runtime::Kind::absent)
               ? "unbounded"
               : quote_excerpt(range.to_string());
  };
  report_change(context.path, kind,
                fmt::format("the {} was {}, is now {}", kind, format_range(ranges.before), format_range(ranges.after)),
                context.get_scope(low > 0 || high < 0, low < 0 || high > 0));
}

/// Each of `texts` is an allowed value, so adding one widens the type.
void GuardComparer::compare_allowed_values(const ComparisonContext& context, std::string_view kind,
                                           std::string_view noun, const OldNewPair<StringList>& texts) {
  const StringList removed = compute_difference(texts.before, texts.after),
                   added = compute_difference(texts.after, texts.before);
  if (!removed.empty())
    report_change(context.path, kind, fmt::format("{} removed: {}", noun, format_list(removed)),
                  context.get_narrowing_scope());
  if (!added.empty())
    report_change(context.path, kind, fmt::format("{} added: {}", noun, format_list(added)),
                  context.get_widening_scope());
}

/// Adding a constraint narrows the type. Constraints are compared as text, with no implication analysis.
void GuardComparer::compare_constraints(const ComparisonContext& context, std::string_view kind,
                                        const OldNewPair<StringList>& constraints) {
  const StringList removed = compute_difference(constraints.before, constraints.after),
                   added = compute_difference(constraints.after, constraints.before);
  if (removed.size() == 1 && added.size() == 1) {
    return report_change(context.path, kind, format_change({removed[0], added[0]}),
                         context.get_narrowing_scope() | context.get_widening_scope());
  }
  if (!removed.empty())
    report_change(context.path, kind, "removed " + format_list(removed), context.get_widening_scope());
  if (!added.empty()) report_change(context.path, kind, "added " + format_list(added), context.get_narrowing_scope());
}

void GuardComparer::compare_collections(const ComparisonContext& context, const UnionAlternative& before,
                                        const UnionAlternative& after) {
  const lang::Type &old_type = *before.type, &new_type = *after.type;
  compare_constraints(context, "unique", {format_unique_constraints(old_type), format_unique_constraints(new_type)});
  compare_constraints(context, "one_per", format_pair(old_type, new_type, printers_, format_one_per));
  if (old_type.one_per != nullptr && new_type.one_per != nullptr) {
    report_fallbacks(context, format_pair(*old_type.one_per, *new_type.one_per, printers_, format_fill));
  }

  const OldNewPair<InheritedModifiers> modifiers{before.modifiers, after.modifiers};
  const ComparisonContext element = context.with_segment(after.is(lang::TypeKind::map) ? ".*" : "[]");
  const auto has_container_elements = [](const lang::Type& type) {
    return (lang::get_kind_mask(*type.element->type) &
            runtime::make_kind_mask(runtime::Kind::list, runtime::Kind::object)) != 0;
  };
  if (has_container_elements(new_type) && !is_first_visit(context, {old_type.element, new_type.element}, modifiers))
    return;
  compare_fallbacks(element, *old_type.element, *new_type.element);
  if (after.is(lang::TypeKind::map))
    pending_tasks_.push_back({context.with_segment("(keys)"), {old_type.key, new_type.key}, modifiers});
  pending_tasks_.push_back({element, {old_type.element->type, new_type.element->type}, modifiers});
}

void GuardComparer::compare_refs(ComparisonContext context, const lang::Table& before, const lang::Table& after) {
  compare_constraints(context, "ref", format_pair(before, after, printers_, format_ref));
  // The output of a `ref` is an id from the host's data, so the key type affects the consumer.
  if (context.producer == ValueProducer::host) return;
  context.producer = ValueProducer::guard;
  pending_tasks_.push_back({context, {before.key_type, after.key_type}});
}

void GuardComparer::compare_formulas(const ComparisonContext& context, const lang::FormulaType& before,
                                     const lang::FormulaType& after) {
  compare_constraints(context, "formula", format_pair(before, after, printers_, format_formula_clauses));
  compare_allowed_values(context, "formula", "functions", {get_function_names(before), get_function_names(after)});
  if (before.result_type != nullptr && after.result_type != nullptr) {
    pending_tasks_.push_back({context.with_segment("(result)"), {before.result_type, after.result_type}});
  }
}

}  // namespace gatelang::tooling::diff
