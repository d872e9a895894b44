#pragma once

// JSON Pointers (RFC 6901).

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "memory/budget.hpp"
#include "values/value.hpp"

namespace gatelang::lang {

/// Returns `/` followed by `key`, with `~` and `/` escaped.
std::string encode_pointer_token(std::string_view key);
/// Removes the first token from the non-empty `pointer`, and returns it unescaped.
std::string take_pointer_token(std::string_view& pointer);
/// Returns `std::nullopt` unless `token` is a decimal index below `list_size`, with no leading zero.
std::optional<std::size_t> parse_pointer_index(std::string_view token, std::size_t list_size);

/// Returns the pointer from `root` to `target`, which is compared by address, or `std::nullopt` if it is not in `root`.
std::optional<std::string> find_pointer(const runtime::Value& root, const runtime::Value* target);
/// Returns the target of a `reference` of the form `#` or `#/…`. The result is absent for any other form, or if the
/// target does not exist.
runtime::Value resolve_local_reference(runtime::Value document, std::string_view reference, runtime::Budget& budget);

}  // namespace gatelang::lang
