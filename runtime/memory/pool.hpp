#pragma once

#include <array>
#include <cstddef>
#include <memory>

namespace gatelang::runtime {

/// A thread-local pool of up to four objects, whose memory is reused for the next answer.
template <class T>
class Pool {
 public:
  static T* acquire_object() {
    return free_list.count > 0 ? free_list.free_objects[--free_list.count] : create_object();
  }

  static void release_object(T* object) noexcept {
    if (free_list.count < free_list.capacity) {
      free_list.free_objects[free_list.count++] = object;
    } else {
      delete object;
    }
  }

  struct Releaser {
    void operator()(T* object) const noexcept { release_object(object); }
  };
  using Lease = std::unique_ptr<T, Releaser>;
  static Lease acquire_lease() { return Lease(acquire_object()); }

 private:
  /// Trivial, so that access needs no initialization guard and is safe during thread exit.
  struct FreeList {
    std::array<T*, 4> free_objects;
    std::size_t count;
    std::size_t capacity;
    bool is_closed;
  };

  struct ThreadExitCleanup {
    ThreadExitCleanup() { free_list.capacity = free_list.free_objects.size(); }
    ~ThreadExitCleanup() {
      free_list.capacity = 0;
      free_list.is_closed = true;
      while (free_list.count > 0) delete free_list.free_objects[--free_list.count];
    }
  };

  [[gnu::noinline]] static T* create_object() {
    if (!free_list.is_closed) {
      [[maybe_unused]] static thread_local const ThreadExitCleanup cleanup;
    }
    return new T();
  }

  static inline thread_local constinit FreeList free_list = {};
};

}  // namespace gatelang::runtime
