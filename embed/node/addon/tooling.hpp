#pragma once

#include <span>

#include "napi_env.hpp"

namespace gatelang::node {

/// These read files, so the WebAssembly module for browsers omits them.
std::span<const ExportedFunction> get_replay_exports();

}  // namespace gatelang::node
