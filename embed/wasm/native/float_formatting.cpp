// Replaces the two functions of libc++'s `std::to_chars` that need 100 kB of incompressible tables. The digits are the
// same, because both implementations round correctly.

#include <fmt/format.h>

#include <charconv>
#include <cstddef>
#include <cstdint>

namespace {

std::to_chars_result format_double(char* first, char* last, fmt::format_string<double&, std::uint32_t&> format,
                                   double real, std::uint32_t precision) {
  const auto capacity = static_cast<std::size_t>(last - first);
  const auto [end, size] = fmt::format_to_n(first, capacity, format, real, precision);
  return {end, size <= capacity ? std::errc() : std::errc::value_too_large};
}

}  // namespace

_LIBCPP_BEGIN_NAMESPACE_STD

to_chars_result __d2fixed_buffered_n(char* first, char* last, double real, uint32_t precision) {
  return format_double(first, last, "{:.{}f}", real, precision);
}

to_chars_result __d2exp_buffered_n(char* first, char* last, double real, uint32_t precision) {
  return format_double(first, last, "{:.{}e}", real, precision);
}

_LIBCPP_END_NAMESPACE_STD
