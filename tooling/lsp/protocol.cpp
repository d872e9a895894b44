#include "lsp/protocol.hpp"

#include <fmt/format.h>

#include <cctype>
#include <charconv>
#include <filesystem>

#include "json/value_formatting.hpp"

namespace gatelang::tooling::lsp {
namespace {

ResponseError make_parameter_error(std::string_view key, std::string_view expected, runtime::Value actual) {
  return {ErrorCode::invalid_params,
          fmt::format("`{}` must be {}, but is {}", key, expected, runtime::format_preview(actual))};
}

}  // namespace

std::string_view require_string(runtime::Value object, std::string_view key) {
  const runtime::Value value = object.find(key);
  if (value.is(runtime::Kind::string)) return value.text();
  throw make_parameter_error(key, "a string", value);
}

std::size_t require_unsigned(runtime::Value object, std::string_view key) {
  const runtime::Value value = object.find(key);
  if (value.is(runtime::Kind::integer) && value.as_integer() >= 0) return static_cast<std::size_t>(value.as_integer());
  throw make_parameter_error(key, "a non-negative integer", value);
}

std::span<const runtime::Value> require_array(runtime::Value object, std::string_view key) {
  const runtime::Value value = object.find(key);
  if (value.is(runtime::Kind::list)) return value.items();
  throw make_parameter_error(key, "an array", value);
}

std::optional<std::string> uri_to_path(std::string_view uri) {
  constexpr std::string_view prefixes[] = {"file:///", "file://localhost/"};
  const std::string_view prefix = uri.starts_with(prefixes[0]) ? prefixes[0] : prefixes[1];
  if (!uri.starts_with(prefix)) return {};
  std::string path = "/";
  for (std::string_view rest = uri.substr(prefix.size()); !rest.empty();) {
    unsigned char byte = 0;
    const bool is_escape = rest.size() >= 3 && rest[0] == '%' &&
                           std::from_chars(rest.data() + 1, rest.data() + 3, byte, 16).ptr == rest.data() + 3;
    path += is_escape ? static_cast<char>(byte) : rest[0];
    rest.remove_prefix(is_escape ? 3 : 1);
  }
  return std::filesystem::path(path).lexically_normal().string();
}

std::string path_to_uri(std::string_view path) {
  std::string uri = "file://";
  for (const char character : path) {
    const auto byte = static_cast<unsigned char>(character);
    const bool is_unreserved = std::isalnum(byte) != 0 || std::string_view("/-._~").contains(character);
    uri += is_unreserved ? std::string(1, character) : fmt::format("%{:02X}", byte);
  }
  return uri;
}

}  // namespace gatelang::tooling::lsp
