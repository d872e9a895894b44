// Functions of lists and maps.

#include "builtins/builtin_support.hpp"
#include "values/value_index.hpp"

namespace gatelang::stdlib {
namespace list_builtins {
namespace {

Value first(CallContext& call) {
  return call.arguments[0].size() == 0 ? Value::null() : call.arguments[0].items().front();
}
Value last(CallContext& call) {
  return call.arguments[0].size() == 0 ? Value::null() : call.arguments[0].items().back();
}

Value sort(CallContext& call) {
  const auto items = get_list_argument(call, 0);
  return require_ordered(items, call) ? Value::list(copy_sorted(items, call).data(), items.size()) : Value{};
}

Value distinct(CallContext& call) {
  const auto items = get_list_argument(call, 0);
  runtime::ValueIndex seen(items.size(), call.arena);
  for (const Value item : items) seen.add(item, call.budget);
  return Value::list(seen.keys().data(), seen.keys().size());
}

Value flatten(CallContext& call) {
  const auto items = get_list_argument(call, 0);
  const auto get_contents = [](const Value& item) { return item.is(Kind::list) ? item.items() : std::span(&item, 1); };
  std::uint64_t count = 0;
  for (const Value& item : items) count += get_contents(item).size();
  Value* const flat = allocate_result<Value>(call, count);
  Value* out = flat;
  for (const Value& item : items) out = std::ranges::copy(get_contents(item), out).out;
  return Value::list(flat, static_cast<std::size_t>(count));
}

Value range(CallContext& call) {
  const std::size_t argument_count = call.arguments.size();
  const auto start = argument_count > 1 ? require_int64(call.arguments[0], call) : 0;
  const auto end = require_int64(call.arguments[argument_count > 1 ? 1 : 0], call);
  const auto step = argument_count > 2 ? require_int64(call.arguments[2], call) : 1;
  if (!start || !end || !step) return {};
  if (*step == 0) return call.fail("step must not be 0");
  const __int128_t distance = __int128_t{*end} - *start;
  const auto count =
      static_cast<std::uint64_t>(std::max<__int128_t>((distance + *step - (*step > 0 ? 1 : -1)) / *step, 0));
  Value* const items = allocate_result<Value>(call, count);
  for (std::size_t index = 0; index < count; ++index) {
    items[index] = Value::integer(static_cast<std::int64_t>(*start + static_cast<__int128_t>(index) * *step));
  }
  return Value::list(items, static_cast<std::size_t>(count));
}

template <Value runtime::Member::* part>
Value collect_members(CallContext& call) {
  Value* const parts = allocate_result<Value>(call, call.arguments[0].size());
  std::size_t count = 0;
  for (const runtime::Member& member : call.arguments[0].members()) {
    if (!member.value.is(Kind::absent)) parts[count++] = member.*part;
  }
  return Value::list(parts, count);
}

// clang-format off
constexpr Builtin table[] = {
    {"first", {accepts::list}, 1, 1, ReturnType::element_of_first, first,
     "first(list)", "The first item, or null if there is none."},
    {"last", {accepts::list}, 1, 1, ReturnType::element_of_first, last,
     "last(list)", "The last item, or null if there is none."},
    {"sort", {accepts::numbers | accepts::texts | accepts::dates}, 1, 1, ReturnType::same_as_first, sort,
     "sort(list)", "Numbers, dates, date-times or texts in ascending order. Texts are ordered by code point."},
    {"distinct", {accepts::list}, 1, 1, ReturnType::same_as_first, distinct,
     "distinct(list)", "The list without duplicates. The first occurrence is retained."},
    {"flatten", {accepts::list}, 1, 1, ReturnType::element_of_first, flatten,
     "flatten(lists)", "The items of several lists as one list."},
    {"range", {accepts::number}, 1, 3, ReturnType::integers, range,
     "range(start?, end, step?)", "The integers from start (default 0) up to, but excluding, end."},
    {"keys", {accepts::object}, 1, 1, ReturnType::texts, collect_members<&runtime::Member::key>,
     "keys(map)", "The keys, in order."},
    {"values", {accepts::object}, 1, 1, ReturnType::values_of_first, collect_members<&runtime::Member::value>,
     "values(map)", "The values, in order."},
};
// clang-format on

}  // namespace
}  // namespace list_builtins

std::span<const Builtin> get_list_builtins() { return list_builtins::table; }

}  // namespace gatelang::stdlib
