#pragma once

#include <concepts>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "gatelang/money.hpp"
#include "json/writer.hpp"
#include "values/value.hpp"

namespace gatelang::runtime {

/// Appends one compact JSON value to a string, and inserts the commas. The caller balances `begin_*` with `end_*`.
class JsonWriter {
 public:
  explicit JsonWriter(std::string& out) : out_(out) {}

  JsonWriter& begin_object() { return open_container('{'); }
  JsonWriter& end_object() { return close_container('}'); }
  JsonWriter& begin_array() { return open_container('['); }
  JsonWriter& end_array() { return close_container(']'); }

  /// Starts a member. The next call writes its value.
  JsonWriter& write_key(std::string_view key) {
    write_json_string(begin_raw_value(), key);
    out_ += ':';
    needs_comma_ = false;
    return *this;
  }

  JsonWriter& write_value(std::string_view text) {
    write_json_string(begin_raw_value(), text);
    return *this;
  }
  JsonWriter& write_value(Value value) {
    write_json(begin_raw_value(), value);
    return *this;
  }
  template <std::integral Integer>
  JsonWriter& write_value(Integer number) {
    if constexpr (std::same_as<Integer, bool>) {
      return write_raw(number ? "true" : "false");
    } else {
      return write_raw(std::to_string(number));
    }
  }
  /// Writes a string, so that no reader converts the amount to a double.
  template <std::same_as<Money> Amount>
  JsonWriter& write_value(Amount amount) {
    return write_value(amount.text());
  }
  /// Writes null for `std::nullopt`.
  template <class T>
  JsonWriter& write_value(const std::optional<T>& value) {
    return value ? write_value(*value) : write_null();
  }
  JsonWriter& write_null() { return write_raw("null"); }

  /// `json` must be one valid JSON value.
  JsonWriter& write_raw(std::string_view json) {
    begin_raw_value() += json;
    return *this;
  }
  /// Returns the output string, to which the caller must append one valid JSON value.
  std::string& begin_raw_value() {
    if (std::exchange(needs_comma_, true)) out_ += ',';
    return out_;
  }

  /// `value` is any argument of `write_value`.
  template <class T>
  JsonWriter& write_member(std::string_view key, const T& value) {
    return write_key(key).write_value(value);
  }
  /// Writes null if `text` is empty.
  JsonWriter& write_nullable_string(std::string_view key, std::string_view text) {
    return text.empty() ? write_key(key).write_null() : write_member(key, text);
  }
  /// Writes a member that is an array with one object for each element. `write_members(writer, element)` fills each.
  template <class Elements, class WriteMembers>
  JsonWriter& write_objects(std::string_view key, const Elements& elements, WriteMembers write_members) {
    write_key(key).begin_array();
    for (const auto& element : elements) {
      write_members(begin_object(), element);
      end_object();
    }
    return end_array();
  }

 private:
  JsonWriter& open_container(char bracket) {
    begin_raw_value() += bracket;
    needs_comma_ = false;
    return *this;
  }
  JsonWriter& close_container(char bracket) {
    out_ += bracket;
    needs_comma_ = true;
    return *this;
  }

  std::string& out_;
  bool needs_comma_ = false;
};

}  // namespace gatelang::runtime
