#include "rendering/text_formatting.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "source/diagnostics.hpp"

namespace gatelang::tooling {

std::string format_suggestion(std::string_view input, const std::vector<std::string_view>& names) {
  lang::NameSuggester suggester(input);
  for (const std::string_view name : names) suggester.add_candidate(name);
  return suggester.nearest().empty() ? "" : "; " + suggester.format_hint();
}

std::string with_trailing_newline(std::string_view text) {
  return std::string(text.substr(0, text.find_last_not_of('\n') + 1)) + '\n';
}

std::vector<std::string_view> split_lines(std::string_view text) {
  std::vector<std::string_view> lines;
  while (!text.empty()) {
    lines.push_back(text.substr(0, text.find('\n')));
    text.remove_prefix(std::min(lines.back().size() + 1, text.size()));
  }
  return lines;
}

std::string format_thousands(std::uint64_t count) {
  return count < 1000 ? std::to_string(count) : fmt::format("{},{:03}", format_thousands(count / 1000), count % 1000);
}

std::string format_count(std::uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", format_thousands(count), noun, count == 1 ? "" : "s");
}

}  // namespace gatelang::tooling
