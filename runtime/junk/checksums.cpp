#include "junk/checksums.hpp"

#include <algorithm>
#include <string>

#include "text/ascii.hpp"

namespace gatelang::runtime {
namespace {

bool passes_luhn(std::string_view digits) {
  int sum = 0;
  for (std::size_t index = 0; index < digits.size(); ++index) {
    const int product = (digits[digits.size() - 1 - index] - '0') * (index % 2 == 0 ? 1 : 2);
    sum += product / 10 + product % 10;
  }
  return sum % 10 == 0 && std::ranges::all_of(digits, ascii::is_digit);
}

/// ISO 7064 MOD 97-10, with the first four characters moved to the end.
bool passes_iban(std::string_view characters) {
  int remainder = 0;
  for (std::size_t index = 0; index < characters.size(); ++index) {
    const char character = ascii::to_lower(characters[(index + 4) % characters.size()]);
    remainder =
        (ascii::is_digit(character) ? remainder * 10 + character - '0' : remainder * 100 + character - 'a' + 10) % 97;
  }
  return remainder == 1;
}

}  // namespace

std::optional<std::string_view> find_valid_prefix(std::string_view match, Checksum checksum) {
  if (checksum == Checksum::none) return match;
  constexpr std::size_t max_size = 34;
  const std::size_t min_prefix_size = checksum == Checksum::luhn ? 14 : 15;
  std::optional<std::string_view> last_valid_prefix;
  std::string characters;
  for (std::size_t index = 0; index < match.size() && characters.size() < max_size; ++index) {
    if (!ascii::is_alphanumeric(match[index])) continue;
    characters += match[index];
    if (ascii::is_alphanumeric(ascii::get_byte(match, index + 1))) continue;
    if (index + 1 < match.size() && characters.size() < min_prefix_size) continue;
    if (checksum == Checksum::luhn ? passes_luhn(characters) : passes_iban(characters))
      last_valid_prefix = match.substr(0, index + 1);
  }
  return last_valid_prefix;
}

}  // namespace gatelang::runtime
