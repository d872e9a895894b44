#pragma once

#include <optional>

#include "results/check_result.hpp"
#include "values/value.hpp"

namespace gatelang::runtime {

/// Returns the token counts of a response or a log line, in any provider's format. Input includes cached tokens, and
/// output includes reasoning.
std::optional<Usage> read_usage(Value response);
void add_token_counts(Usage& total, const Usage& addend);

}  // namespace gatelang::runtime
