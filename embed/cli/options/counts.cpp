#include "options/counts.hpp"

#include <fmt/format.h>

#include <charconv>

#include "gatelang/errors.hpp"
#include "source/diagnostics.hpp"

namespace gatelang::cli {

std::size_t parse_count(std::string_view text, std::string_view option) {
  std::size_t count = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), count);
  if (error == std::errc() && end == text.data() + text.size()) return count;
  throw Error(fmt::format("{} must be a non-negative integer, got {}", option, lang::quote_code(text)));
}

}  // namespace gatelang::cli
