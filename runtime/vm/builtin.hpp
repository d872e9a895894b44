#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "values/date.hpp"
#include "values/number.hpp"
#include "values/value.hpp"

namespace gatelang::runtime {

/// The types that a parameter accepts: a union of the bits in `accepts`.
using ParameterTypeMask = std::uint16_t;
namespace accepts {
inline constexpr ParameterTypeMask boolean = 1 << 0;
inline constexpr ParameterTypeMask number = 1 << 1;
inline constexpr ParameterTypeMask text = 1 << 2;
inline constexpr ParameterTypeMask date = 1 << 3;
inline constexpr ParameterTypeMask numbers = 1 << 4;  ///< a list of them
inline constexpr ParameterTypeMask texts = 1 << 5;
inline constexpr ParameterTypeMask dates = 1 << 6;
inline constexpr ParameterTypeMask list = 1 << 7;    ///< of anything
inline constexpr ParameterTypeMask object = 1 << 8;  ///< a record or a map
inline constexpr ParameterTypeMask null_or_absent = 1 << 9;
inline constexpr ParameterTypeMask any = 0x3FF;
}  // namespace accepts

enum class ReturnType : std::uint8_t {
  boolean,
  integer,
  number,
  text,
  date,
  integers,
  texts,
  same_as_first,     ///< the type of the first argument
  element_of_first,  ///< an element of it, if it is a list; a value of it, if it is a map; otherwise its own type
  values_of_first,   ///< a list of the values of a map
  any,
};

/// One call of a built-in. The machine has checked each argument's Kind. The function must check list elements and the
/// format of dates, charge `budget` before it works, and fail with `return call.fail("reason")`.
struct CallContext : ArithmeticContext {
  std::span<const Value> arguments;
  /// The host's fixed clock, or empty until the system clock is first read.
  std::optional<Days>& clock;
  /// `Builtin::context`.
  const void* context;

  Days today() {
    if (!clock) clock = get_system_date();
    return *clock;
  }
};

/// Describes a function to the type checker and the machine. Names are unique and lowercase.
struct Builtin {
  static constexpr std::uint8_t variadic = UINT8_MAX;
  static constexpr std::size_t max_parameters = 4;

  std::string_view name;
  /// Arguments beyond the last non-zero entry use that entry.
  std::array<ParameterTypeMask, max_parameters> parameters;
  std::uint8_t min_arguments;
  std::uint8_t max_arguments;
  ReturnType return_type;
  /// Returns the result, which is null if there is no value, or absent after `call.fail`.
  Value (*function)(CallContext& call);
  /// Such as `round(x, digits?)`, for messages and editors.
  std::string_view usage;
  std::string_view summary;
  const void* context = nullptr;
  /// If it is set, the second argument may be a pattern literal, and must be one if `function` is null. Such a call
  /// runs a copy of this Builtin, with this as its `function` and the Pattern as its `context`.
  Value (*pattern_function)(CallContext& call) = nullptr;

  constexpr ParameterTypeMask get_parameter_mask(std::size_t position) const {
    std::size_t index = position < parameters.size() ? position : parameters.size() - 1;
    while (index > 0 && parameters[index] == 0) --index;
    return parameters[index];
  }
};

}  // namespace gatelang::runtime
