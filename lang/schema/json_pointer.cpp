#include "schema/json_pointer.hpp"

#include <charconv>

#include "json/accessors.hpp"
#include "schema/uri.hpp"

namespace gatelang::lang {

using runtime::Value;

std::string encode_pointer_token(std::string_view key) {
  std::string encoded = "/";
  for (const char character : key) {
    encoded += character == '~' ? "~0" : character == '/' ? "~1" : std::string_view(&character, 1);
  }
  return encoded;
}

std::string take_pointer_token(std::string_view& pointer) {
  const std::string_view encoded = pointer.substr(1, pointer.find('/', 1) - 1);
  pointer.remove_prefix(encoded.size() + 1);
  std::string token;
  for (std::size_t offset = 0; offset < encoded.size(); ++offset) {
    const bool is_escape = encoded.substr(offset, 2) == "~0" || encoded.substr(offset, 2) == "~1";
    token += !is_escape ? encoded[offset] : encoded[++offset] == '0' ? '~' : '/';
  }
  return token;
}

std::optional<std::size_t> parse_pointer_index(std::string_view token, std::size_t list_size) {
  std::size_t index = list_size;
  std::from_chars(token.data(), token.data() + token.size(), index);
  return index < list_size && std::to_string(index) == token ? std::optional(index) : std::nullopt;
}

std::optional<std::string> find_pointer(const Value& root, const Value* target) {
  if (&root == target) return "";
  for (const Value& item : runtime::fields::get_items(root)) {
    if (const auto suffix = find_pointer(item, target))
      return '/' + std::to_string(&item - root.items().data()) + *suffix;
  }
  for (const runtime::Member& member : runtime::fields::get_members(root)) {
    if (const auto suffix = find_pointer(member.value, target))
      return encode_pointer_token(member.key.text()) + *suffix;
  }
  return std::nullopt;
}

Value resolve_local_reference(Value document, std::string_view reference, runtime::Budget& budget) {
  if (reference != "#" && !reference.starts_with("#/")) return {};
  const std::string pointer = decode_percent_escapes(reference.substr(1));
  Value current = document;
  for (std::string_view rest = pointer; !rest.empty();) {
    const std::string token = take_pointer_token(rest);
    budget.charge_bytes(1 + token.size() + runtime::fields::get_members(current).size());
    const auto index = parse_pointer_index(token, runtime::fields::get_items(current).size());
    current = index ? current.items()[*index] : current.find(token);
  }
  return current;
}

}  // namespace gatelang::lang
