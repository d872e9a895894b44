#pragma once

// For hosts that link Boost.JSON themselves. gatelang.hpp does not include this header.

#include <boost/json/value.hpp>
#include <charconv>
#include <cstdint>
#include <string>

#include "gatelang/value.hpp"

namespace gatelang {

/// Returns a copy that can outlive the Result. An integer that fits in 64 bits stays exact; any other number becomes
/// the nearest double.
inline boost::json::value to_boost(Value value) {
  switch (value.type()) {
    case Value::Type::boolean: return value.as_bool();
    case Value::Type::string: return boost::json::string(value.as_string());
    case Value::Type::number: {
      const std::string digits = value.json();
      const auto reads = [&](auto& whole) {
        const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), whole);
        return error == std::errc() && end == digits.data() + digits.size();
      };
      if (std::int64_t whole = 0; reads(whole)) return whole;
      if (std::uint64_t whole = 0; reads(whole)) return whole;
      return value.as_double();
    }
    case Value::Type::list: {
      boost::json::array list;
      for (const Value item : value.items()) list.push_back(to_boost(item));
      return list;
    }
    case Value::Type::object: {
      boost::json::object object;
      for (const auto& [key, member] : value.members()) object.emplace(key, to_boost(member));
      return object;
    }
    default: return nullptr;
  }
}

}  // namespace gatelang
