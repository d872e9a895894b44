#include "handle_table.hpp"

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <utility>

namespace gatelang::node {
namespace {

/// The memory of a table entry with Node's records for it.
constexpr std::size_t entry_bytes = 512;
constexpr std::size_t min_bytes_between_polls = std::size_t{1} << 20;

void report_external_memory(napi_env env, std::int64_t change_bytes) {
  std::int64_t total_bytes = 0;
  napi_adjust_external_memory(env, change_bytes, &total_bytes);
}

}  // namespace

HandleTable::~HandleTable() {
  std::list<Entry> removed;
  while (!entries_.empty()) remove_entry(entries_.front(), removed);
}

napi_status HandleTable::create_handle(std::any payload, std::size_t native_bytes, napi_value* handle) {
  const std::size_t bytes = native_bytes + entry_bytes;
  bytes_since_poll_ += bytes;
  // The interval grows with the table, so polling takes amortised constant time for each handle.
  if (bytes_since_poll_ >= std::max(min_bytes_between_polls, entries_.size() * entry_bytes)) free_collected_entries();

  const auto finalize = [](auto, void* entry, void* table) {
    std::list<Entry> removed;
    static_cast<HandleTable*>(table)->remove_entry(*static_cast<Entry*>(entry), removed);
  };
  Entry& entry = entries_.emplace_back(std::move(payload), bytes);
  entry.position = std::prev(entries_.end());
  napi_status status = napi_create_external(env_, &entry.payload, nullptr, nullptr, handle);
  if (status == napi_ok) status = napi_add_finalizer(env_, *handle, &entry, finalize, this, &entry.weak_reference);
  if (status != napi_ok) {
    entries_.erase(entry.position);
    return status;
  }
  report_external_memory(env_, static_cast<std::int64_t>(bytes));
  return napi_ok;
}

void HandleTable::remove_entry(Entry& entry, std::list<Entry>& removed) {
  removed.splice(removed.end(), entries_, entry.position);
  napi_delete_reference(env_, entry.weak_reference);
  report_external_memory(env_, -static_cast<std::int64_t>(entry.bytes));
}

void HandleTable::free_collected_entries() {
  bytes_since_poll_ = 0;
  std::list<Entry> removed;
  // Reading a reference creates a local handle. Without a scope of their own, those would keep every object alive
  // through a collection that starts later in the same call.
  napi_handle_scope scope = nullptr;
  if (napi_open_handle_scope(env_, &scope) != napi_ok) return;
  for (auto next = entries_.begin(); next != entries_.end();) {
    Entry& entry = *next++;
    napi_value handle = nullptr;
    if (napi_get_reference_value(env_, entry.weak_reference, &handle) == napi_ok && handle == nullptr)
      remove_entry(entry, removed);
  }
  napi_close_handle_scope(env_, scope);
}

}  // namespace gatelang::node
