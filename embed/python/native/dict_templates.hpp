#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>
#include <utility>

#include "values.hpp"

namespace gatelang::python {

/// A direct-mapped cache of dicts whose values are None, by the identity of their keys. Filling a copy of one avoids
/// the resizes of a growing dict. The GIL protects the cache.
class DictTemplateCache {
 public:
  /// A new dict holds fewer keys than this with no resize.
  static constexpr std::size_t min_key_count = 6;
  static constexpr std::size_t max_key_count = 48;

  /// Returns a dict that is either empty or has exactly `keys`, in order.
  nb::object make_dict(std::span<const nb::object> keys) {
    Slot& slot =
        slots_[(reinterpret_cast<std::uintptr_t>(keys.back().ptr()) * 0x9E3779B97F4A7C15) >> (64 - index_bits)];
    if (!std::ranges::equal(keys, std::span(slot.keys).first(slot.key_count), {}, &nb::object::ptr)) {
      std::uint64_t hash = 0;
      for (const nb::object& key : keys) hash = 31 * hash + reinterpret_cast<std::uintptr_t>(key.ptr());
      // Only keys that miss twice in a row replace the template, so a map with unique keys builds none.
      if (std::exchange(slot.last_missed_hash, hash) != hash) return steal_or_throw(PyDict_New());
      fill_slot(slot, keys);
    }
    return steal_or_throw(PyDict_Copy(slot.dict));
  }

 private:
  static constexpr int index_bits = 7;

  struct Slot {
    std::uint64_t last_missed_hash = 0;
    PyObject* dict = nullptr;
    std::size_t key_count = 0;
    /// Borrowed from `dict`.
    std::array<PyObject*, max_key_count> keys = {};
  };

  static void fill_slot(Slot& slot, std::span<const nb::object> keys) {
    nb::dict dict;
    for (const nb::object& key : keys) dict[key] = nb::none();
    std::ranges::transform(keys, slot.keys.begin(), &nb::object::ptr);
    slot.key_count = keys.size();
    Py_XSETREF(slot.dict, dict.release().ptr());
  }

  std::array<Slot, std::size_t{1} << index_bits> slots_ = {};
};

}  // namespace gatelang::python
