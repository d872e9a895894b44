#pragma once

// The protocol's error codes, parameter validation and file URIs.

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "values/value.hpp"

namespace gatelang::tooling::lsp {

enum class ErrorCode {
  parse_error = -32700,
  invalid_request = -32600,
  method_not_found = -32601,
  invalid_params = -32602,
  internal_error = -32603,
  not_initialized = -32002,
  request_failed = -32803,
};

/// Thrown by a request handler to send an error response.
struct ResponseError {
  ErrorCode code;
  std::string message;
};

/// These return the member `key` of `object`, and throw `ResponseError` if it is missing or has another type.
std::string_view require_string(runtime::Value object, std::string_view key);
std::size_t require_unsigned(runtime::Value object, std::string_view key);
std::span<const runtime::Value> require_array(runtime::Value object, std::string_view key);

/// Returns `std::nullopt` unless `uri` is a local `file:` URI.
std::optional<std::string> uri_to_path(std::string_view uri);
std::string path_to_uri(std::string_view path);

}  // namespace gatelang::tooling::lsp
