#pragma once

#include <string_view>

#include "cells.hpp"
#include "internal/given_shape.hpp"
#include "memory/arena.hpp"
#include "unicode.hpp"
#include "values/value.hpp"

namespace gatelang::node {

struct UnpackResult {
  runtime::Value value;
  /// The approximate size of `value` as JSON, which scales the step and memory limits.
  std::size_t bytes;
};

/// Builds the given data that lib/pack.js wrote for `shape`. The keys of declared fields point into the guard's rules.
/// Throws GivenError if `text` has a lone surrogate.
UnpackResult unpack_given(const Cell* cells, std::u16string_view text, const GivenShape& shape, runtime::Arena& arena,
                          ScratchBuffer<OffsetMapping>& mappings);

}  // namespace gatelang::node
