// Records: their fields, rules and `else` clauses.

#include <fmt/format.h>

#include <algorithm>

#include "check/captures.hpp"
#include "check/checker.hpp"
#include "ir/type_queries.hpp"

namespace gatelang::lang {
namespace {

/// A field with a syntax error is still declared, so that its uses cause no further errors.
bool declares_field(const Node& member, const Source& source) {
  if (!member.is(NodeKind::error)) return !member.is(NodeKind::rule) && !member.is(NodeKind::spread);
  const std::string_view text = source.text().substr(member.begin);
  return !member.children.empty() &&
         (text.starts_with("let ") || (member[0].begin == member.begin && !text.starts_with("rule ")));
}

bool has_single_range(const Type& type) {
  const std::vector<const Type*> numbers =
      type.is(TypeKind::union_type) ? filter_alternatives(type, runtime::number_kinds) : std::vector{&type};
  return numbers.size() == 1 && numbers[0]->range.has_value();
}

bool defines_formula_name(const Field& field) {
  const FormulaType* formula = strip_nullable(*field.type).formula;
  return formula != nullptr && formula->name != nullptr;
}

bool is_computed(const Node& member) { return member.is(NodeKind::computed) || member.is(NodeKind::let); }

}  // namespace

std::pair<Type&, Record&> Checker::begin_record(const Node& node, std::string_view name) {
  Record& record = ir_.store(Record{.name = name, .span = get_span(node)});
  incomplete_records_.insert(&record);
  for (const Node* member : node.children) {
    if (member->is(NodeKind::spread)) declare_spread(record, *member);
    if (!declares_field(*member, *expressions_.source)) continue;
    const Node& key = (*member)[0];
    // A recursive use of the record sees this field as `any` until it is checked.
    if (!record.add_field({{&get_primitive_type(TypeKind::any)}, ir_.intern(key.text), get_span(key)})) {
      diagnostics_.add(get_span(key), fmt::format("the field {} is declared twice", quote_code(key.text)));
    }
    record.fields.back().is_hidden = member->is(NodeKind::let);
  }
  unit_.records.push_back(&record);
  return {ir_.store(Type{.kind = TypeKind::record, .name = name, .span = get_span(node), .record = &record}), record};
}

void Checker::check_members(Record& record, const Node& node, std::size_t inherited_count) {
  const Record* enclosing_record = context_.record;
  const TopLevelScope top_level(*this, expressions_.source);
  std::vector<const Variable*> outer_variables = top_level.saved_scope();
  std::erase_if(outer_variables, [&](const Variable* variable) {
    return record.find_field_or_let(variable->name) != nullptr || is_global_name(variable->name);
  });
  expressions_.scope = outer_variables;
  context_ = {.record = &record, .enclosing_record = enclosing_record, .outer_variable_count = outer_variables.size()};
  std::vector<std::size_t> own_rules;
  ++nesting_depth_;
  ++container_depth_;
  std::uint32_t preceding_field_count = 0;
  while (preceding_field_count < inherited_count)
    expressions_.scope.push_back(record.fields[preceding_field_count++].variable);
  for (const Node* member : node.children) {
    if (member->is(NodeKind::spread)) copy_spread_members(record, *member, preceding_field_count);
    if (member->is(NodeKind::rule)) {
      own_rules.push_back(record.rules.size());
      check_rule(record, *member, preceding_field_count);
    }
    if (declares_field(*member, *expressions_.source))
      check_field(record, record.fields[preceding_field_count++], *member);
  }
  --nesting_depth_;
  --container_depth_;
  incomplete_records_.erase(&record);
  record.captures = collect_captures(record, outer_variables);
  record.is_inlined = !record.captures.empty() || std::ranges::any_of(record.fields, defines_formula_name);

  std::unordered_set<std::string_view> seen_names;
  for (const Rule& rule : record.rules) {
    if (!seen_names.insert(rule.name).second)
      diagnostics_.add(rule.span, fmt::format("two rules are named {}", quote_code(rule.name)));
  }
  for (const std::size_t index : own_rules) {
    for (Rule::Assignment& assignment : record.rules[index].assignments) {
      const Field& field = record.fields[assignment.field];
      if (assignment.replacement.value == nullptr) continue;
      deferred_checks_.emplace_back(
          [this, &assignment, &field] { fold_fallback(assignment.replacement, *field.type); });
    }
  }
}

void Checker::check_field(Record& record, Field& field, const Node& node) {
  context_.field = &field;
  if (is_computed(node)) {
    field.computed = &expressions_.check(node[1]);
    field.type = field.computed->type;
    check_fallbacks(field, node, true);
    field.optional = field.has_fallback(Fallback::Kind::drop);
  } else if (node.is(NodeKind::field)) {
    field.optional = node.find_child(NodeKind::question) != nullptr;
    const Type& type = check_type(node[field.optional ? 2 : 1]);
    field.type = field.optional ? &make_blank_allowed(type) : &type;
    check_fallbacks(field, node, field.optional);
  } else if (node.is(NodeKind::amended)) {
    check_fallbacks(field, node, field.optional);
  } else {
    field.type = &get_primitive_type(TypeKind::unknown);
  }
  context_.field = nullptr;
  constexpr std::size_t max_fields = UINT16_MAX / 2;
  if (record.fields.size() > max_fields && &field == record.fields.data()) {
    diagnostics_.add(record.span, fmt::format("this record has {} fields, but can have at most {} fields",
                                              record.fields.size(), max_fields));
  }
  field.variable = &ir_.make_variable(field.key.text(), *field.type, field.span);
  expressions_.scope.push_back(field.variable);
  if (field.binding != nullptr) expressions_.scope.push_back(field.binding);
}

void Checker::check_fallbacks(Slot& slot, const Node& owner, bool may_drop) {
  for (const Node* else_clause : owner.children) {
    if (!else_clause->is(NodeKind::else_clause)) continue;
    const Node& action = (*else_clause)[0];
    Fallback fallback{.span = get_span(*else_clause)};
    if (slot.has_fallback(Fallback::Kind::drop))
      diagnostics_.add(fallback.span, "this `else` is unreachable, because `else drop` cannot fail");
    if (check_redact_clause(slot, action)) {
      fallback.kind = Fallback::Kind::redact;
    } else if (!action.is(NodeKind::keyword) && is_computed(owner)) {
      fallback.value = &expressions_.check(action);
    } else if (!action.is(NodeKind::keyword)) {
      check_conversion(fallback, action);
    } else if (action.text == "drop") {
      fallback.kind = Fallback::Kind::drop;
      if (!may_drop) {
        diagnostics_.add(fallback.span, "only a list's element, a map's value or an optional field can be dropped",
                         "make the field optional with `?`, or write `else drop` inside the brackets of the list");
      }
    } else {
      fallback.kind = Fallback::Kind::clamp;
      const bool clampable = !is_computed(owner) && (slot.type->is(TypeKind::unknown) || has_single_range(*slot.type));
      if (!clampable)
        diagnostics_.add(fallback.span, "`else clamp` needs a number with a range, such as `number in 0..1`");
      if (!slot.fallbacks.empty()) diagnostics_.add(fallback.span, "`else clamp` must be the first `else`");
    }
    slot.fallbacks.push_back(fallback);
  }
  for (Fallback& fallback : slot.fallbacks) {
    if (fallback.value == nullptr) continue;
    if (is_computed(owner)) {
      expressions_.require_comparable(*fallback.value, *slot.type);
    } else {
      deferred_checks_.emplace_back([this, &fallback, &slot] { fold_fallback(fallback, *slot.type); });
    }
  }
}

void Checker::check_conversion(Fallback& fallback, const Node& node) {
  const Variable& it = ir_.make_variable("it", get_primitive_type(TypeKind::any), fallback.span);
  if (!expressions_.has_variable(it.name) && !is_global_name(it.name)) expressions_.scope.push_back(&it);
  fallback.value = &expressions_.check(node);
  if (!expressions_.scope.empty() && expressions_.scope.back() == &it) expressions_.scope.pop_back();
  if (reads_any_variable(*fallback.value, {&it})) fallback.it = &it;
}

bool Checker::is_global_name(std::string_view name) const {
  return values_.user.contains(name) || values_.standard.contains(name) || types_.user.contains(name);
}

bool Checker::is_declared_in_record(std::string_view name) const {
  return context_.record->find_field_or_let(name) != nullptr ||
         std::ranges::contains(std::span(expressions_.scope).subspan(context_.outer_variable_count), name,
                               &Variable::name);
}

void Checker::check_rule(Record& record, const Node& node, std::uint32_t preceding_field_count) {
  Rule rule{.name = node[0].text, .span = get_span(node[0]), .preceding_field_count = preceding_field_count};
  rule.test = &expressions_.check_as(node[1], runtime::accepts::boolean, "a rule");
  for (const Node* part : node.children.subspan(2)) {
    if (part->is(NodeKind::message))
      rule.message = &expressions_.check_as((*part)[0], runtime::accepts::text, "`message`");
    if (part->is(NodeKind::keyword)) (part->text == "warn" ? rule.warns : rule.escalates) = true;
    if (part->is(NodeKind::assignment)) check_assignment(record, rule, *part);
  }
  record.rules.push_back(std::move(rule));
}

void Checker::check_assignment(Record& record, Rule& rule, const Node& node) {
  const Span target = get_span(node[0]);
  const Field* field = record.find_field_or_let(node[0].text);
  const Expr* value = node.children.size() > 1 ? &expressions_.check(node[1]) : nullptr;
  if (field == nullptr) {
    const Type self{
        .kind = TypeKind::record, .name = record.name.empty() ? "this record" : record.name, .record = &record};
    return expressions_.report_unknown_field(self, node[0].text, target);
  }
  record_reference({target, field->span, field->type});
  if (field->variable == nullptr)
    return diagnostics_.add(target, fmt::format("the field {} is not checked yet", quote_code(node[0].text)),
                            explain_unusable(node[0].text));
  if (field->computed != nullptr)
    return diagnostics_.add(target, fmt::format("the computed field {} cannot be assigned", quote_code(node[0].text)));
  if (value == nullptr && !field->optional)
    return diagnostics_.add(
        target, fmt::format("only an optional field can be dropped, but {} is required", quote_code(node[0].text)),
        "make the field optional with `?`");
  const VariableSet changed = collect_dependent_variables(record, *field);
  const auto depends_on_field = [&](const Field& other) {
    return other.computed == nullptr && type_reads_any(*other.type, changed);
  };
  if (const auto reader = std::ranges::find_if(record.fields, depends_on_field); reader != record.fields.end()) {
    return diagnostics_.add(target,
                            fmt::format("{} cannot be assigned, because the type of {} has already read it",
                                        quote_code(node[0].text), quote_code(reader->key.text())),
                            "move this rule above that field");
  }
  const auto kind = value == nullptr ? Fallback::Kind::drop : Fallback::Kind::value;
  rule.assignments.push_back({record.get_slot(*field), {kind, get_span(node), value}});
}

}  // namespace gatelang::lang
