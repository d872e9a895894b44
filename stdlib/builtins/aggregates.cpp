// Functions of several values, or of one list of them.

#include "builtins/builtin_support.hpp"

namespace gatelang::stdlib {
namespace aggregate_builtins {
namespace {

constexpr runtime::ParameterTypeMask summable = accepts::number | accepts::numbers;
constexpr runtime::ParameterTypeMask ordered = summable | accepts::date | accepts::dates;
constexpr std::string_view empty_list_message = "the list is empty";

template <bool is_maximum>
Value find_extreme(CallContext& call) {
  const auto values = get_spread_arguments(call);
  if (values.empty()) return call.fail(empty_list_message);
  const auto is_date = [](Value value) { return value.is(Kind::string) && runtime::parse_date(value.text()); };
  if (!std::ranges::all_of(values, &Value::is_number) && !std::ranges::all_of(values, is_date)) {
    return call.fail("the values must be all numbers or all dates");
  }
  const auto less = [&](Value left, Value right) { return is_less(left, right, call); };
  return is_maximum ? std::ranges::max(values, less) : std::ranges::min(values, less);
}

template <auto combine>
Value fold_numbers(std::span<const Value> values, std::int64_t start, CallContext& call) {
  if (!require_numbers(values, call)) return {};
  Value total = Value::integer(start);
  for (const Value value : values) {
    total = combine(total, value, call);
    if (!total.is_number()) break;
  }
  return total;
}

Value sum(CallContext& call) { return fold_numbers<runtime::add>(get_spread_arguments(call), 0, call); }
Value product(CallContext& call) { return fold_numbers<runtime::multiply>(get_spread_arguments(call), 1, call); }

Value compute_mean(std::span<const Value> values, CallContext& call) {
  if (values.empty()) return call.fail(empty_list_message);
  const Value total = fold_numbers<runtime::add>(values, 0, call);
  return total.is_number() ? divide(total, make_count(values.size()), call) : total;
}

Value avg(CallContext& call) { return compute_mean(get_spread_arguments(call), call); }

Value median(CallContext& call) {
  const auto values = get_spread_arguments(call);
  if (values.empty()) return call.fail(empty_list_message);
  if (!require_numbers(values, call)) return {};
  return compute_mean(copy_sorted(values, call).subspan((values.size() - 1) / 2, 2 - values.size() % 2), call);
}

// clang-format off
constexpr Builtin table[] = {
    {"min", {ordered}, 1, Builtin::variadic, ReturnType::element_of_first, find_extreme<false>,
     "min(values...)", "The smallest number, or the earliest date or date-time."},
    {"max", {ordered}, 1, Builtin::variadic, ReturnType::element_of_first, find_extreme<true>,
     "max(values...)", "The largest number, or the latest date or date-time."},
    {"sum", {summable}, 1, Builtin::variadic, ReturnType::number, sum,
     "sum(values...)", "The total, which is 0 for an empty list."},
    {"product", {summable}, 1, Builtin::variadic, ReturnType::number, product,
     "product(values...)", "The product, which is 1 for an empty list."},
    {"avg", {summable}, 1, Builtin::variadic, ReturnType::number, avg,
     "avg(values...)", "The mean."},
    {"median", {summable}, 1, Builtin::variadic, ReturnType::number, median,
     "median(values...)", "The middle number, or the mean of the middle two."},
};
// clang-format on

}  // namespace
}  // namespace aggregate_builtins

std::span<const Builtin> get_aggregate_builtins() { return aggregate_builtins::table; }

}  // namespace gatelang::stdlib
