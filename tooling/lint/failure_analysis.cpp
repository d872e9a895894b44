#include "lint/failure_analysis.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "ir/free_text.hpp"
#include "ir/type_queries.hpp"
#include "json/value_formatting.hpp"
#include "lint/handler_chain.hpp"
#include "lint/lint_context.hpp"

namespace gatelang::tooling {
namespace {

/// The path of a value in the output, and the settings that it inherits from enclosing values.
struct ValueContext {
  std::string path = "$";
  std::string variant = {};
  /// The handlers of a failure at `path`.
  HandlerChain handlers = {};
  /// For a field, the handlers that apply if the answer omits it.
  HandlerChain missing_handlers = {};
  bool coerces = true;
  bool strict = false;
  lang::JunkPatterns junk = {};

  ValueContext with_modifiers(const lang::Type& type) const {
    ValueContext inner = *this;
    inner.coerces = coerces && !type.exact;
    inner.strict = strict || type.strict;
    if (type.junk != nullptr) inner.junk = type.junk->apply_to(junk);
    return inner;
  }
};

/// One alternative of a type, after flattening unions and resolving recursion.
struct Alternative {
  const lang::Type* type;
  ValueContext context;
};

void collect_alternatives(const lang::Type& type, const ValueContext& outer, std::vector<Alternative>& alternatives) {
  const ValueContext context = outer.with_modifiers(type);
  if (type.is(lang::TypeKind::recursion)) return collect_alternatives(**type.target, context, alternatives);
  if (type.is(lang::TypeKind::union_type)) {
    for (const lang::Type* alternative : type.alternatives) collect_alternatives(*alternative, context, alternatives);
  } else if (!std::ranges::contains(alternatives, &type, &Alternative::type)) {
    alternatives.push_back({&type, context});
  }
}

std::string describe_with_constraints(const lang::Type& type) {
  std::string description = lang::describe_alternatives(type, describe_with_constraints);
  if (description.empty()) description = lang::describe_expected(type);
  if (type.allow_blank && type.is(lang::TypeKind::string)) description += " that may be blank";
  if (type.range) description += " in " + type.range->to_string();
  if (type.size) description += " of size " + type.size->to_string();
  for (const auto& pattern : type.patterns)
    description += fmt::format(" that matches /{}/{}", pattern->source(), pattern->flags());
  for (const lang::StringConstraint& constraint : type.constraints) {
    if (constraint.free_text == nullptr) description += fmt::format(" ({})", constraint.span.summarize());
  }
  for (const lang::Condition& condition : type.conditions) {
    if (!type.is(lang::TypeKind::string) || type.name.empty())
      description += " where " + condition.test->span.summarize();
  }
  return description;
}

class FailureAnalyzer {
 public:
  std::vector<FieldFailureCases> analyze_guard(const lang::GuardDeclaration& guard) {
    const HandlerChain guard_handler = get_guard_handler(guard);
    const ValueContext root{.handlers = get_slot_handlers(guard.output, "$", guard_handler, guard_handler),
                            .coerces = !guard.exact,
                            .junk = guard.junk};
    begin_entry(root, guard.takes_text ? "text" : describe_with_constraints(*guard.output.type));
    add_case("unreadable", guard.takes_text ? "a failed call, or no text" : "a failed call, or no complete JSON value",
             guard_handler);
    if (!guard.takes_text)
      add_case("wrapped", "a surrounding code fence or prose", make_handler(Action::salvaged, "$", "salvaged"));
    if (guard.takes_text)
      add_case("reasoning", "reasoning or an end-of-turn token", make_handler(Action::salvaged, "$", "salvaged"));
    analyze_value(guard.output, root, nullptr);
    return std::move(entries_);
  }

 private:
  /// Limits the output: types that each use the next type twice have exponentially many paths.
  static constexpr std::size_t max_entry_count = 2000;
  static constexpr std::size_t max_depth = 24;

