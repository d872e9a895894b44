#pragma once

#include <span>
#include <string>

#include "diff/diff.hpp"
#include "rendering/terminal.hpp"

namespace gatelang::tooling {

std::string format_diff_text(std::span<const GuardDiff> diffs, const Styler& styler);
std::string format_diff_json(std::span<const GuardDiff> diffs);

}  // namespace gatelang::tooling
