#pragma once

// The flag types of instructions, one for each family of opcodes. `flag_names` lists each type's bits, lowest first.

#include <array>
#include <cstdint>
#include <type_traits>
#include <utility>

namespace gatelang::runtime {

using FlagNames = std::array<const char*, 8>;
template <class Flags>
inline constexpr FlagNames flag_names{};

template <class Flags>
concept FlagSet = std::is_scoped_enum_v<Flags> && flag_names<Flags>[0] != nullptr;

/// The orderings that satisfy a comparison, as bits. `relation ^ Relation::all` is its negation.
struct Relation {
  static constexpr std::uint8_t less = 1;
  static constexpr std::uint8_t equal = 2;
  static constexpr std::uint8_t greater = 4;
  static constexpr std::uint8_t not_equal = less | greater;
  static constexpr std::uint8_t all = 7;
};

enum class NoFlags : std::uint8_t {};

enum class CompareFlags : std::uint8_t {
  less = Relation::less,
  equal = Relation::equal,
  greater = Relation::greater,
  not_equal = Relation::not_equal,
};
template <>
inline constexpr FlagNames flag_names<CompareFlags>{"less", "equal", "greater"};

enum class LoopFlags : std::uint8_t {
  coerce = 1,       ///< decode a string that contains the JSON of the container
  over_map = 2,     ///< iterate over an object's members instead of a list's elements
  collects = 4,     ///< allocate the loop's output
  checks_type = 8,  ///< a source of the wrong kind is a type failure, not an evaluation failure
};
template <>
inline constexpr FlagNames flag_names<LoopFlags>{"coerce", "over_map", "collects", "checks_type"};

enum class AppendFlags : std::uint8_t {
  skip_absent = 1,  ///< a dropped element leaves no hole
};
template <>
inline constexpr FlagNames flag_names<AppendFlags>{"skip_absent"};

enum class AccessFlags : std::uint8_t {
  optional_chain = 1,  ///< `?.`: a null or absent container, or an index out of range, yields absent
};
template <>
inline constexpr FlagNames flag_names<AccessFlags>{"optional_chain"};

enum class CoerceFlags : std::uint8_t { coerce = 1 };
template <>
inline constexpr FlagNames flag_names<CoerceFlags>{"coerce"};

enum class StringFlags : std::uint8_t { coerce = 1, allow_blank = 2, allow_absent = 4 };
template <>
inline constexpr FlagNames flag_names<StringFlags>{"coerce", "allow_blank", "allow_absent"};

enum class NumberFlags : std::uint8_t {
  coerce = 1,
  integer = 2,
  clamp = 4,
  native_range = 8,  ///< at an open end of the range, an int must fit 64 bits and a number a finite double
};
template <>
inline constexpr FlagNames flag_names<NumberFlags>{"coerce", "integer", "clamp", "native_range"};

/// With none of the three `*_unknown` flags, an undeclared key is dropped and reported.
enum class UnpackFlags : std::uint8_t {
  coerce = 1,
  reject_unknown = 2,
  ignore_unknown = 4,
  retain_unknown = 8,       ///< undeclared members, if any, become an object in the register after the fields
  reject_misspelling = 16,  ///< with `ignore_unknown`: a misspelling of an absent optional key fails
  suggest_nearest = 32,     ///< with `reject_unknown`: the message names the nearest declared key
  rename_optional = 64,     ///< with `retain_unknown`: a variant spelling of an optional key is coerced too
  report_all = 128,         ///< with `reject_unknown`: each undeclared key is recorded as an unhandled failure
};
template <>
inline constexpr FlagNames flag_names<UnpackFlags>{"coerce",          "reject_unknown",     "ignore_unknown",
                                                   "retain_unknown",  "reject_misspelling", "suggest_nearest",
                                                   "rename_optional", "report_all"};

enum class UniqueFlags : std::uint8_t {
  drop_duplicates = 1,
  has_keys = 2,  ///< `b` holds a parallel list of comparison keys
};
template <>
inline constexpr FlagNames flag_names<UniqueFlags>{"drop_duplicates", "has_keys"};

enum class AlignFlags : std::uint8_t {
  prune_only = 1,  ///< replace unknown and duplicate rows with holes, and do not reorder
};
template <>
inline constexpr FlagNames flag_names<AlignFlags>{"prune_only"};

enum class FormatFlags : std::uint8_t {
  allow_naive_time = 1,  ///< a time may omit its UTC offset
};
template <>
inline constexpr FlagNames flag_names<FormatFlags>{"allow_naive_time"};

enum class ValidationFlags : std::uint8_t {
  coerce = 1,
  redact = 2,  ///< remove the offending spans instead of failing
};
template <>
inline constexpr FlagNames flag_names<ValidationFlags>{"coerce", "redact"};

enum class FailFlags : std::uint8_t {
  verbatim = 1,   ///< `a`, if it is a string, is the complete message
  has_value = 2,  ///< `b` is the value that failed
};
template <>
inline constexpr FlagNames flag_names<FailFlags>{"verbatim", "has_value"};

enum class PopFlags : std::uint8_t {
  explain = 1,  ///< append the last failure's message, as the reason why the conversion failed
};
template <>
inline constexpr FlagNames flag_names<PopFlags>{"explain"};

template <FlagSet Flags>
constexpr Flags operator|(Flags lhs, Flags rhs) {
  return static_cast<Flags>(std::to_underlying(lhs) | std::to_underlying(rhs));
}

template <FlagSet Flags>
constexpr bool has_flag(Flags flags, Flags flag) {
  return (std::to_underlying(flags) & std::to_underlying(flag)) != 0;
}

/// Returns `flag` if `condition` is true, otherwise the empty set.
template <FlagSet Flags>
constexpr Flags flag_if(bool condition, Flags flag) {
  return condition ? flag : Flags{};
}

}  // namespace gatelang::runtime
