#pragma once

#include <bit>
#include <cmath>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "expressions/expression_checker.hpp"
#include "gatelang/function.hpp"
#include "json/reader.hpp"

namespace gatelang {

/// Returns the standard built-ins with `host_functions` and `extra_builtins`. Throws Error for an invalid declaration.
lang::FunctionRegistry make_function_registry(std::span<const Function> host_functions,
                                              std::span<const runtime::Builtin> extra_builtins = {});

/// Returns why no host function can have this name and parameter count, or an empty string.
std::string find_host_function_error(std::string_view name, std::size_t parameter_count);

/// Returns the registration of `builtin`, or null if it is not a host function.
const Function* find_host_declaration(const runtime::Builtin& builtin);

/// Returns the built-ins of the standard modules that depend on the compiler.
std::span<const runtime::Builtin> get_compiler_builtins();

/// Parses `number`, `int`, `string`, `text`, `bool`, `date`, `datetime` or `any`. Throws Error for any other name.
const lang::Type& parse_type_name(std::string_view type_name);

/// The slow path of `to_value`, for a `datum` that is not an integer or a bool.
runtime::Value convert_datum(const Datum& datum, runtime::Arena& arena);

/// Returns an absent value for a non-finite number, invalid UTF-8 or invalid JSON.
[[gnu::always_inline]] inline runtime::Value to_value(const Datum& datum, runtime::Arena& arena) {
  const Datum::Content& content = datum.content();
  if (const auto* real = std::get_if<double>(&content); real != nullptr && std::fabs(*real) < 1e10) {
    const auto truncated = static_cast<std::int64_t>(*real);
    if (static_cast<double>(truncated) == *real) return runtime::Value::integer(truncated);
    // The division is correctly rounded, so if it reproduces `real`, the scaled integer is the shortest decimal that
    // round-trips.
    for (const std::int32_t decimal_places : {2, 4}) {
      const double scale = decimal_places == 2 ? 1e2 : 1e4;
      // Adding 1.5 * 2^52 rounds to an integer, which is then the low bits of the sum.
      constexpr double rounder = 0x1.8p52;
      const double sum = *real * scale + rounder;
      const std::int64_t mantissa = std::bit_cast<std::int64_t>(sum) - std::bit_cast<std::int64_t>(rounder);
      if ((sum - rounder) / scale != *real) continue;
      const bool has_zero = mantissa % 10 == 0;
      return runtime::Value::decimal(has_zero ? mantissa / 10 : mantissa, (has_zero ? 1 : 0) - decimal_places);
    }
  }
  if (const auto* integer = std::get_if<std::int64_t>(&content)) return runtime::Value::integer(*integer);
  if (const auto* boolean = std::get_if<bool>(&content)) return runtime::Value::boolean(*boolean);
  return convert_datum(datum, arena);
}

}  // namespace gatelang
