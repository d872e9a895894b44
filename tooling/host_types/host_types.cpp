#include "host_types/host_types.hpp"

#include <algorithm>

#include "gatelang/errors.hpp"
#include "host_types/module.hpp"
#include "source/diagnostics.hpp"

namespace gatelang::tooling {
namespace {

/// Removes the next non-blank line from `text`, and returns it without its line break. It is empty at the end.
std::string_view take_nonblank_line(std::string_view& text) {
  text.remove_prefix(std::min(text.find_first_not_of("\r\n"), text.size()));
  const std::string_view line = text.substr(0, text.find_first_of("\r\n"));
  text.remove_prefix(line.size());
  return line;
}

}  // namespace

std::string generate_host_types(const Rules& rules, std::string_view language, std::string_view file_name) {
  const host_types::Module module = host_types::build_module(rules, file_name);
  if (language == "python") return host_types::write_python(module);
  if (language == "typescript") return host_types::write_typescript(module);
  if (language == "cpp") return host_types::write_cpp(module);
  throw Error("the language must be python, typescript or cpp, got " + lang::quote_code(language));
}

std::optional<std::size_t> find_stale_line(std::string_view saved, std::string_view generated) {
  for (std::string_view remaining = saved;;) {
    const std::string_view line = take_nonblank_line(remaining);
    if (line != take_nonblank_line(generated))
      return 1 + static_cast<std::size_t>(std::ranges::count(saved.substr(0, saved.size() - remaining.size()), '\n'));
    if (line.empty()) return std::nullopt;
  }
}

}  // namespace gatelang::tooling