  void begin_entry(const ValueContext& context, std::string expected) {
    entries_.push_back({context.path, context.variant, std::move(expected), {}});
  }
  void add_case(std::string cause, std::string description, HandlerChain handlers) {
    entries_.back().cases.push_back({std::move(cause), std::move(description), std::move(handlers)});
  }
  bool has_case(std::string_view cause) const {
    return std::ranges::contains(entries_.back().cases, cause, &FailureCase::cause);
  }
  void add_coercion_case(const char* cause, const char* description, const ValueContext& context) {
    if (!context.coerces || has_case(cause)) return;
    add_case(cause, description, make_handler(Action::coerced, context.path, "coerced"));
  }

  /// Adds the cases of `slot` to the current entry, then adds entries for its children.
  void analyze_value(const lang::Slot& slot, const ValueContext& context, const lang::Field* field) {
    std::vector<Alternative> alternatives;
    collect_alternatives(*slot.type, context, alternatives);
    // A string is not coerced if an alternative accepts it unchanged.
    const bool accepts_any_string =
        std::ranges::any_of(alternatives, lang::is_unconstrained_string, &Alternative::type);
    for (const Alternative& alternative : alternatives) {
      if (!accepts_any_string) add_coercion_cases(*alternative.type, alternative.context);
      add_type_cases(*alternative.type, alternative.context, slot.has_fallback(lang::Fallback::Kind::clamp));
      add_string_cases(*alternative.type, alternative.context, slot.has_fallback(lang::Fallback::Kind::redact));
    }
    if (field != nullptr) add_absence_cases(*field, context.with_modifiers(*slot.type));
    add_case("other", "anything else", context.handlers);
    analyze_children(alternatives);
  }

  void add_coercion_cases(const lang::Type& type, const ValueContext& context) {
    if (type.kind <= lang::TypeKind::any) return;
    const runtime::KindMask kinds = lang::get_kind_mask(type);
    if ((kinds & runtime::number_kinds) != 0) add_coercion_case("quoted_number", "a number in quotes", context);
    if ((kinds & runtime::make_kind_mask(runtime::Kind::boolean)) != 0)
      add_coercion_case("quoted_bool", "true or false in quotes", context);
    if (type.is(lang::TypeKind::set) && (kinds & runtime::make_kind_mask(runtime::Kind::string)) != 0)
      add_coercion_case("letter_case", "another letter case, padding or word separator", context);
    if ((kinds & runtime::make_kind_mask(runtime::Kind::list, runtime::Kind::object)) != 0 && context.path != "$")
      add_coercion_case("quoted_json", "its JSON in quotes", context);
  }

  void add_type_cases(const lang::Type& type, const ValueContext& context, bool clamps) {
    const HandlerChain& failure = context.handlers;
    if (type.range && clamps) {
      add_case("out_of_range", "out of range",
               make_handler(Action::clamped, context.path, "clamped to " + type.range->to_string()));
    }
    if ((type.is(lang::TypeKind::string) || type.is(lang::TypeKind::any)) && !context.junk.empty())
      add_case("junk", "junk", failure);
    if (type.is(lang::TypeKind::list)) add_list_cases(type, context);
    if (type.is(lang::TypeKind::map)) {
      const bool drops = type.element->has_fallback(lang::Fallback::Kind::drop);
      add_case("bad_key", "a key that is not " + describe_with_constraints(*type.key),
               drops ? get_drop_handlers(type, context.path + ".*", failure) : failure);
    }
    if (type.is(lang::TypeKind::record)) add_record_cases(*type.record, context);
  }

  void add_string_cases(const lang::Type& type, const ValueContext& context, bool redacts) {
    for (const lang::StringConstraint& constraint : type.constraints) {
      if (constraint.kind == lang::StringConstraint::Kind::quote) {
        add_coercion_case("inexact_quote", "other spacing, letter case or typography than in the source", context);
        add_case("not_in_source", "text that is not in the source", context.handlers);
      } else if (constraint.kind == lang::StringConstraint::Kind::sql) {
        add_case("bad_query", "a query that is invalid, is not allowed or fails on the sample rows", context.handlers);
      }
    }
    const lang::FreeTextRules* rules = lang::find_free_text_rules(type);
    if (rules == nullptr) return;
    const HandlerChain handlers =
        redacts ? chain_handlers(make_handler(Action::redacted, context.path, "that span is redacted"),
                                 "if the remaining text fails too", context.handlers)
                : context.handlers;
    if (!rules->patterns.empty()) add_case("forbidden_text", "a match of a `without` list", handlers);
    if (!rules->link_lists.empty()) add_case("unknown_link", "a link to another URL", handlers);
    if (!rules->citation_lists.empty()) add_case("unknown_citation", "a citation of an unknown id", handlers);
  }

