#include "json/object_reader.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>

#include "json/reader.hpp"
#include "json/syntax_errors.hpp"
#include "json/value_formatting.hpp"
#include "text/utf8.hpp"
#include "values/number.hpp"

namespace gatelang::runtime {

ObjectReader::ObjectReader(Value object, std::string path) : object_(object), path_(std::move(path)) {
  if (!object.is(Kind::object)) {
    throw std::invalid_argument(fmt::format("{}: expected an object, got {}", path_, get_kind_name(object)));
  }
}

ObjectReader ObjectReader::parse(std::string_view json, std::string document_name, Arena& arena) {
  if (json.starts_with(byte_order_mark)) json.remove_prefix(byte_order_mark.size());
  const ParseResult read = JsonReader().read(arena.copy_text(json), arena);
  if (!read)
    throw std::invalid_argument(
        fmt::format("{}: not JSON at byte {}: {}", document_name, read.error().offset, read.error().reason));
  return {read->value, std::move(document_name)};
}

void ObjectReader::throw_invalid_member(std::string_view key, std::string_view reason) const {
  throw std::invalid_argument(fmt::format("{}.{}: {}", path_, escape_for_display(key, 40), reason));
}

void ObjectReader::require_known_keys(std::initializer_list<std::string_view> keys) const {
  for (const Member& member : object_.members()) {
    if (std::ranges::find(keys, member.key.text()) != keys.end()) continue;
    std::vector<Value> known_keys;
    for (const std::string_view key : keys) known_keys.push_back(Value::string(key));
    throw_invalid_member(member.key.text(), "unknown key; expected " + format_alternatives(known_keys));
  }
}

std::string_view ObjectReader::get_string(std::string_view key) const {
  const Value value = object_.find(key);
  if (!value.is(Kind::string))
    throw_invalid_member(key, fmt::format("expected a string, got {}", get_kind_name(value)));
  return value.text();
}

std::uint64_t ObjectReader::get_count(std::string_view key, std::uint64_t max_value) const {
  const Value value = object_.find(key);
  const std::int64_t integer = value.is_number() ? to_integer(value).value_or(-1) : -1;
  if (integer < 0 || static_cast<std::uint64_t>(integer) > max_value) {
    throw_invalid_member(key,
                         fmt::format("expected an integer from 0 to {}, got {}", max_value, format_preview(value)));
  }
  return static_cast<std::uint64_t>(integer);
}

Money ObjectReader::get_money(std::string_view key) const {
  const Value value = object_.find(key);
  std::string number;
  if (value.is_number()) {
    write_number(number, value);
  } else if (value.is(Kind::string)) {
    number = value.text();
  } else {
    throw_invalid_member(key, fmt::format("expected an amount, got {}", get_kind_name(value)));
  }
  try {
    return Money::parse(number);
  } catch (const std::invalid_argument& error) {
    throw_invalid_member(key, error.what());
  }
}

ObjectReader ObjectReader::get_object(std::string_view key) const {
  return {object_.find(key), fmt::format("{}.{}", path_, key)};
}

std::vector<ObjectReader> ObjectReader::get_objects(std::string_view key) const {
  const Value list = object_.find(key);
  if (!list.is(Kind::list)) throw_invalid_member(key, fmt::format("expected a list, got {}", get_kind_name(list)));
  std::vector<ObjectReader> readers;
  for (const Value item : list.items()) {
    readers.push_back({item, fmt::format("{}.{}[{}]", path_, key, readers.size())});
  }
  return readers;
}

}  // namespace gatelang::runtime
