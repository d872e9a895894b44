// `...Base`, which copies the checked fields and rules of one record into another.

#include <fmt/format.h>

#include <algorithm>

#include "check/checker.hpp"
#include "ir/type_queries.hpp"

namespace gatelang::lang {
namespace {

/// Returns the constraint that `type` has beyond its fields and rules, or an empty string.
std::string_view find_record_modifier(const Type& type) {
  if (type.schema != nullptr) return "its JSON Schema";
  if (!type.conditions.empty()) return "its `where`";
  if (type.junk != nullptr) return "its `junk`";
  if (type.strict) return "its `strict`";
  return type.exact ? "its `exact`" : "";
}

}  // namespace

const Record* Checker::find_base_record(const Node& name) {
  const Span span = get_span(name);
  const Symbol* symbol = find_symbol(types_, span);
  const Type* type = symbol != nullptr ? symbol->type : &check_type_name(name);
  if (type == nullptr || type->is(TypeKind::recursion) || incomplete_records_.contains(type->record)) {
    diagnostics_.add(span, fmt::format("{} cannot be spread inside its own definition", quote_code(name.text)),
                     "move the shared fields to another record type");
  } else if (type->is(TypeKind::unknown)) {
    return nullptr;
  } else if (!type->is(TypeKind::record)) {
    diagnostics_.add(
        span, fmt::format("`...` needs a record type, but {} is {}", quote_code(name.text), describe_shape(*type)));
  } else if (const std::string_view modifier = find_record_modifier(*type); !modifier.empty()) {
    diagnostics_.add(span,
                     fmt::format("{} cannot be spread, because {} would be lost", quote_code(name.text), modifier),
                     "`...` copies only fields and rules; spread a plain record, and write modifiers on the result");
  } else {
    return type->record;
  }
  return nullptr;
}

void Checker::declare_spread(Record& record, const Node& node) {
  const Record* base = find_base_record(node[0]);
  if (base == nullptr) return;
  constexpr std::size_t max_spread_members = 200'000;
  spread_member_count_ += base->fields.size() + base->rules.size();
  if (spread_member_count_ > max_spread_members) {
    return diagnostics_.add(get_span(node),
                            fmt::format("`...` copies more than {} fields and rules in total", max_spread_members));
  }
  spread_records_.emplace(&node, base);
  for (const Field& field : base->fields) {
    Field placeholder{{&get_primitive_type(TypeKind::any)}, field.key, field.span};
    placeholder.is_hidden = field.is_hidden;
    if (record.add_field(std::move(placeholder))) continue;
    diagnostics_.add(get_span(node), fmt::format("the field {} is declared twice: {} also has it",
                                                 quote_code(field.key.text()), quote_code(node[0].text)));
  }
}

void Checker::copy_spread_members(Record& record, const Node& node, std::uint32_t& field_count) {
  const auto entry = spread_records_.find(&node);
  if (entry == spread_records_.end()) return;
  const Record& base = *entry->second;
  const std::uint32_t first_field = field_count;
  const std::size_t first_rule = record.rules.size();
  for (const Field& field : base.fields) {
    if (field.binding != nullptr && is_declared_in_record(field.binding->name)) {
      diagnostics_.add(get_span(node), fmt::format("{}, which {} binds with `as`, is already declared in this record",
                                                   quote_code(field.binding->name), quote_code(node[0].text)));
    }
    record.fields[field_count++] = field;
    expressions_.scope.push_back(field.variable);
    if (field.binding != nullptr) expressions_.scope.push_back(field.binding);
  }
  for (Rule rule : base.rules) {
    rule.preceding_field_count += first_field;
    for (Rule::Assignment& assignment : rule.assignments) assignment.field += first_field;
    record.rules.push_back(std::move(rule));
  }
  // The fallbacks of `base` are folded by deferred checks, which run before this one.
  deferred_checks_.emplace_back([&record, &base, first_field, first_rule] {
    for (std::size_t index = 0; index < base.fields.size(); ++index)
      std::ranges::copy(base.fields[index].fallbacks, record.fields[first_field + index].fallbacks.begin());
    for (std::size_t index = 0; index < base.rules.size(); ++index) {
      auto copy = record.rules[first_rule + index].assignments.begin();
      for (const Rule::Assignment& original : base.rules[index].assignments)
        (copy++)->replacement = original.replacement;
    }
  });
}

const Checker::Symbol* Checker::find_blocked_type(std::string_view name) const {
  const auto find_user_type = [&](std::string_view type_name) -> const Symbol* {
    const auto entry = types_.user.find(type_name);
    return entry == types_.user.end() ? nullptr : entry->second;
  };
  const Symbol* root = find_user_type(name);
  if (root == nullptr || root->state != Symbol::ResolutionState::unresolved) return nullptr;
  std::unordered_set<const Symbol*> visited{root};
  for (std::vector<const Symbol*> pending{root}; !pending.empty();) {
    const Symbol& symbol = *pending.back();
    pending.pop_back();
    if (symbol.state == Symbol::ResolutionState::resolving) return root;
    if (symbol.state == Symbol::ResolutionState::resolved || !symbol.syntax->is(NodeKind::type_declaration)) continue;
    const Node& type = symbol.syntax->last();
    const Node* record = type.is(NodeKind::refined) ? type.find_child(NodeKind::record_type) : &type;
    if (record == nullptr) continue;
    for (const Node* member : record->children) {
      const Symbol* base = member->is(NodeKind::spread) ? find_user_type((*member)[0].text) : nullptr;
      if (base != nullptr && visited.insert(base).second) pending.push_back(base);
    }
  }
  return nullptr;
}

}  // namespace gatelang::lang
