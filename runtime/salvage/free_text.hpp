#pragma once

#include <expected>
#include <span>
#include <string_view>

#include "memory/arena.hpp"
#include "salvage/salvage.hpp"

namespace gatelang::runtime {

struct SalvagedText {
  /// The answer without reasoning and special tokens. It may be blank.
  std::string_view text = {};
  /// The removed spans, in order.
  std::span<const std::string_view> removed = {};
};

/// Salvages the answer of an `output text` guard. `text` must be valid UTF-8 in the arena. The error code is
/// `truncated` or `ambiguous`.
std::expected<SalvagedText, SalvageError> salvage_free_text(std::string_view text, Arena& arena);

}  // namespace gatelang::runtime
