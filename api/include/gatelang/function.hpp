#pragma once

#include <concepts>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "gatelang/value.hpp"

namespace gatelang {

/// A value from the host: a formula's input or a function's result. A date is its `YYYY-MM-DD` string.
class Datum {
 public:
  /// Any JSON value, such as a list or an arbitrary-precision number.
  struct Json {
    std::string text;
  };
  using Content = std::variant<std::nullptr_t, bool, std::int64_t, double, std::string, Json>;

  /// A double is read as the shortest decimal that round-trips, so 0.1 is one tenth.
  template <class T>
    requires std::constructible_from<Content, T>
  Datum(T content) : content_(std::move(content)) {}  // NOLINT(*-explicit-*)

  const Content& content() const { return content_; }

 private:
  Content content_;
};

/// A host function that rules can call. A formula may call it only if its `calls` set names it. If the rules
/// declare it with `extern fn`, the two signatures are compared when the rules load.
///
///     options.functions.push_back({"in_stock", {"string"}, "bool",
///                                  [&](auto arguments) { return stock.contains(arguments[0].as_string()); }});
///
/// It is called on the thread that runs the check. If it throws or returns a value of the wrong type, the answer is
/// rejected with gate `limit` and code `host_function`, which no `else` clause can handle.
struct Function {
  /// Lower-case letters, digits and `_`; not the name of a standard function, except that it can replace `parse_date`,
  /// `parse_number`, `find_all`, `capture`, `pad_start`, `to_fixed` or `is_within_directory`.
  std::string name;
  /// At most four, each `number`, `int`, `string`, `bool`, `date` or `any`.
  std::vector<std::string> parameters;
  /// The return type, which is one of the same type names.
  std::string returns;
  std::function<Datum(std::span<const Value> arguments)> call;
};

}  // namespace gatelang
