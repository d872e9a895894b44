#pragma once

// Generates the source of a host's types for the guards of a rule file.

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "gatelang/rules.hpp"

namespace gatelang::tooling {

/// `language` is `python`, `typescript` or `cpp`; any other throws Error. `file_name` has no directory.
std::string generate_host_types(const Rules& rules, std::string_view language, std::string_view file_name);
/// Returns the 1-based number of the first line that differs. Ignores CR before LF, and blank lines.
std::optional<std::size_t> find_stale_line(std::string_view saved, std::string_view generated);

}  // namespace gatelang::tooling
