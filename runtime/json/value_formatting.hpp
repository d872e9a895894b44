#pragma once

// Formats values for messages.

#include <span>
#include <string>
#include <string_view>

#include "values/value.hpp"

namespace gatelang::runtime {

/// Returns truncated JSON, or `missing` for an absent value.
std::string format_preview(Value value);
/// Appends text, or the result of `format_preview`.
void append_part(std::string& out, std::string_view text);
void append_part(std::string& out, Value value);
/// Builds a message in the capacity of `out`, which takes a fraction of the time of `fmt::format`.
template <class... Parts>
void append_parts(std::string& out, const Parts&... parts) {
  (append_part(out, parts), ...);
}

/// Returns a phrase such as `a number`.
std::string_view get_kind_name(Value value);
/// Returns a list such as `"a", "b" or "c"`, truncated after 12 values.
std::string format_alternatives(std::span<const Value> values);
void append_alternatives(std::string& out, std::span<const Value> values);
/// Appends `.name` or `["a name"]`.
void append_key_to_path(std::string& path, std::string_view key);

}  // namespace gatelang::runtime
