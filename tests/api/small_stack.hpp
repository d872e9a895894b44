#pragma once

#include <doctest/doctest.h>
#include <pthread.h>

#include <cstddef>
#include <exception>
#include <functional>

/// Runs `body` on a thread with the documented minimum stack size, and rethrows its exception.
inline void run_on_small_stack(const std::function<void()>& body) {
#ifdef GATELANG_SANITIZED
  constexpr std::size_t stack_bytes = std::size_t{16} << 20;
#else
  constexpr std::size_t stack_bytes = std::size_t{512} << 10;
#endif
  struct Task {
    const std::function<void()>& body;
    std::exception_ptr exception = {};
  } task{body};
  const auto run_task = [](void* argument) -> void* {
    Task& running = *static_cast<Task*>(argument);
    try {
      running.body();
    } catch (...) {
      running.exception = std::current_exception();
    }
    return nullptr;
  };
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, stack_bytes);
  pthread_t thread{};
  REQUIRE(pthread_create(&thread, &attributes, run_task, &task) == 0);
  pthread_join(thread, nullptr);
  pthread_attr_destroy(&attributes);
  if (task.exception) std::rethrow_exception(task.exception);
}
