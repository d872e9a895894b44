#include "ir/instants.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <span>
#include <unordered_set>
#include <vector>

#include "formats/formats.hpp"
#include "ir/expr.hpp"
#include "ir/type_queries.hpp"
#include "json/value_formatting.hpp"
#include "values/value_index.hpp"

namespace gatelang::lang {
namespace instants {
namespace {

using runtime::Builtin;
using runtime::CallContext;
using runtime::ReturnType;
using TypeSet = std::vector<const Type*>;

/// Whether `test` can be true only if the variable `it` is a date-time.
bool requires_datetime(const Expr& test, const Variable* it) {
  if (test.is(ExprKind::logical_and))
    return std::ranges::any_of(test.operands,
                               [&](const Expr* subexpression) { return requires_datetime(*subexpression, it); });
  return test.is(ExprKind::call) && test.builtin->name == "is_datetime" && test[0].is(ExprKind::variable) &&
         test[0].variable == it;
}

bool is_datetime_leaf(const Type* leaf) {
  const auto is_format = [](const Condition& condition) { return requires_datetime(*condition.test, condition.it); };
  return leaf->is(TypeKind::string) && (leaf->is_datetime || std::ranges::any_of(leaf->conditions, is_format));
}

void add_leaves(TypeSet& types, const Type& type) {
  for (const Type* leaf : flatten_union(type)) {
    if (!std::ranges::contains(types, leaf)) types.push_back(leaf);
  }
}

/// The types that the member `key` has in any of `containers`, or that the elements have if `key` is absent.
TypeSet get_child_types(const TypeSet& containers, Value key) {
  TypeSet children;
  for (const Type* container : containers) {
    if (container->is(key.is(Kind::absent) ? TypeKind::list : TypeKind::map)) {
      add_leaves(children, *container->element->type);
    } else if (container->is(TypeKind::record) && key.is(Kind::string)) {
      const Record& record = *container->record;
      if (const Field* field = record.find_field(key.text())) {
        add_leaves(children, *field->type);
      } else if (record.additional_properties != nullptr && record.additional_properties->element != nullptr) {
        add_leaves(children, *record.additional_properties->element->type);
      }
    }
  }
  return children;
}

/// Returns `text` itself if it is not a date-time.
Value convert_to_key(Value text, CallContext& call) {
  call.budget.charge_bytes(text.size());
  const auto instant = runtime::parse_datetime(text.text());
  return instant ? runtime::make_instant_key(*instant, call.arena) : text;
}

Value replace_datetimes(Value value, const TypeSet& types, CallContext& call) {
  if (value.is(Kind::string)) return std::ranges::any_of(types, is_datetime_leaf) ? convert_to_key(value, call) : value;
  if (types.empty() || !value.is_any(runtime::make_kind_mask(Kind::list, Kind::object))) return value;
  call.budget.charge(value.size() * types.size());
  if (value.is(Kind::list)) {
    const TypeSet element_types = get_child_types(types, {});
    const std::span<Value> items = call.arena.copy_array(value.items());
    for (Value& item : items) item = replace_datetimes(item, element_types, call);
    return Value::list(items.data(), items.size());
  }
  const std::span<runtime::Member> members = call.arena.copy_array(value.members());
  for (auto& [key, member] : members) member = replace_datetimes(member, get_child_types(types, key), call);
  return Value::object(members.data(), members.size());
}

using OperandTypes = std::array<const Type*, 2>;

Value compute_equality_key(CallContext& call) {
  const Value value = call.arguments[0];
  if (value.is_null_or_absent()) return Value::null();
  const auto [lhs, rhs] = *static_cast<const OperandTypes*>(call.context);
  if (value.is(Kind::string))
    return is_datetime_type(*lhs) || is_datetime_type(*rhs) ? convert_to_key(value, call) : value;
  TypeSet types = flatten_union(*lhs);
  add_leaves(types, *rhs);
  return replace_datetimes(value, types, call);
}

/// A date is ordered as the start of that day in UTC.
Value convert_to_order_key(Value value, CallContext& call) {
  if (value.is(Kind::string)) {
    const Value key = convert_to_key(value, call);
    if (!key.is_identical(value)) return key;
    if (const auto days = runtime::parse_date(value.text()))
      return runtime::make_instant_key({.minute = std::int64_t{*days} * 24 * 60}, call.arena);
  }
  return call.fail(
      call.arena.copy_text(fmt::format("expected a date-time with an offset, got {}", runtime::format_preview(value))));
}

Value compute_order_key(CallContext& call) { return convert_to_order_key(call.arguments[0], call); }

/// The arguments, or the items of the only one, each with its order key. Empty after a failure.
std::span<runtime::Member> pair_with_order_keys(CallContext& call) {
  const bool is_list = call.arguments.size() == 1 && call.arguments[0].is(Kind::list);
  const std::span<const Value> values = is_list ? call.arguments[0].items() : call.arguments;
  const std::span pairs(call.arena.allocate_array<runtime::Member>(values.size()), values.size());
  for (std::size_t index = 0; index < values.size(); ++index) {
    pairs[index] = {convert_to_order_key(values[index], call), values[index]};
    if (pairs[index].key.is(Kind::absent)) return {};
  }
  return pairs;
}

auto make_comparator(CallContext& call) {
  return [&call](const runtime::Member& lhs, const runtime::Member& rhs) {
    call.budget.charge_bytes(std::min(lhs.key.size(), rhs.key.size()));
    return lhs.key.text() < rhs.key.text();
  };
}

template <bool latest>
Value find_extreme(CallContext& call) {
  const auto pairs = pair_with_order_keys(call);
  if (pairs.empty()) return call.error.empty() ? call.fail("the list is empty") : Value{};
  return (latest ? std::ranges::max(pairs, make_comparator(call)) : std::ranges::min(pairs, make_comparator(call)))
      .value;
}

Value sort_by_instant(CallContext& call) {
  const auto pairs = pair_with_order_keys(call);
  if (!call.error.empty()) return {};
  std::ranges::stable_sort(pairs, make_comparator(call));
  auto* items = call.arena.allocate_array<Value>(pairs.size());
  std::ranges::transform(pairs, items, &runtime::Member::value);
  return Value::list(items, pairs.size());
}

Value remove_duplicates(CallContext& call) {
  const std::span<const Value> items = call.arguments[0].items();
  runtime::ValueIndex seen(items.size(), call.arena);
  auto* retained = call.arena.allocate_array<Value>(items.size());
  std::size_t count = 0;
  for (std::size_t index = 0; index < items.size(); ++index) {
    if (seen.add(call.arguments[1].items()[index], call.budget) == runtime::ValueIndex::npos)
      retained[count++] = items[index];
  }
  return Value::list(retained, count);
}

namespace accepts = runtime::accepts;
constexpr runtime::ParameterTypeMask text_or_list = accepts::text | accepts::texts;
constexpr Builtin replacements[] = {
    {"min",
     {text_or_list},
     1,
     Builtin::variadic,
     ReturnType::element_of_first,
     find_extreme<false>,
     "min(values...)",
     {}},
    {"max",
     {text_or_list},
     1,
     Builtin::variadic,
     ReturnType::element_of_first,
     find_extreme<true>,
     "max(values...)",
     {}},
    {"sort", {accepts::texts}, 1, 1, ReturnType::same_as_first, sort_by_instant, "sort(list)", {}},
    {"distinct", {accepts::list}, 2, 2, ReturnType::same_as_first, remove_duplicates, "distinct(list)", {}},
};
constexpr Builtin order_key{"comparison", {accepts::any}, 1, 1, ReturnType::text, compute_order_key, {}, {}};

}  // namespace
}  // namespace instants

const Type& get_datetime_type() {
  static const Type type{.kind = TypeKind::string, .name = "datetime", .is_datetime = true};
  return type;
}

bool is_datetime_type(const Type& type) {
  const Type& resolved = strip_nullable(type);
  return resolved.is(TypeKind::union_type) ? std::ranges::any_of(flatten_union(resolved), instants::is_datetime_leaf)
                                           : instants::is_datetime_leaf(&resolved);
}

bool contains_datetime(const Type& type) {
  if (strip_nullable(type).is_scalar()) return is_datetime_type(type);
  std::vector<const Type*> pending{&type};
  std::unordered_set<const void*> visited;
  while (!pending.empty()) {
    const Type& next = resolve_type(*pending.back());
    pending.pop_back();
    if (instants::is_datetime_leaf(&next)) return true;
    if (next.is_scalar() || !visited.insert(&next).second) continue;
    pending.insert(pending.end(), next.alternatives.begin(), next.alternatives.end());
    if (next.element != nullptr) pending.push_back(next.element->type);
    if (next.record == nullptr || !visited.insert(next.record).second) continue;
    for (const Field& field : next.record->fields) pending.push_back(field.type);
    if (next.record->additional_properties != nullptr) pending.push_back(next.record->additional_properties);
  }
  return false;
}

const Type& get_element_type(const Type& type) {
  const Type& resolved = strip_nullable(type);
  return resolved.is(TypeKind::list) ? *resolved.element->type : type;
}

const runtime::Builtin& make_equality_key_function(const Type& lhs, const Type& rhs, runtime::Arena& arena) {
  runtime::Builtin function = instants::order_key;
  function.return_type = runtime::ReturnType::any;
  function.function = instants::compute_equality_key;
  function.context = arena.create<instants::OperandTypes>(instants::OperandTypes{&lhs, &rhs});
  return *arena.create<runtime::Builtin>(function);
}

bool is_equality_key_function(const runtime::Builtin& builtin) {
  return builtin.function == instants::compute_equality_key;
}

const runtime::Builtin& get_order_key_function() { return instants::order_key; }

const runtime::Builtin* find_instant_function(std::string_view name) {
  const auto* found = std::ranges::find(instants::replacements, name, &runtime::Builtin::name);
  return found == std::end(instants::replacements) ? nullptr : found;
}

}  // namespace gatelang::lang
