#pragma once

#include <span>
#include <string_view>

namespace gatelang::stdlib {

struct Module {
  std::string_view name;  ///< as it is imported: `std/junk`
  std::string_view text;
};

/// Returns the rule files of this directory, which are embedded at build time.
std::span<const Module> get_modules();

}  // namespace gatelang::stdlib
