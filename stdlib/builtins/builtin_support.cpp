#include "builtins/builtin_support.hpp"

#include <string.h>

#include <boost/sort/pdqsort/pdqsort.hpp>

namespace gatelang::stdlib {

std::optional<std::int64_t> require_int64(Value value, CallContext& call) {
  charge_digits(value, call.budget);
  if (const auto integer = value.is_number() ? to_integer(value) : std::nullopt) return integer;
  const bool is_integer = value.is_number() && is_integral(value);
  fail_with_values(call, is_integer ? "{} does not fit in a 64-bit integer" : "expected an integer, got {}", value);
  return std::nullopt;
}

std::string_view get_text_argument(CallContext& call, std::size_t index) {
  call.budget.charge_bytes(call.arguments[index].size());
  return call.arguments[index].text();
}

std::span<const Value> get_list_argument(CallContext& call, std::size_t index) {
  call.budget.charge(call.arguments[index].size());
  return call.arguments[index].items();
}

std::span<const Value> get_spread_arguments(CallContext& call) {
  return call.arguments.size() == 1 && call.arguments[0].is(Kind::list) ? get_list_argument(call, 0) : call.arguments;
}

std::size_t find_text(std::string_view text, std::string_view part) {
  if (part.empty()) return 0;
  const auto* found = static_cast<const char*>(memmem(text.data(), text.size(), part.data(), part.size()));
  return found != nullptr ? static_cast<std::size_t>(found - text.data()) : std::string_view::npos;
}

bool require_ordered(std::span<const Value> values, CallContext& call) {
  if (std::ranges::all_of(values, &Value::is_number)) return true;
  if (std::ranges::all_of(values, [](Value value) { return value.is(Kind::string); })) return true;
  call.fail("the values must be all numbers, all dates or all texts");
  return false;
}

bool require_numbers(std::span<const Value> values, CallContext& call) {
  const auto invalid = std::ranges::find_if_not(values, &Value::is_number);
  if (invalid == values.end()) return true;
  fail_with_values(call, "every value must be a number, got {}", *invalid);
  return false;
}

bool is_less(Value left, Value right, CallContext& call) {
  if (left.is(Kind::string)) {
    call.budget.charge_bytes(std::min(left.size(), right.size()));
    return left.text() < right.text();
  }
  call.budget.charge(1);
  charge_digits(left, call.budget);
  charge_digits(right, call.budget);
  return compare_numbers(left, right) < 0;
}

std::span<const Value> copy_sorted(std::span<const Value> values, CallContext& call) {
  const std::span<Value> sorted = call.arena.copy_array(values);
  // Each comparison is charged, so the algorithm must not depend on the standard library.
  boost::sort::pdqsort(sorted.begin(), sorted.end(),
                       [&](Value left, Value right) { return is_less(left, right, call); });
  return sorted;
}

}  // namespace gatelang::stdlib