  void add_list_cases(const lang::Type& list, const ValueContext& context) {
    const std::string element = context.path + "[]";
    const HandlerChain dropped = make_handler(Action::dropped, element, "the later one is dropped");
    if (!list.unique.empty() || list.one_per != nullptr) {
      const bool drops = list.unique.empty() || list.element->has_fallback(lang::Fallback::Kind::drop);
      add_case("duplicate", "a repeated element", drops ? dropped : context.handlers);
    }
    if (list.one_per == nullptr) return;
    const std::string_view rows = list.one_per->table->spec.source;
    add_case("extra_row", fmt::format("a valid element that matches no row of {}", rows),
             make_handler(Action::dropped, element, "it is dropped"));
    add_case("out_of_order", "another order",
             make_handler(Action::reordered, context.path, fmt::format("put in the order of {}", rows)));
    add_case("missing_row", fmt::format("no answer for a row of {}", rows),
             get_missing_row_handlers(*list.one_per, element, context.handlers));
  }

  void add_record_cases(const lang::Record& record, const ValueContext& context) {
    if (record.additional_properties != nullptr && !context.strict) {
      if (!has_case("bad_extra_key"))
        add_case("bad_extra_key", "another key, with a value that the schema rejects", context.handlers);
    } else if (!has_case("unknown_key")) {
      add_case("unknown_key", context.strict ? "an unknown key" : "an unrelated key",
               context.strict ? context.handlers
                              : make_handler(Action::dropped, context.path + ".*", "that key is dropped"));
      if (!context.strict)
        add_case("misplaced_value", "an unknown key that may hold a field's value", context.handlers);
    }
    for (const lang::Field& field : record.fields) {
      if (!field.is_hidden || field.computed->has_constant_value()) continue;
      add_case(fmt::format("let {}", field.key.text()), fmt::format("let {} cannot be computed", field.key.text()),
               get_slot_handlers(field, make_field_path(context.path, field), context.handlers, context.handlers));
    }
    for (const lang::Rule& rule : record.rules) {
      add_case(fmt::format("rule {}", rule.name), fmt::format("violates {}", rule.name),
               get_rule_handlers(record, rule, context.path, context.handlers));
    }
    for (const DowngradeConflict& conflict : find_downgrade_conflicts(record)) {
      const std::string cause = fmt::format("rules {} {}", conflict.earlier->name, conflict.later->name);
      if (!has_case(cause))
        add_case(cause, fmt::format("violates both {} and {}", conflict.earlier->name, conflict.later->name),
                 context.handlers);
    }
  }

  void add_absence_cases(const lang::Field& field, const ValueContext& context) {
    if (!field.optional) return add_case("missing", "missing", context.missing_handlers);
    if (context.coerces && (lang::get_kind_mask(*field.type) & runtime::make_kind_mask(runtime::Kind::null)) == 0) {
      add_case("null", "null", make_handler(Action::coerced, context.path, "coerced to absent"));
    }
  }

  void analyze_children(const std::vector<Alternative>& alternatives) {
    std::vector<const lang::Type*> records;
    for (const Alternative& alternative : alternatives) {
      if (alternative.type->is(lang::TypeKind::record)) records.push_back(alternative.type);
    }
    const std::optional<lang::Discriminator> tag =
        records.size() > 1 ? lang::find_discriminator(records) : std::nullopt;
    for (auto [type, context] : alternatives) {
      if (type->element == nullptr && type->record == nullptr) continue;
      if (tag && type->record != nullptr) {
        const auto record_index = static_cast<std::size_t>(std::ranges::find(records, type) - records.begin());
        if (record_index == 0) analyze_tag(*tag, *type->record->find_field(tag->key.text()), context);
        context.variant += fmt::format("{} {} is {}", context.variant.empty() ? "when" : " and", tag->key.text(),
                                       runtime::format_alternatives(tag->values[record_index]));
      }
      if (!try_enter_container(*type, context)) continue;
      type->record != nullptr ? analyze_fields(*type->record, context, tag) : analyze_element(*type, context);
      container_stack_.pop_back();
    }
  }

