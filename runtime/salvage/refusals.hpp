#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "junk/scanner.hpp"
#include "memory/arena.hpp"
#include "memory/budget.hpp"

namespace gatelang::runtime {

/// Returns the first match of the scanner's `Refusals` list in `prose`, whose spans are arena text of any bytes.
std::optional<JunkMatch> find_refusal(std::span<const std::string_view> prose, const JunkScanner& scanner, Arena& arena,
                                      Budget& budget);

}  // namespace gatelang::runtime
