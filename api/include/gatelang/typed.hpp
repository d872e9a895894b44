#pragma once

// Support for the headers that `gatelang types --for cpp` generates.

#include <algorithm>
#include <array>
#include <cstdint>
#include <format>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "gatelang/errors.hpp"
#include "gatelang/rules.hpp"

namespace gatelang {

/// A value of type `any`.
struct JsonText {
  std::string text = "null";
};

/// `decode` returns false if the value has another type. `encode` appends JSON.
template <class Data>
struct Codec {
  static bool decode(Value value, Data& data) {
    const Value::Type type = value.type();
    if constexpr (std::is_same_v<Data, std::monostate>) {
      return type == Value::Type::null;
    } else if constexpr (std::is_same_v<Data, JsonText>) {
      data.text = value.json();
    } else if constexpr (std::is_same_v<Data, bool>) {
      if (type != Value::Type::boolean) return false;
      data = value.as_bool();
    } else if constexpr (std::is_same_v<Data, std::string>) {
      if (type != Value::Type::string) return false;
      data = value.as_string();
    } else if constexpr (std::is_same_v<Data, double>) {
      if (type != Value::Type::number) return false;
      data = value.as_double();
    } else {
      if (type != Value::Type::number) return false;
      try {
        data = value.as_int();
      } catch (const Error&) {
        return false;
      }
    }
    return true;
  }
  static void encode(std::string& json, const Data& data) {
    if constexpr (std::is_same_v<Data, std::monostate>) {
      json += "null";
    } else if constexpr (std::is_same_v<Data, JsonText>) {
      json += data.text;
    } else if constexpr (std::is_same_v<Data, std::string>) {
      json += '"';
      for (const char character : data) {
        const unsigned byte = static_cast<unsigned char>(character);
        json += byte < ' ' || byte == '"' || byte == '\\' ? std::format("\\u{:04x}", byte) : std::string(1, character);
      }
      json += '"';
    } else {
      json += std::format("{}", data);
    }
  }
};

template <class Data>
struct Codec<std::optional<Data>> {
  static bool decode(Value value, std::optional<Data>& data) {
    return value.type() == Value::Type::null || Codec<Data>::decode(value, data.emplace(Data()));
  }
  static void encode(std::string& json, const std::optional<Data>& data) {
    data ? Codec<Data>::encode(json, *data) : void(json += "null");
  }
};

template <class Data>
struct Codec<std::shared_ptr<const Data>> {
  static bool decode(Value value, std::shared_ptr<const Data>& data) {
    const auto target = std::make_shared<Data>();
    data = target;
    return Codec<Data>::decode(value, *target);
  }
  static void encode(std::string& json, const std::shared_ptr<const Data>& data) {
    data ? Codec<Data>::encode(json, *data) : void(json += "null");
  }
};

template <class... Alternatives>
struct Codec<std::variant<Alternatives...>> {
  static bool decode(Value value, std::variant<Alternatives...>& data) {
    return (Codec<Alternatives>::decode(value, data.template emplace<Alternatives>()) || ...);
  }
  static void encode(std::string& json, const std::variant<Alternatives...>& data) {
    std::visit([&]<class Data>(const Data& alternative) { Codec<Data>::encode(json, alternative); }, data);
  }
};

template <class Data>
struct Codec<std::vector<Data>> {
  static bool decode(Value value, std::vector<Data>& data) {
    for (const Value item : value.items()) {
      Data element = Data();
      if (!Codec<Data>::decode(item, element)) return false;
      data.push_back(std::move(element));
    }
    return value.type() == Value::Type::list;
  }
  static void encode(std::string& json, const std::vector<Data>& data) {
    json += '[';
    for (std::size_t index = 0; index < data.size(); ++index)
      Codec<Data>::encode(index > 0 ? json += ',' : json, data[index]);
    json += ']';
  }
};

class ObjectDecoder {
 public:
  explicit ObjectDecoder(Value object) : object_(object), is_valid_(object.type() == Value::Type::object) {}

  template <class Data>
  void decode_required_member(std::string_view key, Data& data) {
    ++member_count_;
    is_valid_ = is_valid_ && object_[key].present() && Codec<Data>::decode(object_[key], data);
  }
  template <class Data>
  void decode_optional_member(std::string_view key, std::optional<Data>& data) {
    if (object_[key].present()) decode_required_member(key, data.emplace(Data()));
  }
  bool is_valid() const { return is_valid_; }
  /// Also requires that the object has no other members.
  bool is_complete() const { return is_valid_ && member_count_ == object_.size(); }

 private:
  Value object_;
  bool is_valid_;
  std::size_t member_count_ = 0;
};

class ObjectEncoder {
 public:
  explicit ObjectEncoder(std::string& json) : json_(json) { json_ += '{'; }

