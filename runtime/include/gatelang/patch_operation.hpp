#pragma once

#include <cstdint>
#include <string_view>

namespace gatelang {

/// The operations `add`, `replace` and `remove` of JSON Patch, and `append`, which extends a string.
enum class PatchOperation : std::uint8_t { add, replace, remove, append };

std::string_view name(PatchOperation operation);

}  // namespace gatelang
