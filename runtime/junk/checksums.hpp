#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace gatelang::runtime {

enum class Checksum : std::uint8_t { none, luhn, iban };

/// Returns the longest prefix of `match` that passes `checksum` and ends at the end of a group of letters and digits.
/// A number is often followed by another, which a pattern cannot distinguish from a last group.
std::optional<std::string_view> find_valid_prefix(std::string_view match, Checksum checksum);

}  // namespace gatelang::runtime