  /// Pushes `type` on `container_stack_`. If it is already there or a limit is reached, adds an entry that says so and
  /// returns false.
  bool try_enter_container(const lang::Type& type, const ValueContext& context) {
    const void* identity = type.record != nullptr ? static_cast<const void*>(type.record) : type.element;
    const auto earlier = std::ranges::find(container_stack_, identity, &VisitedContainer::identity);
    if (earlier == container_stack_.end() && container_stack_.size() < max_depth && entries_.size() < max_entry_count) {
      container_stack_.push_back({identity, context.path});
      return true;
    }
    ValueContext children = context;
    children.path += type.is(lang::TypeKind::list) ? "[]" : ".*";
    begin_entry(children,
                earlier == container_stack_.end()
                    ? fmt::format("omitted: the limit is {} entries and {} levels", max_entry_count, max_depth)
                    : fmt::format("recursive: see {}", earlier->path));
    return false;
  }

  /// The discriminator selects the record, so an invalid one fails the union, regardless of the field's `else`.
  void analyze_tag(const lang::Discriminator& tag, const lang::Field& field, ValueContext context) {
    std::vector<runtime::Value> values;
    for (const auto& tag_values : tag.values) values.insert(values.end(), tag_values.begin(), tag_values.end());
    context.path = make_field_path(context.path, field);
    begin_entry(context, runtime::format_alternatives(values));
    add_coercion_cases(*field.type, context.with_modifiers(*field.type));
    add_case("missing", "missing", context.handlers);
    add_case("other", "anything else", context.handlers);
  }

  void analyze_element(const lang::Type& container, ValueContext context) {
    context.path += container.is(lang::TypeKind::list) ? "[]" : ".*";
    const HandlerChain drop = get_drop_handlers(container, context.path, context.handlers);
    context.handlers = get_slot_handlers(*container.element, context.path, drop, context.handlers);
    begin_entry(context, describe_with_constraints(*container.element->type));
    analyze_value(*container.element, context, nullptr);
  }

  void analyze_fields(const lang::Record& record, const ValueContext& owner,
                      const std::optional<lang::Discriminator>& tag) {
    for (const lang::Field& field : record.fields) {
      if (field.is_hidden || (tag && tag->key.text() == field.key.text())) continue;
      ValueContext context = owner;
      context.path = make_field_path(owner.path, field);
      const HandlerChain drop =
          make_handler(Action::dropped, context.path, fmt::format("the field {} is dropped", context.path));
      context.handlers = get_slot_handlers(field, context.path, drop, owner.handlers);
      if (field.computed == nullptr) {
        context.missing_handlers = get_slot_handlers(field, context.path, drop, owner.handlers, true);
        begin_entry(context, describe_with_constraints(*field.type) + (field.optional ? ", optional" : ""));
        analyze_value(field, context, &field);
        continue;
      }
      begin_entry(context, "computed as " + field.computed->span.summarize());
      add_case("written", "any value that the model writes",
               make_handler(Action::dropped, context.path, "replaced by the computed value"));
      if (!field.computed->has_constant_value()) add_case("not_computable", "it cannot be computed", context.handlers);
    }
  }

  struct VisitedContainer {
    const void* identity;
    std::string path;
  };
  std::vector<VisitedContainer> container_stack_;
  std::vector<FieldFailureCases> entries_;
};

}  // namespace

std::vector<FieldFailureCases> analyze_failures(const lang::GuardDeclaration& guard) {
  return FailureAnalyzer().analyze_guard(guard);
}

}  // namespace gatelang::tooling
