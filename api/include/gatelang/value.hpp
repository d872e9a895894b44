#pragma once

#include <cstddef>
#include <cstdint>
#include <iterator>
#include <string>
#include <string_view>

namespace gatelang {

/// A view of a JSON value. It copies nothing, and is valid for as long as the Result that it came from.
///
///     for (gatelang::Value verdict : result.value()["verdicts"].items()) show(verdict["risk"].as_string());
///
/// The `as_` functions throw Error for a value of another type.
class Value {
 public:
  enum class Type : std::uint8_t { absent, null, boolean, number, string, list, object };
  struct Member;
  template <class Element>
  class Children;

  /// Constructs an absent value.
  Value() = default;

  Type type() const;
  /// False for a missing key or an out-of-range index. Null is present.
  bool present() const { return type() != Type::absent; }

  bool as_bool() const;
  /// Throws unless the number is an integer that fits in 64 bits.
  std::int64_t as_int() const;
  /// Returns the nearest double. `json()` returns the exact number.
  double as_double() const;
  std::string_view as_string() const;

  /// The number of elements of a list or members of an object; otherwise 0.
  std::size_t size() const;
  /// Absent if there is no such key or index.
  Value operator[](std::string_view key) const;
  Value operator[](std::size_t position) const;
  /// Empty for anything but a list.
  Children<Value> items() const;
  /// Empty for anything but an object.
  Children<Member> members() const;

  /// `indent` is the number of spaces per nesting level; 0 writes compact JSON.
  std::string json(int indent = 0) const;

 private:
  friend struct HandleAccess;

  /// Advances `position` past absent members, and reads the child there. Returns false at the end.
  bool read_child(std::size_t& position, Value& child) const;
  bool read_child(std::size_t& position, Member& child) const;

  [[maybe_unused]] std::uint64_t words_[2] = {};
};

struct Value::Member {
  std::string_view key;
  Value value;
};

/// A range that is its own iterator.
template <class Element>
class Value::Children {
 public:
  using value_type = Element;
  using difference_type = std::ptrdiff_t;

  explicit Children(Value parent) : parent_(parent), more_(parent_.read_child(position_, current_)) {}

  Children begin() const { return *this; }
  std::default_sentinel_t end() const { return {}; }
  bool operator==(std::default_sentinel_t) const { return !more_; }
  const Element& operator*() const { return current_; }
  Children& operator++() {
    more_ = parent_.read_child(++position_, current_);
    return *this;
  }
  void operator++(int) { ++*this; }

 private:
  Value parent_;
  std::size_t position_ = 0;
  Element current_;
  bool more_;
};

}  // namespace gatelang
