#pragma once

#include <span>

#include "vm/builtin.hpp"

namespace gatelang::stdlib {

/// Every built-in function, sorted by name.
std::span<const runtime::Builtin> get_builtins();

}  // namespace gatelang::stdlib
