// Type compatibility and unification.

#include <fmt/format.h>

#include <algorithm>

#include "expressions/expression_checker.hpp"
#include "formats/formats.hpp"
#include "ir/instants.hpp"
#include "ir/type_queries.hpp"
#include "json/value_formatting.hpp"
#include "syntax/parser.hpp"
#include "text/utf8.hpp"
#include "values/date.hpp"
#include "values/equality.hpp"

namespace gatelang::lang {
namespace {

namespace accepts = runtime::accepts;

std::string describe_parameter_mask(runtime::ParameterTypeMask expected) {
  constexpr std::pair<runtime::ParameterTypeMask, std::string_view> descriptions[] = {
      {accepts::boolean, "a bool"},
      {accepts::number, "a number"},
      {accepts::text, "a string"},
      {accepts::date, "a date"},
      {accepts::numbers, "a list of numbers"},
      {accepts::texts, "a list of strings"},
      {accepts::dates, "a list of dates"},
      {accepts::list, "a list"},
      {accepts::object, "a map"},
  };
  std::string out;
  for (const auto& [bit, description] : descriptions) {
    if ((expected & bit) != 0) out += fmt::format("{}{}", out.empty() ? "" : " or ", description);
  }
  return out;
}

bool is_date_literal(const Expr& expr) {
  return expr.constant_value.is(Kind::string) && runtime::parse_date(expr.constant_value.text());
}

/// Whether the constant `expr` can be a value of the non-union type `leaf`. Modifiers such as ranges are ignored.
bool admits_constant(const Type& leaf, const Expr& expr) {
  runtime::Budget unlimited_budget;
  if (leaf.is(TypeKind::date)) return is_date_literal(expr);
  if (!leaf.is(TypeKind::set)) return expr.constant_value.is_any(get_kind_mask(leaf));
  return std::ranges::any_of(
      leaf.members, [&](Value member) { return runtime::equal(member, expr.constant_value, unlimited_budget); });
}

}  // namespace

bool ExpressionChecker::require_type(const Expr& expr, runtime::ParameterTypeMask expected, std::string_view role) {
  const runtime::ParameterTypeMask mask = get_parameter_mask(*expr.type);
  if ((mask & expected) != 0 || ((expected & accepts::date) != 0 && is_date_literal(expr))) return true;
  std::string hint;
  if (expected == accepts::boolean) hint = "write a comparison; no other type converts to a bool";
  if (expected == accepts::date && mask == accepts::text) hint = "a date is written \"YYYY-MM-DD\"";
  diagnostics_.add(expr.span,
                   fmt::format("{} needs {}, but {} is {}", role, describe_parameter_mask(expected),
                               quote_code(expr.span.summarize()), describe_type(*expr.type)),
                   hint);
  return false;
}

void ExpressionChecker::require_instant(const Expr& expr) {
  if (!expr.constant_value.is(Kind::string) || runtime::is_datetime(expr.constant_value.text()) ||
      is_date_literal(expr))
    return;
  diagnostics_.add(expr.span,
                   fmt::format("{} is not a date-time, so it cannot be ordered with one",
                               runtime::format_preview(expr.constant_value)),
                   "write the seconds and an offset, as in \"2024-02-29T09:30:00Z\"");
}

const Expr& ExpressionChecker::check_as(const Node& node, runtime::ParameterTypeMask expected, std::string_view role) {
  const Expr& expr = check(node);
  return require_type(expr, expected, role) ? expr : make_error_node(expr.span);
}

bool ExpressionChecker::require_comparable(const Expr& expr, const Type& type) {
  if (expr.type->is(TypeKind::null) || type.is(TypeKind::null)) return true;
  if (expr.type->is(type.kind) && type.is_primitive()) return true;
  if (expr.is(ExprKind::bind)) return require_comparable(expr[1], type);
  if (expr.is(ExprKind::conditional)) {
    bool is_comparable = require_comparable(*expr.operands.back(), type);
    for (std::size_t index = 1; index < expr.operands.size(); index += 2)
      is_comparable = require_comparable(expr[index], type) && is_comparable;
    return is_comparable;
  }
  if (!expr.has_constant_value()) {
    if ((get_parameter_mask(*expr.type) & get_parameter_mask(type) & ~accepts::null_or_absent) != 0) return true;
    diagnostics_.add(expr.span, fmt::format("{} is {}, which can never be {}", quote_code(expr.span.summarize()),
                                            describe_type(*expr.type), describe_type(type)));
    return false;
  }
  const std::vector<const Type*> leaves = flatten_union(type);
  if (std::ranges::any_of(leaves, [&](const Type* leaf) { return admits_constant(*leaf, expr); })) return true;

  const auto set = std::ranges::find(leaves, TypeKind::set, &Type::kind);
  if (set == leaves.end()) {
    diagnostics_.add(expr.span, fmt::format("{} can never be {}", runtime::format_preview(expr.constant_value),
                                            describe_type(type)));
    return false;
  }
  NameSuggester suggester(expr.constant_value.is(Kind::string) && !diagnostics_.is_full() ? expr.constant_value.text()
                                                                                          : "");
  for (const Value member : (*set)->members) {
    if (member.is(Kind::string)) suggester.add_candidate(member.text());
  }
  const std::string_view name = (*set)->name;
  diagnostics_.add(expr.span,
                   fmt::format("{} is not in the set{}{}", runtime::format_preview(expr.constant_value),
                               name.empty() ? "" : " ", name),
                   suggester.format_hint("it can be " + runtime::format_alternatives((*set)->members)));
  return false;
}

const Type* ExpressionChecker::unify_types(const Type& lhs, const Type& rhs) {
  const Type& left = strip_nullable(lhs);
  const Type& right = strip_nullable(rhs);
  const auto is_neutral = [](const Type& type) { return type.is(TypeKind::unknown) || type.is(TypeKind::null); };
  if (&left == &right || left.is(TypeKind::any) || right.is(TypeKind::unknown)) return &left;
  if (right.is(TypeKind::any) || is_neutral(left)) return &right;
  if (is_neutral(right)) return &left;
  if (left.is(TypeKind::list) && right.is(TypeKind::list)) {
    // Unifying the elements of a recursive list type would not terminate.
    const bool is_recursive = left.element->type->is(TypeKind::recursion);
    return &ir_.make_list_type(is_recursive ? get_primitive_type(TypeKind::any)
                                            : unify_or_any(*left.element->type, *right.element->type));
  }
  if (left.is(TypeKind::record) && right.record == left.record) return &left;

  const runtime::ParameterTypeMask mask = get_parameter_mask(left) | get_parameter_mask(right);
  if (mask == accepts::boolean) return &get_primitive_type(TypeKind::boolean);
  if (mask == accepts::date) return &get_primitive_type(TypeKind::date);
  if ((mask & ~(accepts::text | accepts::date)) == 0)
    return is_datetime_type(left) || is_datetime_type(right) ? &get_datetime_type()
                                                             : &get_primitive_type(TypeKind::string);
  if (mask == accepts::number) {
    return &get_primitive_type(left.is(TypeKind::integer) && right.is(TypeKind::integer) ? TypeKind::integer
                                                                                         : TypeKind::number);
  }
  if ((get_parameter_mask(left) & get_parameter_mask(right)) == 0) return nullptr;
  // A large union is widened to `any`: checking every alternative is slow and finds few errors.
  constexpr std::size_t max_alternatives = 16;
  Type unified{
      .kind = TypeKind::union_type, .depth = std::max(left.depth, right.depth), .alternatives = flatten_union(left)};
  for (const Type* leaf : flatten_union(right)) {
    if (!std::ranges::contains(unified.alternatives, leaf)) unified.alternatives.push_back(leaf);
  }
  return unified.alternatives.size() > max_alternatives ? &get_primitive_type(TypeKind::any)
                                                        : &ir_.store(std::move(unified));
}

const Type& ExpressionChecker::unify_or_any(const Type& lhs, const Type& rhs) {
  const Type* unified = unify_types(lhs, rhs);
  return unified != nullptr ? *unified : get_primitive_type(TypeKind::any);
}

const Type* ExpressionChecker::find_field_type(const Type& owner, std::string_view key, const Field** declared) {
  const Type* found = nullptr;
  for (const Type* leaf : flatten_union(owner)) {
    const Type* field_type = leaf->is_dynamic() ? leaf : nullptr;
    if (leaf->is(TypeKind::map)) field_type = leaf->element->type;
    if (const Field* field = leaf->is(TypeKind::record) ? leaf->record->find_field(key) : nullptr) {
      field_type = field->type;
      if (declared != nullptr) *declared = field;
    }
    if (field_type == nullptr) continue;
    if (found != nullptr && found->is(TypeKind::set) && field_type->is(TypeKind::set)) {
      std::vector<Value> members(found->members.begin(), found->members.end());
      members.insert(members.end(), field_type->members.begin(), field_type->members.end());
      found = &ir_.store(Type{.kind = TypeKind::set, .members = ir_.store_array(members)});
    } else {
      found = found == nullptr ? field_type : &unify_or_any(*found, *field_type);
    }
  }
  return found;
}

void ExpressionChecker::report_unknown_field(const Type& owner, std::string_view key, Span span) {
  if (diagnostics_.is_full()) return diagnostics_.add(span, {});
  NameSuggester suggester(key);
  for (const Type* leaf : flatten_union(owner)) {
    if (!leaf->is(TypeKind::record)) continue;
    for (const Field& field : leaf->record->fields) {
      if (!field.is_hidden) suggester.add_candidate(field.key.text());
    }
  }
  std::string hint;
  if (strip_nullable(owner).is(TypeKind::list))
    hint = fmt::format("write `map(list, item => item.{})`", runtime::escape_for_display(key));
  if (key == "length" || key == "size") hint = "write `len(…)`";
  diagnostics_.add({span, fmt::format("{} has no field {}", describe_type(owner), quote_code(key)),
                    suggester.format_hint(hint), FailureCode::unknown_name});
}

const Type& ExpressionChecker::check_depth(const Type& type, Span span) {
  if (type.depth <= max_depth_) return type;
  diagnostics_.add(make_depth_error(span, max_depth_));
  return get_primitive_type(TypeKind::unknown);
}

}  // namespace gatelang::lang
