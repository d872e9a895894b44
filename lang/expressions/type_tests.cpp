// Type-checks `value is Type`, and narrows the type of the value where the result of the test is known.

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "expressions/expression_checker.hpp"
#include "ir/type_queries.hpp"

namespace gatelang::lang {
namespace {

/// Whether two expressions are the same variable, given, or field of either.
bool is_same_path(const Expr& lhs, const Expr& rhs) {
  if (lhs.kind != rhs.kind) return false;
  if (lhs.is(ExprKind::field)) return lhs.value.text() == rhs.value.text() && is_same_path(lhs[0], rhs[0]);
  return (lhs.is(ExprKind::variable) && lhs.variable == rhs.variable) ||
         (lhs.is(ExprKind::given) && lhs.given == rhs.given);
}

bool has_constraints(const Type& type) {
  return type.range || type.size || !type.patterns.empty() || !type.conditions.empty() || !type.constraints.empty();
}

/// Whether every value of the non-union type `leaf` is a value of `type`.
bool is_subtype(const Type& leaf, const Type& type) {
  return std::ranges::any_of(flatten_union(type), [&](const Type* alternative) {
    if (alternative == &leaf || alternative->is(TypeKind::any)) return true;
    if (!alternative->name.empty()) return alternative->name == leaf.name;
    if (!alternative->is_primitive() || has_constraints(*alternative)) return false;
    if (alternative->is(TypeKind::integer) || alternative->is(TypeKind::date)) return leaf.is(alternative->kind);
    return (get_kind_mask(leaf) & ~get_kind_mask(*alternative)) == 0;
  });
}

/// Returns the alternatives of `type` that have a kind of `tested`.
std::vector<const Type*> collect_candidates(const Type& type, const Type& tested) {
  std::vector<const Type*> leaves = flatten_union(type);
  const runtime::KindMask kinds = get_kind_mask(tested);
  std::erase_if(leaves, [&](const Type* leaf) { return (get_kind_mask(*leaf) & kinds) == 0; });
  return leaves;
}

/// Whether `type` is `bool`, `number`, `string` or `null`, whose values are all the values of their kinds.
bool is_decided_by_kind(const Type& type) {
  return type.name.empty() && type.is_primitive() && !type.is(TypeKind::integer) && !type.is(TypeKind::date) &&
         !type.is(TypeKind::blank);
}

}  // namespace

const Expr& ExpressionChecker::check_type_test(const Node& node) {
  const Span span = get_span(node);
  const Expr& value = check(node[0]);
  if (is_formula()) {
    const Expr& right = check(node[2]);
    if (!right.constant_value.is(Kind::null))
      return report_error(get_span(node[1]), "in a formula, `is` can only test for null", "write `==` to compare");
    return make_comparison(value, node[1].op == Operator::is ? Operator::equal : Operator::not_equal, right, span);
  }
  if (!node[2].is(NodeKind::name) || node[2].text == "true" || node[2].text == "false")
    return report_error(get_span(node[2]), "`is` needs the name of a type", "write `==` to compare with a value");
  if (node[0].is(NodeKind::unary) && node[0][0].op == Operator::logical_not && !node[0].parenthesised)
    return report_error(get_span(node[0]), "this `!` negates only the value before `is`", "write `!(x is T)`");
  std::vector<Narrowing> narrowings = std::exchange(narrowings_, {});
  const Type* found = globals->find_type(node[2]);
  narrowings_ = std::move(narrowings);
  if (found == nullptr || found->is(TypeKind::unknown) || value.type->is(TypeKind::unknown))
    return make_error_node(span);

  const Type& type = resolve_type(*found);
  const std::vector<const Type*> candidates = collect_candidates(*value.type, type);
  // An optional field is absent, which counts as null, though its type has no such alternative.
  if (candidates.empty() && !type.is(TypeKind::null)) {
    return report_error(span, fmt::format("{} is {}, which can never be {}", quote_code(value.span.summarize()),
                                          describe_type(*value.type), describe_type(type)));
  }
  Expr& test = make_predicate(ExprKind::is_type, span, {&value});
  test.tested_type = &type;
  test.slot = type.is(TypeKind::null) ? runtime::null_or_absent_kinds : get_kind_mask(type);
  if (is_decided_by_kind(type) ||
      std::ranges::all_of(candidates, [&](const Type* leaf) { return is_subtype(*leaf, type); }))
    return test;

  test.variable = &ir_.make_variable("it", type, value.span);
  const Expr* refinement = make_refinement(make_variable_use(*test.variable, value.span), type, candidates);
  if (refinement == nullptr) {
    return report_error(span,
                        fmt::format("`is` cannot tell {} from the other values that {} can have",
                                    quote_code(node[2].text), quote_code(value.span.summarize())),
                        "test a primitive type, a set, a format, or a record that has a tag field in a union");
  }
  test.operands = make_operands({&value, refinement});
  return test;
}

const Expr* ExpressionChecker::make_refinement(const Expr& value, const Type& type,
                                               const std::vector<const Type*>& candidates) {
  const auto make_membership = [&](const Expr& item, std::span<const Value> members) {
    Expr& expr = make_predicate(ExprKind::in_set, value.span, {&item});
    expr.value = Value::list(members.data(), members.size());
    return &expr;
  };
  const auto make_call = [&](std::string_view name) -> const Expr* {
    const runtime::Builtin* builtin = FunctionRegistry{functions_.standard}.find(name);
    return builtin == nullptr ? nullptr : &make_builtin_call(*builtin, make_operands({&value}), value.span);
  };
  if (type.is(TypeKind::set) && type.conditions.empty()) return make_membership(value, type.members);
  if (type.name.empty() && type.is(TypeKind::integer))
    return &make_comparison(*make_call("trunc"), Operator::equal, value, value.span);
  if (type.name.empty() && type.is(TypeKind::date)) return make_call("is_date");
  if (type.is(TypeKind::string) && !type.conditions.empty() && type.conditions.front().type_name == type.name &&
      type.conditions.front().test->span.source->is_standard())
    return make_call(fmt::format("is_{}", type.name));

  if (get_kind_mask(type) != runtime::make_kind_mask(Kind::object)) return nullptr;
  const std::optional<Discriminator> discriminator = find_discriminator(candidates);
  if (!discriminator) return nullptr;
  std::vector<Value> tags;
  for (std::size_t index = 0; index < candidates.size(); ++index) {
    const std::vector<Value>& values = discriminator->values[index];
    if (is_subtype(*candidates[index], type)) tags.insert(tags.end(), values.begin(), values.end());
  }
  if (tags.empty()) return nullptr;
  Expr& tag = make_expr(ExprKind::field, get_primitive_type(TypeKind::any), value.span, make_operands({&value}));
  tag.value = discriminator->key;
  return make_membership(tag, ir_.store_array(tags));
}

void ExpressionChecker::assume_condition(const Expr& condition, bool outcome) {
  // Each use of a name searches the narrowings, so their count is limited.
  constexpr std::size_t max_narrowings = 256;
  if (is_formula() || narrowings_.size() >= max_narrowings) return;
  if (condition.is(ExprKind::logical_not)) return assume_condition(condition[0], !outcome);
  if (condition.is(outcome ? ExprKind::logical_and : ExprKind::logical_or)) {
    for (const Expr* part : condition.operands) assume_condition(*part, outcome);
  }
  if (!condition.is(ExprKind::is_type)) return;
  const Type& tested = *condition.tested_type;
  const Type& current = *apply_narrowings(condition[0]).type;
  std::vector<const Type*> leaves = outcome ? collect_candidates(current, tested) : flatten_union(current);
  const auto is_selected = [&](const Type* leaf) { return is_subtype(*leaf, tested); };
  if (!outcome) std::erase_if(leaves, is_selected);
  if (outcome && (leaves.empty() || !std::ranges::all_of(leaves, is_selected))) leaves = {&tested};
  if (!leaves.empty()) narrowings_.push_back({&condition[0], &make_union_type(std::move(leaves))});
}

const Expr& ExpressionChecker::apply_narrowings(const Expr& path) {
  const auto narrowing = std::ranges::find_if(narrowings_.rbegin(), narrowings_.rend(),
                                              [&](const Narrowing& entry) { return is_same_path(*entry.path, path); });
  if (narrowing == narrowings_.rend()) return path;
  Expr& narrowed = ir_.store(path);
  narrowed.type = narrowing->type;
  return narrowed;
}

const Type& ExpressionChecker::make_union_type(std::vector<const Type*> alternatives) {
  if (alternatives.size() == 1) return *alternatives.front();
  const std::uint32_t depth = std::ranges::max(alternatives, {}, &Type::depth)->depth;
  return ir_.store(Type{.kind = TypeKind::union_type, .depth = depth, .alternatives = std::move(alternatives)});
}

}  // namespace gatelang::lang
