// Numbers to and from JSON text.

#include <algorithm>
#include <charconv>

#include "text/ascii.hpp"
#include "values/number.hpp"
#include "values/numbers/decimal128.hpp"

namespace gatelang::runtime {
namespace numbers {
namespace {

/// Parses a valid JSON number. Returns false if it has more than `max_digits` digits after its leading zeros, or if its
/// exponent does not fit in 32 bits.
template <class Unsigned>
bool scan_number(std::string_view text, int max_digits, WideDecimal& number) {
  const char* cursor = text.data();
  const char* const end = cursor + text.size();
  const bool negative = *cursor == '-';
  if (negative) ++cursor;

  const auto max_before_digit = static_cast<Unsigned>(powers_of_ten[static_cast<std::size_t>(max_digits - 1)]);
  Unsigned magnitude = 0;
  const char* fraction = nullptr;
  for (; cursor != end && *cursor <= '9'; ++cursor) {
    if (*cursor == '.') {
      fraction = cursor + 1;
    } else if (magnitude >= max_before_digit) {
      return false;
    } else {
      magnitude = magnitude * 10 + static_cast<unsigned>(*cursor - '0');
    }
  }
  number.mantissa = negative ? -static_cast<Int128>(magnitude) : static_cast<Int128>(magnitude);
  number.exponent = fraction != nullptr ? fraction - cursor : 0;
  if (cursor == end) return true;

  std::int32_t exponent_value = 0;
  const bool fits = std::from_chars(cursor + (cursor[1] == '+' ? 2 : 1), end, exponent_value).ec == std::errc{};
  number.exponent += exponent_value;
  return fits;
}

/// The maximum number of bytes that `format_decimal` adds to the digits, apart from up to one trailing zero per digit.
constexpr std::size_t format_overhead = 32;

char* append_text(char* out, std::string_view text) { return std::copy(text.begin(), text.end(), out); }

char* format_scientific(char* out, std::string_view digits, std::int64_t exponent) {
  *out++ = digits.front();
  if (digits.size() > 1) *out++ = '.';
  out = append_text(out, digits.substr(1));
  out = append_text(out, exponent < 0 ? "e" : "e+");
  return std::to_chars(out, out + 20, exponent).ptr;
}

/// Writes `digits * 10^exponent`. Uses scientific notation only to avoid a long run of zeros.
char* format_decimal(char* out, bool negative, std::string_view digits, std::int64_t exponent) {
  constexpr std::int64_t max_padded_order = 21;
  constexpr std::int64_t max_leading_zeros = 12;
  // An approximate number has at most 15 digits, so the zeros after this many are exact.
  constexpr std::int64_t min_exact_digits = 16;
  const auto count = static_cast<std::int64_t>(digits.size());
  const std::int64_t order = count + exponent;
  if (negative) *out++ = '-';
  if (order < -max_leading_zeros || (order > max_padded_order && exponent > (count < min_exact_digits ? 0 : count))) {
    return format_scientific(out, digits, order - 1);
  }
  if (exponent >= 0) return std::fill_n(append_text(out, digits), exponent, '0');
  if (order <= 0) return append_text(std::fill_n(append_text(out, "0."), -order, '0'), digits);
  out = append_text(out, digits.substr(0, static_cast<std::size_t>(order)));
  *out++ = '.';
  return append_text(out, digits.substr(static_cast<std::size_t>(order)));
}

}  // namespace

std::optional<WideDecimal> parse_wide_decimal(std::string_view text) {
  WideDecimal number{};
  const bool is_short = text.size() <= max_wide_digits + format_overhead;
  return is_short && scan_number<Uint128>(text, max_wide_digits, number) ? std::optional(number) : std::nullopt;
}

Value from_digits(bool negative, std::string_view digits, std::int64_t exponent, ArithmeticContext& context) {
  // The range is that of a double, so that every host can represent a result.
  constexpr std::int64_t max_order = 309;
  constexpr std::int64_t min_order = -307;
  constexpr std::string_view overflow_digits = "17976931348623158";
  constexpr std::size_t int64_digits = 19;

  const std::int64_t order = static_cast<std::int64_t>(digits.size()) + exponent;
  digits = digits.substr(0, digits.find_last_not_of('0') + 1);
  if (digits.empty()) return Value::integer(0);
  if (order > max_order || (order == max_order && digits >= overflow_digits)) return context.fail(too_large_message);
  if (order < min_order) return context.fail(too_small_message);
  exponent = order - static_cast<std::int64_t>(digits.size());

  const std::size_t zeros = exponent > 0 ? digits.size() : 0;
  char* const text = context.arena.allocate_array<char>(digits.size() + zeros + format_overhead);
  const std::string_view formatted(text, format_decimal(text, negative, digits, exponent));
  return digits.size() <= int64_digits ? parse_number(formatted) : Value::big(formatted);
}

Value from_int128(WideDecimal number, ArithmeticContext& context) {
  if (number.exponent > 0 && number.exponent < 19 && fits_int64(number.mantissa)) {
    const Int128 integer = number.mantissa * powers_of_ten[static_cast<std::size_t>(number.exponent)];
    if (fits_int64(integer)) return Value::integer(static_cast<std::int64_t>(integer));
  }
  // Format two 64-bit halves. The first digit of the low half is temporarily 1, to preserve its leading zeros.
  constexpr std::size_t low_digits = 19;
  constexpr auto split = static_cast<std::uint64_t>(powers_of_ten[low_digits]);
  const Uint128 magnitude = get_magnitude(number.mantissa);
  const auto high = static_cast<std::uint64_t>(magnitude / split);
  const auto low = static_cast<std::uint64_t>(magnitude - Uint128{high} * split);
  char digits[2 * low_digits + 2];
  char* end = std::to_chars(digits, digits + low_digits + 1, high != 0 ? high : low).ptr;
  if (high != 0) {
    constexpr std::uint64_t top = split / 10;
    std::to_chars(end, end + low_digits, top + low % top);
    *end = static_cast<char>('0' + low / top);
    end += low_digits;
  }
  return from_digits(number.mantissa < 0, {digits, end}, number.exponent, context);
}

}  // namespace numbers

Value parse_number(std::string_view text) {
  numbers::WideDecimal number{};
  if (!numbers::scan_number<std::uint64_t>(text, 19, number) || !numbers::fits_int64(number.mantissa) ||
      number.exponent != static_cast<std::int32_t>(number.exponent)) [[unlikely]] {
    return Value::big(text);
  }
  const auto mantissa = static_cast<std::int64_t>(number.mantissa);
  return number.exponent == 0 ? Value::integer(mantissa)
                              : Value::decimal(mantissa, static_cast<std::int32_t>(number.exponent));
}

Value try_parse_number(std::string_view text) {
  std::string_view rest = text;
  const auto consume_any_of = [&](std::string_view bytes) {
    const bool found = !rest.empty() && bytes.contains(rest.front());
    if (found) rest.remove_prefix(1);
    return found;
  };
  const auto consume_digits = [&] {
    const std::size_t previous_size = rest.size();
    while (!rest.empty() && ascii::is_digit(rest.front())) rest.remove_prefix(1);
    return rest.size() < previous_size;
  };
  consume_any_of("-");
  if (!consume_any_of("0") && !consume_digits()) return {};
  if (consume_any_of(".") && !consume_digits()) return {};
  if (consume_any_of("eE")) {
    consume_any_of("+-");
    if (!consume_digits()) return {};
  }
  return rest.empty() ? parse_number(text) : Value{};
}

void write_number(std::string& out, Value number) {
  if (number.is(Kind::big)) {
    out += number.text();
    return;
  }
  const Value exact = numbers::round_to_15_digits(number);
  std::int64_t mantissa = exact.as_integer();
  std::int64_t exponent = mantissa == 0 ? std::min(exact.exponent(), 0) : exact.exponent();
  if (number.is(Kind::approximate) && mantissa == 0) exponent = 0;
  if (number.is(Kind::approximate) && mantissa != 0) numbers::strip_zeros(mantissa, exponent);

  char digits[20];
  char* const end = std::to_chars(digits, digits + sizeof digits, mantissa).ptr;
  if (exponent == 0) {
    out.append(digits, static_cast<std::size_t>(end - digits));
    return;
  }
  char text[2 * sizeof digits + numbers::format_overhead];
  const char* const stop =
      numbers::format_decimal(text, mantissa < 0, {digits + (mantissa < 0 ? 1 : 0), end}, exponent);
  out.append(text, static_cast<std::size_t>(stop - text));
}

std::string format_operand(Value number) {
  constexpr std::size_t max_size = 40;
  if (number.is(Kind::big) && number.size() > max_size) return std::string(number.text().substr(0, max_size)) + "…";
  std::string text;
  write_number(text, number);
  return text;
}

}  // namespace gatelang::runtime
