#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <string_view>

namespace gatelang::runtime {

/// The four number kinds are one type to users: see number.hpp. A date is its `YYYY-MM-DD` string.
enum class Kind : std::uint8_t { absent, null, boolean, integer, decimal, big, approximate, string, list, object };

using KindMask = std::uint16_t;
template <class... Kinds>
constexpr KindMask make_kind_mask(Kinds... kinds) {
  return static_cast<KindMask>((0U | ... | (1U << static_cast<unsigned>(kinds))));
}
inline constexpr KindMask number_kinds = make_kind_mask(Kind::integer, Kind::decimal, Kind::big, Kind::approximate);
inline constexpr KindMask null_or_absent_kinds = make_kind_mask(Kind::absent, Kind::null);
constexpr KindMask complement_mask(KindMask kinds) {
  return static_cast<KindMask>(~kinds & (make_kind_mask(Kind::object) * 2 - 1));
}

struct Member;

/// An immutable, non-owning, 16-byte JSON value. Text and children are stored in an `Arena`. Text is valid UTF-8,
/// followed by `Arena::padding` readable bytes. Children are contiguous, and an object's keys are distinct.
class Value {
 public:
  constexpr Value() = default;

  static constexpr Value null() { return {Kind::null, 0, 0}; }
  static constexpr Value boolean(bool flag) { return {Kind::boolean, 0, flag ? 1U : 0U}; }
  static constexpr Value integer(std::int64_t integer) {
    return {Kind::integer, 0, static_cast<std::uint64_t>(integer)};
  }
  /// Exactly mantissa * 10^exponent. It need not be normalised: 5.0 is (50, -1).
  static constexpr Value decimal(std::int64_t mantissa, std::int32_t exponent) {
    return {Kind::decimal, static_cast<std::uint32_t>(exponent), static_cast<std::uint64_t>(mantissa)};
  }
  /// An exact number that does not fit in `integer` or `decimal`, stored as JSON text.
  static Value big(std::string_view text) { return from_pointer(Kind::big, text.size(), text.data()); }
  /// The finite result of a non-terminating quotient, a root, a logarithm or a trigonometric function. `accuracy_field`
  /// is encoded by `attach_accuracy`.
  static constexpr Value approximate(double real, std::uint32_t accuracy_field = 0) {
    return {Kind::approximate, accuracy_field, std::bit_cast<std::uint64_t>(real)};
  }
  static Value string(std::string_view text) { return from_pointer(Kind::string, text.size(), text.data()); }
  static Value list(const Value* items, std::size_t count) { return from_pointer(Kind::list, count, items); }
  static Value object(const Member* members, std::size_t count) { return from_pointer(Kind::object, count, members); }

  constexpr Kind kind() const { return static_cast<Kind>(head_ & 0xFF); }
  constexpr bool is(Kind expected_kind) const { return kind() == expected_kind; }
  constexpr bool is_any(KindMask kinds) const { return ((kinds >> (head_ & 0xF)) & 1) != 0; }
  constexpr bool is_number() const { return is_any(number_kinds); }
  constexpr bool is_null_or_absent() const { return kind() <= Kind::null; }

  constexpr bool as_bool() const { return payload_ != 0; }
  /// An integer's value, or a decimal's mantissa.
  constexpr std::int64_t as_integer() const { return static_cast<std::int64_t>(payload_); }
  /// A decimal's exponent; 0 for an integer.
  constexpr std::int32_t exponent() const { return static_cast<std::int32_t>(head_ >> 32); }
  constexpr double as_approximate() const { return std::bit_cast<double>(payload_); }
  constexpr std::uint32_t accuracy_field() const { return size(); }
  /// The number of bytes of text, or the number of children.
  constexpr std::uint32_t size() const { return static_cast<std::uint32_t>(head_ >> 32); }
  std::string_view text() const { return {pointer<char>(), size()}; }
  std::span<const Value> items() const { return {pointer<Value>(), size()}; }
  /// A member whose value is absent represents a missing optional field, and readers must skip it.
  std::span<const Member> members() const;
  /// Returns the value of the member `key`, or absent if there is none or this is not an object.
  Value find(std::string_view key) const;

  /// Copies the two words separately. Compilers would otherwise use one vector load, which defeats store forwarding if
  /// the value was just written as two words.
  Value copy_as_scalars() const {
    Value copy = *this;
    asm("" : "+r"(copy.head_), "+r"(copy.payload_));
    return copy;
  }

  /// Bitwise equality, which implies value equality.
  constexpr bool is_identical(Value other) const { return ((head_ ^ other.head_) | (payload_ ^ other.payload_)) == 0; }

 private:
  constexpr Value(Kind kind, std::uint32_t size, std::uint64_t payload)
      : head_(static_cast<std::uint64_t>(kind) | std::uint64_t{size} << 32), payload_(payload) {}

  static Value from_pointer(Kind kind, std::size_t size, const void* data) {
    return {kind, static_cast<std::uint32_t>(size), reinterpret_cast<std::uintptr_t>(data)};
  }
  template <class T>
  const T* pointer() const {
    return reinterpret_cast<const T*>(static_cast<std::uintptr_t>(payload_));
  }

  std::uint64_t head_ = 0;
  std::uint64_t payload_ = 0;
};

struct Member {
  Value key;
  Value value;
};

inline std::span<const Member> Value::members() const { return {pointer<Member>(), size()}; }

inline Value Value::find(std::string_view key) const {
  if (!is(Kind::object)) return {};
  for (const Member& member : members()) {
    if (member.key.text() == key) return member.value;
  }
  return {};
}

}  // namespace gatelang::runtime
