#pragma once

#include <exception>
#include <expected>
#include <map>
#include <span>
#include <string>
#include <utility>

#include "gatelang/function.hpp"

namespace gatelang {

/// The results of the host functions that one stream has called. A stream checks a value more than once, but a host
/// function must run at most once for the same arguments.
class HostCallCache {
 public:
  /// Makes a cache, or none if `cache` is null, the active one of this thread until the scope ends.
  class Scope {
   public:
    explicit Scope(HostCallCache* cache) : previous_(std::exchange(active_cache, cache)) {}
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    ~Scope() { active_cache = previous_; }

   private:
    HostCallCache* previous_;
  };

  /// Calls `function`, through the active cache if there is one. A cached exception is thrown again.
  static Datum call_function(const Function& function, std::span<const Value> arguments) {
    if (active_cache == nullptr) [[likely]]
      return function.call(arguments);
    return active_cache->find_or_call(function, arguments);
  }

  void clear() { results_.clear(); }

 private:
  Datum find_or_call(const Function& function, std::span<const Value> arguments) {
    std::pair<const Function*, std::string> key{&function, {}};
    for (const Value argument : arguments) (key.second += argument.json()) += ',';
    auto entry = results_.find(key);
    if (entry == results_.end()) {
      // A check that the function itself makes is not part of the stream.
      const Scope no_cache(nullptr);
      try {
        entry = results_.emplace(key, function.call(arguments)).first;
      } catch (const std::exception&) {
        entry = results_.emplace(key, std::unexpected(std::current_exception())).first;
      }
    }
    if (!entry->second) std::rethrow_exception(entry->second.error());
    return *entry->second;
  }

  static inline thread_local constinit HostCallCache* active_cache = nullptr;
  std::map<std::pair<const Function*, std::string>, std::expected<Datum, std::exception_ptr>> results_;
};

}  // namespace gatelang
