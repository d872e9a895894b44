#include "quotes/source_cache.hpp"

#include <mutex>

#include "vm/environment.hpp"

namespace gatelang::runtime {

const FoldedSource* FoldedSourceCache::find_source(std::string_view source) const {
  const std::shared_lock lock(mutex_);
  if (entries_.empty()) return nullptr;
  const auto found = entries_.find(source);
  return found == entries_.end() ? nullptr : &found->second->folded;
}

const FoldedSource* FoldedSourceCache::add_source(std::string_view source) {
  // The lock covers the folding, so that threads that need the same source fold it once.
  const std::scoped_lock lock(mutex_);
  if (const auto found = entries_.find(source); found != entries_.end()) return &found->second->folded;
  if (source.size() > remaining_capacity_) return nullptr;
  std::unique_ptr<const Entry> entry(new Entry{std::string(source), FoldedSource(source)});
  remaining_capacity_ -= source.size();
  const std::string_view key = entry->source;
  return &entries_.emplace(key, std::move(entry)).first->second->folded;
}

const FoldedSource& get_folded_source(std::string_view source, Environment& environment) {
  if (environment.folded_sources == nullptr) environment.folded_sources = std::make_shared<RunSourceCache>();
  RunSourceCache& cache = *environment.folded_sources;
  const FoldedSource*& folded = cache.by_address[{source.data(), source.size()}];
  if (folded != nullptr) return *folded;
  environment.budget.charge_bytes(source.size());
  FoldedSourceCache* const shared = environment.prepared.folded_sources;
  folded = cache.unshared.find_source(source);
  if (folded == nullptr && shared != nullptr) folded = shared->find_source(source);
  if (folded != nullptr) return *folded;
  // At this rate, the step limit also bounds the memory of the cache, which is outside the arena.
  environment.budget.charge(source.size() * 4);
  if (shared != nullptr) folded = shared->add_source(source);
  if (folded == nullptr) folded = cache.unshared.add_source(source);
  return *folded;
}

}  // namespace gatelang::runtime