  template <class Data>
  void encode_required_member(std::string_view key, const Data& data) {
    if (json_.back() != '{') json_ += ',';
    Codec<std::string>::encode(json_, std::string(key));
    Codec<Data>::encode(json_ += ':', data);
  }
  template <class Data>
  void encode_optional_member(std::string_view key, const std::optional<Data>& data) {
    if (data) encode_required_member(key, *data);
  }
  void close() { json_ += '}'; }

 private:
  std::string& json_;
};

template <class Data>
struct Codec<std::map<std::string, Data>> {
  static bool decode(Value value, std::map<std::string, Data>& data) {
    for (const Value::Member& member : value.members()) {
      if (!Codec<Data>::decode(member.value, data[std::string(member.key)])) return false;
    }
    return value.type() == Value::Type::object;
  }
  static void encode(std::string& json, const std::map<std::string, Data>& data) {
    ObjectEncoder object(json);
    for (const auto& [key, element] : data) object.encode_required_member(key, element);
    object.close();
  }
};

struct EnumMember {
  /// The content of a string, or the JSON of any other member.
  std::string_view text;
  bool is_string;
  std::optional<double> number = {};
};

template <class Enum>
struct EnumCodec {
  static bool decode(Value value, Enum& data) {
    const auto& members = Codec<Enum>::members;
    const bool is_string = value.type() == Value::Type::string;
    const std::string text = is_string ? std::string(value.as_string()) : value.json();
    auto found = std::ranges::find_if(
        members, [&](const EnumMember& member) { return member.is_string == is_string && member.text == text; });
    if (found == members.end() && value.type() == Value::Type::number)
      found = std::ranges::find(members, std::optional(value.as_double()), &EnumMember::number);
    data = static_cast<Enum>(found - members.begin());
    return found != members.end();
  }
  static void encode(std::string& json, Enum data) {
    const EnumMember& member = Codec<Enum>::members.at(static_cast<std::size_t>(data));
    member.is_string ? Codec<std::string>::encode(json, std::string(member.text)) : void(json += member.text);
  }
};

/// Throws Error if `value` does not fit `Data`.
template <class Data>
Data decode_value(Value value) {
  Data data = Data();
  if (!Codec<Data>::decode(value, data))
    throw Error("cannot decode the value: the generated types are out of date, or an integer exceeds 64 bits");
  return data;
}

template <class Data>
std::string encode_json(const Data& data) {
  std::string json;
  Codec<Data>::encode(json, data);
  return json;
}

/// Each accessor decodes a copy of the value, and returns `std::nullopt` for any other outcome than its own.
template <class Output>
class TypedResult : public Result {
 public:
  explicit TypedResult(Result result) : Result(std::move(result)) {}

  std::optional<Output> ok_value() const { return decode_if(ok()); }
  std::optional<Output> escalated_value() const { return decode_if(outcome() == Outcome::escalated); }
  std::optional<Output> fallback_value() const {
    return decode_if(outcome() == Outcome::fallback && value().type() != Value::Type::null);
  }

 private:
  std::optional<Output> decode_if(bool condition) const {
    return condition ? std::make_optional<Output>(decode_value<Output>(value())) : std::nullopt;
  }
};

template <class Output, class Partial>
class TypedStream : public Stream {
 public:
  explicit TypedStream(Stream stream) : Stream(std::move(stream)) {}

  /// Decodes a copy of the whole partial value. Returns `std::nullopt` while that is null.
  std::optional<Partial> partial_value() const {
    return value().type() == Value::Type::null ? std::nullopt
                                               : std::make_optional<Partial>(decode_value<Partial>(value()));
  }
  TypedResult<Output> finish() { return TypedResult<Output>(Stream::finish()); }
};

using UntypedGiven = std::map<std::string, JsonText>;

template <class Output, class GivenData = UntypedGiven, class Partial = JsonText>
class TypedGuard : public Guard {
 public:
  explicit TypedGuard(Guard guard) : Guard(std::move(guard)) {}

  TypedResult<Output> check(std::string_view text, const Given& given = {}) const {
    return TypedResult<Output>(Guard::check(text, given));
  }
  TypedResult<Output> check_response(std::string_view json, const Given& given = {}, std::string_view tool = {}) const {
    return TypedResult<Output>(Guard::check_response(json, given, tool));
  }
  TypedResult<Output> call_failed(int status, std::string_view detail = {}, const Given& given = {}) const {
    return TypedResult<Output>(Guard::call_failed(status, detail, given));
  }
  TypedStream<Output, Partial> stream(const Given& given = {}, const StreamOptions& options = {}) const {
    return TypedStream<Output, Partial>(Guard::stream(given, options));
  }
  using Guard::prepare;
  Given prepare(const GivenData& given) const { return Guard::prepare(Given::parse(encode_json(given))); }
};

}  // namespace gatelang
