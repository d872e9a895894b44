#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <shared_mutex>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>

#include "quotes/folded_text.hpp"

namespace gatelang::runtime {

struct Environment;

/// Folded sources by their text. It is thread-safe, and never removes an entry.
class FoldedSourceCache {
 public:
  /// `capacity` is the maximum total size of the sources, in bytes.
  explicit FoldedSourceCache(std::size_t capacity = SIZE_MAX) : remaining_capacity_(capacity) {}

  const FoldedSource* find_source(std::string_view source) const;
  /// Folds and stores `source`. Returns null if it exceeds the remaining capacity.
  const FoldedSource* add_source(std::string_view source);

 private:
  struct Entry {
    std::string source;
    FoldedSource folded;
  };

  mutable std::shared_mutex mutex_;
  std::size_t remaining_capacity_;
  /// Each key is a view of its entry's `source`.
  std::unordered_map<std::string_view, std::unique_ptr<const Entry>> entries_;
};

/// The sources that one run has used.
struct RunSourceCache {
  /// By address and size, so that a source is hashed once.
  std::map<std::pair<const char*, std::size_t>, const FoldedSource*> by_address;
  /// The sources that are not in the cache of the prepared given data.
  FoldedSourceCache unshared;
};

/// Returns `source` folded, from a cache if possible. The result is valid until the run ends.
const FoldedSource& get_folded_source(std::string_view source, Environment& environment);

}  // namespace gatelang::runtime
