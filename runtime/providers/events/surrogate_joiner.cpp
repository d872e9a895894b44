#include "providers/events/surrogate_joiner.hpp"

#include <utility>

#include "text/ascii.hpp"

namespace gatelang::runtime {

std::string SurrogateJoiner::join_surrogates(std::string_view json) {
  constexpr std::size_t escape_size = 6;
  std::string joined;
  while (!json.empty()) {
    // `second_digits` are the values of the escape's second hexadecimal digit.
    const auto starts_with_surrogate = [&](std::string_view second_digits) {
      return ascii::equals_ignoring_case(json.substr(0, 3), "\\ud") &&
             ascii::is_one_of(ascii::to_lower(ascii::get_byte(json, 3)), second_digits);
    };
    if (!has_high_surrogate() && starts_with_surrogate("89ab") && ascii::get_byte(json, escape_size) == '"') {
      high_surrogate_ = json.substr(0, escape_size);
      joined += json.substr(escape_size);
      break;
    }
    if (joined.ends_with('"') && starts_with_surrogate("cdef")) joined += std::exchange(high_surrogate_, {});
    const std::string_view token = json.substr(0, json.front() == '\\' ? 2 : 1);
    joined += token;
    json.remove_prefix(token.size());
  }
  return joined;
}

}  // namespace gatelang::runtime
