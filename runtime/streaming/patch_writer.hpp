#pragma once

#include <span>
#include <vector>

#include "memory/arena.hpp"
#include "streaming/patch.hpp"

namespace gatelang::runtime {

/// The location of a value in the partial value. Both members are empty for the root.
struct PatchTarget {
  const ShownContainer* container = nullptr;
  Value key = {};
};

/// Collects the patches of one call.
class PatchWriter {
 public:
  explicit PatchWriter(Arena& arena) : arena_(arena) {}

  std::span<const Patch> get_patches() const { return patches_; }
  void clear() { patches_.clear(); }

  void write(PatchOperation operation, PatchTarget target, Value value) {
    patches_.emplace_back(operation, target.container, target.key, value);
  }
  /// Writes the patches that turn `before` into `after`. Either may be absent. If `after` only has more text, members
  /// or elements, nothing is retracted. Otherwise a record is replaced whole, so no patch mixes two records.
  void write_change(PatchTarget target, Value before, Value after) {
    if (before.is(Kind::absent) && !after.is(Kind::absent)) return write(PatchOperation::add, target, after);
    if (!before.is_identical(after)) write_difference(target, before, after);
  }
  /// Returns true if `write_change` would write nothing.
  bool is_unchanged(Value before, Value after);

  const ShownContainer* make_container(PatchTarget target) {
    return arena_.create<ShownContainer>(target.container, target.key,
                                         target.container == nullptr ? 0 : target.container->depth + 1);
  }

 private:
  void write_difference(PatchTarget target, Value before, Value after);
  void write_list_difference(PatchTarget target, std::span<const Value> before, std::span<const Value> after);
  /// Returns false, and writes nothing, if the change needs a retraction.
  bool try_write_extension(PatchTarget target, Value before, Value after);
  /// These two return false if the change needs a retraction, and may have written some patches by then.
  bool write_extension(PatchTarget target, Value before, Value after);
  bool write_object_extension(PatchTarget target, std::span<const Member> before, std::span<const Member> after);

  Arena& arena_;
  std::vector<Patch> patches_;
};

/// Returns a copy of `value` that refers only to `arena`.
Value copy_deeply(Value value, Arena& arena);

}  // namespace gatelang::runtime
