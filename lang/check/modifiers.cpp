// Type modifiers: `in`, `size`, `matches`, `unique`, `where`, `junk`, `strict` and `exact`.

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "check/checker.hpp"
#include "ir/type_queries.hpp"
#include "json/value_formatting.hpp"
#include "values/number.hpp"

namespace gatelang::lang {

const Type& Checker::check_refined(const Node& node, const Type* base) {
  const Node* primary =
      *std::ranges::find_if(node.children, [](const Node* part) { return !part->is(NodeKind::keyword); });
  const Type& original = base != nullptr ? *base : check_type(*primary);
  if (original.is(TypeKind::unknown)) return original;
  Type& type = ir_.store(original);
  type.span = get_span(node);
  for (const Node* modifier : node.children) {
    if (modifier != primary) apply_modifier(type, *modifier);
  }
  return type;
}

bool Checker::require_kind(const Type& type, std::initializer_list<TypeKind> kinds, const Node& node,
                           std::string_view expected) {
  if (std::ranges::contains(kinds, type.kind)) return true;
  std::string hint;
  if (node.is(NodeKind::range) && (type.is(TypeKind::string) || type.element != nullptr))
    hint = "write `size` for a length";
  if (node.is(NodeKind::size) && get_kind_mask(type) == runtime::number_kinds)
    hint = "write `in` for a range of numbers";
  if (type.is(TypeKind::union_type)) hint = "write the modifier after the alternative that it applies to";
  diagnostics_.add(
      get_span(node),
      fmt::format("{} applies to {}, not to {}", quote_code(get_span(node).summarize()), expected, describe_type(type)),
      hint);
  return false;
}

void Checker::apply_modifier(Type& type, const Node& node) {
  using enum TypeKind;
  switch (node.kind) {
    case NodeKind::keyword: (node.text == "strict" ? type.strict : type.exact) = true; break;
    case NodeKind::junk_choice: {
      JunkSelection selection = check_junk_selection(node);
      if (type.junk != nullptr && selection.relative) {
        selection.changes.insert(selection.changes.begin(), type.junk->changes.begin(), type.junk->changes.end());
        selection.relative = type.junk->relative;
      }
      type.junk = &ir_.store(std::move(selection));
      break;
    }
    case NodeKind::range:
      if (require_kind(type, {integer, number}, node, "a number")) narrow_range(type.range, node, type.is(integer));
      break;
    case NodeKind::size:
      if (require_kind(type, {string, list, map}, node, "a string, a list or a map"))
        narrow_range(type.size, node, true);
      break;
    case NodeKind::matches:
      if (require_kind(type, {string}, node, "a string"))
        type.patterns.push_back(expressions_.compile_pattern(node[0]));
      break;
    case NodeKind::unique:
      if (require_kind(type, {list}, node, "a list")) add_unique_constraint(type, node);
      break;
    case NodeKind::one_per:
      if (require_kind(type, {list}, node, "a list")) add_one_per(type, node);
      break;
    case NodeKind::without:
    case NodeKind::links:
    case NodeKind::cites:
      if (require_kind(type, {string}, node, "a string")) add_free_text_rule(type, node);
      break;
    case NodeKind::where: add_condition(type, node); break;
    default: std::unreachable();
  }
}

void Checker::add_condition(Type& type, const Node& node) {
  const Variable& it = ir_.make_variable("it", type, get_span(node));
  expressions_.scope.push_back(&it);
  Condition condition{&it, &expressions_.check_as(node[0], runtime::accepts::boolean, "`where`")};
  if (const Node* message = node.find_child(NodeKind::message))
    condition.message = &expressions_.check_as((*message)[0], runtime::accepts::text, "`message`");
  type.conditions.push_back(condition);
  std::erase(expressions_.scope, &it);
}

Value Checker::check_bound(const Node& node, bool is_integer) {
  const Value bound = evaluate_constant(expressions_.check_as(node, runtime::accepts::number, "a bound"), "a bound");
  if (!bound.is_number()) return {};
  if (!is_integer) return bound;
  if (!runtime::is_integral(bound))
    diagnostics_.add(get_span(node),
                     fmt::format("this bound must be an integer, but it is {}", runtime::format_preview(bound)));
  const auto integer_bound = runtime::to_integer(bound);
  return integer_bound ? Value::integer(*integer_bound) : bound;
}

void Checker::narrow_range(std::optional<runtime::Range>& range, const Node& node, bool is_integer) {
  if (node.children.empty()) return diagnostics_.add(get_span(node), "a range needs at least one bound");
  Value low = range ? range->low : Value();
  Value high = range ? range->high : Value();
  for (const Node* end : node.children) {
    const bool is_exact = !end->is(NodeKind::low) && !end->is(NodeKind::high);
    const Value bound = check_bound(is_exact ? *end : (*end)[0], is_integer);
    if (!bound.is_number()) return;
    if (node.is(NodeKind::size) && runtime::get_sign(bound) < 0)
      diagnostics_.add(get_span(*end),
                       fmt::format("a size cannot be negative, but this is {}", runtime::format_preview(bound)));
    if (!end->is(NodeKind::high) && (!low.is_number() || runtime::compare_numbers(bound, low) > 0)) low = bound;
    if (!end->is(NodeKind::low) && (!high.is_number() || runtime::compare_numbers(bound, high) < 0)) high = bound;
  }
  if (low.is_number() && high.is_number() && runtime::compare_numbers(low, high) > 0) {
    return diagnostics_.add(
        get_span(node),
        fmt::format("this range is empty: the minimum {} exceeds the maximum {}", runtime::format_preview(low),
                    runtime::format_preview(high)),
        range ? fmt::format("the type is already limited to {}", range->to_string()) : "write the lower bound first");
  }
  range = runtime::Range::from_bounds(low, high);
}

void Checker::add_unique_constraint(Type& list, const Node& node) {
  UniqueConstraint unique{.key = {}, .span = get_span(node)};
  if (const Node* key = node.find_child(NodeKind::key)) {
    check_key(*list.element->type, (*key)[0], unique.key_slot);
    unique.key = ir_.intern((*key)[0].text);
  }
  list.unique.push_back(unique);
}

}  // namespace gatelang::lang
