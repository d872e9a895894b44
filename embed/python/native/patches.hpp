#pragma once

#include <span>

#include "direct_calls.hpp"
#include "streaming/patch.hpp"

namespace gatelang::python {

/// The patches of a stream's last call. Python reads them through a `Patches` object, which converts them on first use.
class PendingPatches {
 public:
  /// Call it before the stream is fed. A `Patches` object that the host has kept converts its patches now.
  void clear() {
    if (view_ != nullptr) [[unlikely]] {
      convert_view();
    }
    patches_ = {};
  }
  void assign(std::span<const runtime::Patch> patches) { patches_ = patches; }
  /// Returns a `Patches` object. It keeps `stream`, the owner of this object, alive until it has converted them.
  nb::object get_view(nb::handle stream);

 private:
  friend struct PatchView;
  void convert_view();

  std::span<const runtime::Patch> patches_;
  /// Borrowed: the `Patches` object that has not converted `patches_` yet, or null.
  PyObject* view_ = nullptr;
};

}  // namespace gatelang::python
