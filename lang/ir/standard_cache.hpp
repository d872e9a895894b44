#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <mutex>
#include <utility>

namespace gatelang::lang {

/// A thread-safe cache for objects compiled from the standard modules, which would otherwise be rebuilt for every rule
/// file and every tool. The text of those modules is static, so a key can consist of pointers into it.
template <class Key, class Cached>
class StandardCache {
 public:
  /// Once the cache has `max_entries` entries, `get` creates values without storing them.
  explicit StandardCache(std::size_t max_entries) : max_entries_(max_entries) {}

  template <class Factory>
  std::shared_ptr<const Cached> get(Key key, Factory make_value) {
    const std::lock_guard lock(mutex_);
    if (const auto found = entries_.find(key); found != entries_.end()) return found->second;
    std::shared_ptr<const Cached> value = make_value();
    if (entries_.size() < max_entries_) entries_.emplace(std::move(key), value);
    return value;
  }

 private:
  const std::size_t max_entries_;
  std::mutex mutex_;
  std::map<Key, std::shared_ptr<const Cached>> entries_;
};

}  // namespace gatelang::lang
