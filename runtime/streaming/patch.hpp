#pragma once

#include <cstdint>
#include <string>

#include "gatelang/patch_operation.hpp"
#include "values/value.hpp"

namespace gatelang::runtime {

/// Identifies a list or an object of the partial value. It lives as long as the stream, and its address never denotes
/// another container. A binding can therefore cache the host's object for each `depth` by this address, and on a miss
/// look up `key` in the object of `parent`.
struct ShownContainer {
  /// Null for the root.
  const ShownContainer* parent = nullptr;
  /// A string, or an integer index. Absent for the root.
  Value key;
  /// 0 for the root.
  std::uint32_t depth = 0;
};

/// One change of the partial value. Its values stay valid until the stream is next fed or finished.
struct Patch {
  PatchOperation operation;
  /// The container of the target; null if the target is the whole value.
  alignas(8) const ShownContainer* container;
  /// A string, or an integer index. `add` inserts at an index, which is usually the list's size. Absent for the root.
  Value key;
  /// Any JSON value; for `append`, a string of whole code points; absent for `remove`.
  Value value;
};

/// Returns the JSON Pointer of the target of `patch`.
std::string format_pointer(const Patch& patch);
/// Appends the members `"op"`, `"path"` and `"value"` to `output`, without braces.
void write_patch_members(std::string& output, const Patch& patch);

}  // namespace gatelang::runtime
