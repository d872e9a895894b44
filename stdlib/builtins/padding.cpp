// Functions that write a value at a fixed width.

#include <charconv>

#include "builtins/builtin_support.hpp"
#include "text/utf8.hpp"

namespace gatelang::stdlib {
namespace padding_builtins {
namespace {

Value to_fixed(CallContext& call) {
  const auto decimal_places = call.arguments.size() > 1 ? require_int64(call.arguments[1], call) : 0;
  if (!decimal_places) return {};
  if (*decimal_places < 0 || *decimal_places > 100)
    return fail_with_values(call, "digits must be between 0 and 100, got {}", call.arguments[1]);
  const auto fraction_size = static_cast<std::size_t>(*decimal_places);
  const Value rounded = round_number(call.arguments[0], static_cast<std::int32_t>(fraction_size),
                                     runtime::Rounding::half_away_from_zero, call);
  if (!rounded.is_number()) return {};

  // Rewrite the JSON, which may have an exponent, as the digits of `rounded * 10 ** digits`.
  std::string digits;
  write_number(digits, rounded);
  std::int64_t exponent = 0;
  if (const std::size_t marker = digits.find_first_of("eE"); marker != std::string::npos) {
    const char* const start = digits.data() + marker + (digits[marker + 1] == '+' ? 2 : 1);
    if (std::from_chars(start, digits.data() + digits.size(), exponent).ec != std::errc() || exponent > 1000)
      return fail_with_values(call, "{} is too large to write without an exponent", rounded);
    digits.resize(marker);
  }
  std::erase(digits, '-');
  const auto integer_size = static_cast<std::int64_t>(std::min(digits.find('.'), digits.size()));
  std::erase(digits, '.');
  digits.resize(static_cast<std::size_t>(std::max<std::int64_t>(integer_size + exponent + *decimal_places, 0)), '0');
  digits.erase(0, digits.find_first_not_of('0'));
  if (digits.size() <= fraction_size) digits.insert(0, fraction_size + 1 - digits.size(), '0');
  if (fraction_size > 0) digits.insert(digits.size() - fraction_size, 1, '.');
  if (get_sign(rounded) < 0) digits.insert(0, 1, '-');
  call.budget.charge_bytes(digits.size());
  return Value::string(call.arena.copy_text(digits));
}

Value pad_start(CallContext& call) {
  const std::string_view text = get_text_argument(call, 0);
  const auto width = require_int64(call.arguments[1], call);
  if (!width) return {};
  const std::string_view fill = call.arguments.size() > 2 ? get_text_argument(call, 2) : " ";
  if (runtime::count_code_points(fill) != 1)
    return fail_with_values(call, "fill must be one code point, got {}", call.arguments[2]);
  const auto length = static_cast<std::int64_t>(runtime::count_code_points(text));
  if (*width <= length) return call.arguments[0];
  // Clamping the count keeps the product in 64 bits, and still exceeds the size limit.
  const auto fill_count = static_cast<std::uint64_t>(std::min(*width - length, std::int64_t{1} << 32));
  const std::uint64_t size = fill_count * fill.size() + text.size();
  char* const padded = allocate_result<char>(call, size);
  char* out = padded;
  for (std::size_t index = 0; index < fill_count; ++index) out += fill.copy(out, fill.size());
  text.copy(out, text.size());
  return Value::string({padded, static_cast<std::size_t>(size)});
}

// clang-format off
constexpr Builtin table[] = {
    {"to_fixed", {accepts::number}, 1, 2, ReturnType::text, to_fixed,
     "to_fixed(x, digits?)", "The rounded number as text with exactly that many decimals (default 0)."},
    {"pad_start", {accepts::text, accepts::number, accepts::text}, 2, 3, ReturnType::text, pad_start,
     "pad_start(text, width, fill?)", "The text with a fill character (default a space) before it, up to the width."},
};
// clang-format on

}  // namespace
}  // namespace padding_builtins

std::span<const Builtin> get_padding_builtins() { return padding_builtins::table; }

}  // namespace gatelang::stdlib
