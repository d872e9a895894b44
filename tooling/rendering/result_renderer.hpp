#pragma once

#include <string>
#include <string_view>

#include "gatelang/result.hpp"
#include "rendering/terminal.hpp"

namespace gatelang::tooling {

/// The text that was checked, and its name in locations.
struct NamedInput {
  std::string name;
  std::string_view text;
};

/// Returns `result` as text: each finding with excerpts of the answer and the rules, then the outcome and the value.
std::string render_result(const Result& result, const NamedInput& input, const Styler& styler);

}  // namespace gatelang::tooling
