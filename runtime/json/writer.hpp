#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "values/value.hpp"

namespace gatelang::runtime {

/// Appends compact JSON, or JSON indented by `indent` spaces. An absent member is omitted; any other absent value is
/// written as null.
void write_json(std::string& out, Value value, int indent = 0);
/// Appends any bytes as a JSON string that is safe on a terminal. Invalid UTF-8 becomes U+FFFD.
void write_json_string(std::string& out, std::string_view text);
/// Appends `value` as JSON, truncated to about `max_size` bytes. The cost is independent of the value's size.
void write_preview(std::string& out, Value value, std::size_t max_size = 60);

}  // namespace gatelang::runtime
