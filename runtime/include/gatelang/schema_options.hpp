#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>

namespace gatelang {

enum class Dialect : std::uint8_t { draft2020_12, draft7, draft2019_09, draft6, draft4 };

/// How JSON Schemas are read.
struct SchemaOptions {
  /// For a schema that has no `$schema`.
  Dialect dialect = Dialect::draft2020_12;
  /// Whether `format` is an assertion. If unset, guards and tools enforce it, and `Schema` treats it as an annotation.
  std::optional<bool> formats = {};
  /// Returns the text of the referenced document, or `std::nullopt` if there is none. `uri` has no fragment. It is
  /// called only during compilation. The library never fetches a document itself.
  std::function<std::optional<std::string>(const std::string& uri)> resolve;
  /// The formats `date-time` and `time` also accept a value with no UTC offset, as Python's types do.
  bool naive_times = false;
};

}  // namespace gatelang
