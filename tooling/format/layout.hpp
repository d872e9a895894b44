#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "format/scan.hpp"

namespace gatelang::tooling::format {

std::string format_tokens(const std::vector<Token>& tokens, std::string_view line_ending);

}  // namespace gatelang::tooling::format
