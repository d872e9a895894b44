#pragma once

#include <node_api.h>

#include <any>
#include <cstddef>
#include <list>

namespace gatelang::node {

/// Owns the native objects behind one JavaScript thread's handles, and frees each after its handle is collected.
///
/// V8 is told of each object's size, so that native memory triggers garbage collection. Node runs finalizers only from
/// the event loop, so the table also polls its weak references, which frees objects during a synchronous loop.
class HandleTable {
 public:
  explicit HandleTable(napi_env env) : env_(env) {}
  HandleTable(const HandleTable&) = delete;
  HandleTable& operator=(const HandleTable&) = delete;
  ~HandleTable();

  /// Sets `handle` to an external that points to `payload`. `native_bytes` estimates the memory that `payload` owns.
  napi_status create_handle(std::any payload, std::size_t native_bytes, napi_value* handle);

 private:
  struct Entry {
    std::any payload;
    std::size_t bytes = 0;
    napi_ref weak_reference = nullptr;
    std::list<Entry>::iterator position = {};
  };

  /// Cancels the entry's finalizer and moves it to `removed`. Destroying a payload can call JavaScript, which can
  /// create handles, so the caller destroys it after it has finished with `entries_`.
  void remove_entry(Entry& entry, std::list<Entry>& removed);
  void free_collected_entries();

  napi_env env_;
  std::list<Entry> entries_;
  std::size_t bytes_since_poll_ = 0;
};

}  // namespace gatelang::node
