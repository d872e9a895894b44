#pragma once

// Helpers for the built-in functions. Each source file defines one group of them, and ends with its table.

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "json/value_formatting.hpp"
#include "vm/builtin.hpp"

namespace gatelang::stdlib {

using runtime::Builtin;
using runtime::CallContext;
using runtime::Kind;
using runtime::ReturnType;
using runtime::Value;
namespace accepts = runtime::accepts;

std::span<const Builtin> get_aggregate_builtins();
std::span<const Builtin> get_date_builtins();
std::span<const Builtin> get_date_parsing_builtins();
std::span<const Builtin> get_format_builtins();
std::span<const Builtin> get_list_builtins();
std::span<const Builtin> get_number_builtins();
std::span<const Builtin> get_number_parsing_builtins();
std::span<const Builtin> get_math_builtins();
std::span<const Builtin> get_padding_builtins();
std::span<const Builtin> get_path_builtins();
std::span<const Builtin> get_pattern_builtins();
std::span<const Builtin> get_sequence_builtins();
std::span<const Builtin> get_text_builtins();

/// The `pattern_function` of `replace`.
Value replace_matches(CallContext& call);

inline Value make_count(std::size_t count) { return Value::integer(static_cast<std::int64_t>(count)); }

/// Fails the call. Each `{}` in `message` is replaced by the truncated JSON of the corresponding value.
template <class... Values>
[[gnu::cold]] Value fail_with_values(CallContext& call, std::string_view message, Values... values) {
  return call.fail_with_message(fmt::format(fmt::runtime(message), runtime::format_preview(values)...));
}

/// Fails the call and returns `std::nullopt` unless `value` is an integer that fits in 64 bits.
std::optional<std::int64_t> require_int64(Value value, CallContext& call);
/// Returns a string argument, and charges for one pass over it.
std::string_view get_text_argument(CallContext& call, std::size_t index);
/// Returns the items of a list argument, and charges for one pass over them.
std::span<const Value> get_list_argument(CallContext& call, std::size_t index);
/// Returns the items of the only argument if it is a list, and otherwise the arguments.
std::span<const Value> get_spread_arguments(CallContext& call);

/// Charges for and allocates a result of `count` bytes or items. A computed `count` must have 64 bits even where
/// `std::size_t` has 32.
template <class T>
T* allocate_result(CallContext& call, std::uint64_t count) {
  if (count > UINT32_MAX) {
    throw runtime::LimitExceeded(runtime::LimitKind::memory,
                                 fmt::format("the result has {} bytes or items; the maximum is {}", count, UINT32_MAX));
  }
  call.budget.charge(1 + count * sizeof(T) / runtime::Budget::bytes_per_step);
  return call.arena.allocate_array<T>(static_cast<std::size_t>(count));
}

/// Returns the offset of `part` in `text`, or `npos`. Unlike `std::string_view::find`, it takes linear time.
std::size_t find_text(std::string_view text, std::string_view part);

/// Fails the call and returns false unless `values` are all numbers or all strings.
bool require_ordered(std::span<const Value> values, CallContext& call);
bool require_numbers(std::span<const Value> values, CallContext& call);
/// Compares two numbers, or two strings by code point, which also orders dates.
bool is_less(Value left, Value right, CallContext& call);
/// `values` must satisfy `require_ordered`.
std::span<const Value> copy_sorted(std::span<const Value> values, CallContext& call);

}  // namespace gatelang::stdlib
